import { Network, Pause, Play } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import type { Card } from '../../protocol/cards.ts'
import type { DaemonStatus } from '../../protocol/daemon.ts'
import { AGENT_LABELS } from '../../protocol/labels.ts'
import { formatTime } from '../../protocol/text.ts'
import { countWorkerSlots, describeWorkerLoad } from '../../protocol/workers.ts'
import { CommandButton } from '../commands/command-button.tsx'
import { useBoard } from '../daemon/board.ts'
import { useStatus } from '../daemon/queries.ts'
import { Callout } from '../ui/callout.tsx'

/** Whatever keeps work from running or arriving, and is about no one Item. */
function findProblems({ queue, sources, watches, warnings }: DaemonStatus): string[] {
  return [
    ...queue.holds.map(({ agent, until, message }) =>
      until
        ? `${AGENT_LABELS[agent]} is at its usage limit until ${formatTime(until)}.`
        : `${message}${queue.paused ? ' Then resume the queue.' : ''}`,
    ),
    ...[...sources, ...watches].flatMap(({ error }) => error ?? []),
    ...(queue.workers?.problem ? [queue.workers.problem] : []),
    ...warnings,
  ]
}

/** The daemon's `pending` also counts those that wait for another Item, which no free slot would start. */
function countInLine(cards: Iterable<Card>): number {
  return [...cards].filter(
    ({ status, workMode, blockedBy }) => status === 'ready' && workMode === 'agent' && blockedBy.length === 0,
  ).length
}

export function QueueBar(): ReactNode {
  const { data: status } = useStatus()
  const cards = useBoard((board) => board.cards)
  const inLine = useMemo(() => countInLine(cards.values()), [cards])
  if (!status) return null
  const { paused, active, lanes, workers } = status.queue
  // A loop has a slot of its own, which no other run can take.
  const slots = lanes.solve.maxConcurrency + lanes.loop.active + countWorkerSlots(workers?.list ?? [])
  const problems = [...new Set(findProblems(status))]

  return (
    <section aria-label="Queue" className="shrink-0 border-t">
      {problems.length > 0 && (
        <div className="flex max-h-48 flex-col gap-1 overflow-y-auto px-2 pt-2 text-xs">
          {problems.map((text) => (
            <Callout key={text} tone="amber" text={text} />
          ))}
        </div>
      )}
      <CommandButton command="app.retryAgents" className="mx-2 mt-1.5 text-xs" />
      {workers && !workers.problem && (
        <a
          href="#/settings/workers"
          className="-mb-1.5 mx-2 mt-1.5 flex h-7 items-center gap-1.5 rounded-md px-1.5 text-muted text-xs hover:bg-hover hover:text-ink"
        >
          <Network aria-hidden className="size-3" />
          {describeWorkerLoad(workers)}
        </a>
      )}
      <div className="flex h-11 items-center gap-2 pr-2 pl-4">
        <span aria-hidden className={`size-2 rounded-full ${paused ? 'bg-amber-mark' : 'bg-green'}`} />
        <span className="grow truncate text-muted text-xs">
          <span className="font-medium text-ink">{paused ? 'Paused' : 'Queue on'}</span>
          {` · ${active}/${slots} running`}
          {inLine > 0 && ` · ${inLine.toLocaleString()} in line`}
        </span>
        <CommandButton command={paused ? 'app.resume' : 'app.pause'} variant="quiet">
          {paused ? <Play aria-hidden /> : <Pause aria-hidden />}
          <span className="max-lg:sr-only">{paused ? 'Resume' : 'Pause'}</span>
        </CommandButton>
      </div>
    </section>
  )
}
