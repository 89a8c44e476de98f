import type { ReactNode } from 'react'
import { INCOHERENCES, type MemoryListing } from '../../protocol/ledger/memory.ts'
import { listSome } from '../../protocol/text.ts'
import { memory, useLedgerQuery } from '../daemon/ledger.ts'
import { Callout } from '../ui/callout.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Section } from '../ui/section.tsx'
import { OperationList } from './memory-operations.tsx'

const SHOWN = 100
/** The other kinds have a list of their own, here or under another tab. */
const WARNED_OF = ['unknown_task', 'lost_grounds'] as const

export function MemoryView(): ReactNode {
  const history = useLedgerQuery(['memory'], () => memory.history({ limit: SHOWN }))
  const unreviewed = useLedgerQuery(['memory', 'review'], () =>
    memory.history({ review: true, limit: SHOWN }),
  ).data
  return (
    <Loaded query={history}>
      {(listing) => {
        if (listing.total === 0) {
          const text =
            "Crystallize a task on its page, or record a change to an agent's memory with `helm memory op`."
          return <EmptyState title="No memory operations yet" text={text} />
        }
        return (
          <>
            <Incoherences />
            {unreviewed && unreviewed.total > 0 && (
              <Section title="To review" aside={describeCut(unreviewed)}>
                <OperationList operations={unreviewed.operations} isForReview />
              </Section>
            )}
            <Section title="History" aside={describeCut(listing)}>
              <OperationList operations={listing.operations} />
            </Section>
          </>
        )
      }}
    </Loaded>
  )
}

function describeCut({ operations, total }: MemoryListing): string | false {
  return total > operations.length && `The newest ${operations.length} of ${total.toLocaleString()}`
}

function Incoherences(): ReactNode {
  const findings = useLedgerQuery(['coherence'], () => memory.audit(undefined)).data?.findings ?? []
  return WARNED_OF.map((kind) => {
    const names = findings.filter((finding) => finding.kind === kind).map(({ name }) => name)
    return (
      names.length > 0 && (
        <Callout key={kind} tone="amber" title={INCOHERENCES[kind]} text={listSome(names, 10)} />
      )
    )
  })
}
