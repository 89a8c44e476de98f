import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { Specialist } from '../../protocol/ledger/resumable.ts'
import { formatDuration, listSome } from '../../protocol/text.ts'
import { resumable, useLedgerQuery } from '../daemon/ledger.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { confirm } from '../ui/confirm.tsx'
import { Prose } from '../ui/prose.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Row, Rows } from '../ui/rows.tsx'
import { Section } from '../ui/section.tsx'

export function SpecialistsSection({ workspace }: { workspace: string }): ReactNode {
  const { data: specialists, error } = useLedgerQuery(['specialists', workspace], () =>
    resumable.specialists(workspace),
  )
  const remove = useMutation({
    async mutationFn(id: string) {
      const text = 'Its role, tools and contract are not kept.'
      if (await confirm({ title: `Remove ${id}?`, text, action: 'Remove', isDangerous: true })) {
        await resumable.unregister(workspace, id)
      }
    },
    onError: reportFailure,
  })
  return (
    <Section title="Specialists">
      <Failure error={error} />
      {specialists?.length === 0 && (
        <Prose className="text-muted" text="None yet. `helm harness specialists register` adds one." />
      )}
      {specialists && specialists.length > 0 && (
        <Rows>
          {specialists.map((specialist) => (
            <Row
              key={specialist.agent_id}
              title={`${specialist.agent_id}: ${specialist.role}`}
              detail={describe(specialist)}
            >
              <Button
                aria-label={`Remove ${specialist.agent_id}`}
                onClick={() => remove.mutate(specialist.agent_id)}
              >
                Remove…
              </Button>
            </Row>
          ))}
        </Rows>
      )}
    </Section>
  )
}

function describe({ version, allowed_tools, memory_scope, timeout, owner }: Specialist): string {
  const tools = allowed_tools.length > 0 ? `may use ${listSome(allowed_tools, 8)}` : 'no tools'
  const limit = `up to ${formatDuration(timeout * 1000)}`
  return [`version ${version}`, tools, `${memory_scope} memory`, limit, owner].filter(Boolean).join(' · ')
}
