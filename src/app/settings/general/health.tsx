import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { Finding } from '../../../protocol/daemon.ts'
import { client } from '../../daemon/client.ts'
import { RefreshButton } from '../../ui/button.tsx'
import { Loaded } from '../../ui/loaded.tsx'
import { type Outcome, OutcomeIcon } from '../../ui/outcome-icon.tsx'
import { Prose } from '../../ui/prose.tsx'
import { Section } from '../../ui/section.tsx'

const OUTCOMES: Record<Finding['level'], Outcome> = { error: 'failed', warning: 'flagged', ok: 'passed' }
const WORST_FIRST = Object.keys(OUTCOMES)

/** What `helm doctor` finds. It measures folders, so a saved setting doesn't run it again. */
export function Health(): ReactNode {
  const doctor = useQuery({ queryKey: ['doctor'], queryFn: () => client.doctor(), staleTime: 0 })
  const again = <RefreshButton isBusy={doctor.isFetching} onClick={() => doctor.refetch()} />
  return (
    <Section title="Health" aside={again}>
      <Loaded query={doctor}>
        {(findings) => (
          <ul className="flex flex-col gap-2 rounded-lg border px-4 py-3">
            {findings
              .toSorted(
                (first, second) => WORST_FIRST.indexOf(first.level) - WORST_FIRST.indexOf(second.level),
              )
              .map(({ subject, level, text }) => (
                <li key={`${subject} ${text}`} className="flex gap-2.5">
                  <span className="flex h-5 items-center">
                    <OutcomeIcon outcome={OUTCOMES[level]} label={level} />
                  </span>
                  <span className="wrap-anywhere w-32 shrink-0">{subject}</span>
                  <Prose text={text} className="text-muted" />
                </li>
              ))}
          </ul>
        )}
      </Loaded>
    </Section>
  )
}
