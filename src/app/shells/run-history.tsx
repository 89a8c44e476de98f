import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { ExecRun } from '../../protocol/exec.ts'
import { formatDuration, formatTime, revealControls } from '../../protocol/text.ts'
import { Button } from '../ui/button.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Prose } from '../ui/prose.tsx'
import { Section } from '../ui/section.tsx'
import { RunBadge } from './run-badge.tsx'
import { execClient, runPath } from './runs.ts'

const FIRST_SHOWN = 5
const MORE_SHOWN = 50

/** The latest single commands, and any older one that still runs. */
export function RunHistory(): ReactNode {
  const [count, setCount] = useState(FIRST_SHOWN)
  const query = useQuery({
    queryKey: ['exec-runs', 'list', count],
    async queryFn() {
      const [running, latest] = await Promise.all([
        execClient.history({ state: 'running' }),
        execClient.history({ limit: count + 1 }),
      ])
      const shown = latest.slice(0, count)
      const older = running.filter(({ id }) => id < (shown.at(-1)?.id ?? 0))
      return { runs: [...shown, ...older], hasMore: latest.length > count }
    },
    placeholderData: keepPreviousData,
  })
  const showMore = query.data?.hasMore && (
    <Button variant="quiet" className="ml-auto" onClick={() => setCount(count + MORE_SHOWN)}>
      Show older
    </Button>
  )
  return (
    <Section title="History" aside={<>Single commands, with their output{showMore}</>}>
      <Loaded query={query}>
        {({ runs }) =>
          runs.length === 0 ? (
            <Prose text="Your commands and those of `helm exec` show here." className="text-muted" />
          ) : (
            <ol aria-label="History" className="divide-y overflow-hidden rounded-lg border">
              {runs.map((run) => (
                <RunLine key={run.id} {...run} />
              ))}
            </ol>
          )
        }
      </Loaded>
    </Section>
  )
}

function RunLine(run: ExecRun): ReactNode {
  return (
    <li>
      <a
        href={`#${runPath(run.id)}`}
        className="flex flex-wrap items-baseline gap-x-3 gap-y-1 px-4 py-2 text-xs -outline-offset-2 hover:bg-hover"
      >
        <span className="min-w-14 text-muted tabular-nums">{formatTime(run.startedAt)}</span>
        <span className="w-9 text-muted">{run.source === 'agent' ? 'agent' : 'you'}</span>
        <span className="w-32 truncate font-mono">{run.alias}</span>
        <span className="min-w-0 grow basis-48 truncate font-mono">{revealControls(run.cmd)}</span>
        {run.durationMs !== null && (
          <span className="text-muted tabular-nums">{formatDuration(run.durationMs)}</span>
        )}
        <RunBadge {...run} />
      </a>
    </li>
  )
}
