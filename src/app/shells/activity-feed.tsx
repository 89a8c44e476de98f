import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { type Activity, type AuditRecord, formatTarget } from '../../protocol/shells.ts'
import { formatTime, plural, revealControls } from '../../protocol/text.ts'
import { client } from '../daemon/client.ts'
import { Badge } from '../ui/badge.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Section } from '../ui/section.tsx'

/** The audit log, newest first. */
export function ActivityFeed(): ReactNode {
  const query = useQuery({
    queryKey: ['shell-activity'],
    queryFn: () => client.call<Activity>('GET', '/shells/activity'),
  })
  const skipped = query.data?.skipped
  return (
    <Section
      title="Activity"
      aside={
        skipped
          ? `Skipped ${plural(skipped, 'malformed line')} of the log`
          : 'The audit log of shells and commands'
      }
    >
      <Loaded query={query}>
        {({ records }) =>
          records.length === 0 ? (
            <EmptyState
              title="Nothing yet"
              text="Each `helm shell` and `helm exec` shows here. `helm shell init` teaches an agent to use them."
            />
          ) : (
            <ol aria-label="Activity" className="divide-y rounded-lg border">
              {records
                // biome-ignore lint/suspicious/noArrayIndexKey: two records may be alike in every field
                .map((record, index) => <RecordLine key={index} {...record} />)
                .reverse()}
            </ol>
          )
        }
      </Loaded>
    </Section>
  )
}

function RecordLine(record: AuditRecord): ReactNode {
  const { alias, session, kind, exit } = record
  const target = revealControls(formatTarget({ alias, label: session }))
  const time = new Date(record.ts_unix * 1000)
  return (
    <li className="flex flex-wrap items-baseline gap-x-3 gap-y-1 px-4 py-2 text-xs">
      <span title={time.toLocaleString()} className="min-w-14 text-muted tabular-nums">
        {formatTime(time)}
      </span>
      <span className="w-9 text-muted">{kind.replace('shell_', '')}</span>
      <span title={target} className="w-32 truncate font-mono">
        {target}
      </span>
      <div className="min-w-0 grow basis-48">
        <p className="wrap-anywhere whitespace-pre-wrap font-mono">{revealControls(record.cmd)}</p>
        <p className="truncate text-muted">{revealControls(record.output_preview)}</p>
      </div>
      {record.has_privilege_escalation && <Badge tone="red">Privileged</Badge>}
      {exit !== null && exit !== 0 && <Badge tone="amber">Exit {exit}</Badge>}
      {exit === 0 && (kind === 'exec' || kind === 'shell_run') && <Badge tone="green">Exit 0</Badge>}
    </li>
  )
}
