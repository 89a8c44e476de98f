import { type ReactNode, useEffect, useState } from 'react'
import type { ItemRow } from '../../protocol/items.ts'
import { PHASE_LABELS } from '../../protocol/labels.ts'
import type { Standing } from '../../protocol/review.ts'
import { formatCost, formatDuration, plural } from '../../protocol/text.ts'
import { STATUS_NAMES } from '../../protocol/values.ts'
import { useBoard } from '../daemon/board.ts'
import { LineCounts } from '../review/counts.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { OutcomeIcon } from '../ui/outcome-icon.tsx'
import { Prose } from '../ui/prose.tsx'
import { StatusIcon } from '../ui/status-icon.tsx'

export interface Row {
  title: string
  /** Nothing, where there is nothing to say yet. */
  render(standing: Standing): ReactNode
  /** For a row on which siblings compete: less is better, and `best` is the word for the least. */
  contest?: { best: string; score(standing: Standing): number | null }
}

export const ROWS: Row[] = [
  // The word joiner keeps an Item's number on one line.
  { title: 'Why', render: ({ reason }) => reason?.replaceAll('-', '-\u2060') },
  { title: 'State', render: ({ item }) => <State item={item} /> },
  {
    title: 'Checks',
    render: ({ item, rank }) => rank !== null && <Checks item={item} />,
    contest: { best: 'Passed', score: ({ item }) => (item.verification.state === 'passed' ? 0 : null) },
  },
  {
    title: 'Flags',
    render: ({ item, rank }) => rank !== null && <Flags item={item} />,
    contest: { best: 'Fewest', score: ({ item }) => item.verification.flags.length },
  },
  {
    title: 'Changes',
    render: ({ diff }) =>
      diff && (
        <span className="flex gap-2">
          {plural(diff.files, 'file')} <LineCounts {...diff} />
        </span>
      ),
    contest: { best: 'Smallest', score: ({ diff }) => diff && diff.additions + diff.deletions },
  },
  {
    title: 'Cost',
    render: ({ item }) => item.costUsd !== null && formatCost(item.costUsd),
    contest: { best: 'Cheapest', score: ({ item }) => item.costUsd },
  },
  {
    title: 'Time',
    render: ({ item, durationMs }) =>
      durationMs !== null && (
        <Duration key={durationMs} readMs={durationMs} isRunning={item.status === 'running'} />
      ),
    contest: { best: 'Fastest', score: ({ durationMs }) => durationMs && Math.round(durationMs / 1000) },
  },
  { title: 'Summary', render: ({ item }) => item.resultSummary && <Markdown text={item.resultSummary} /> },
]

/** Only those with a rank compete. Work that fails its checks wins nothing, and where all are level none is best. */
export function findBest({ contest }: Row, standings: Standing[]): Standing[] {
  if (!contest) return []
  const ranked = standings.filter(({ rank }) => rank !== null)
  const sound = ranked.filter(({ item }) => item.verification.state !== 'failed')
  const least = Math.min(...sound.flatMap((standing) => contest.score(standing) ?? []))
  const best = sound.filter((standing) => contest.score(standing) === least)
  return ranked.some((standing) => contest.score(standing) !== least) ? best : []
}

function State({ item }: { item: ItemRow }): ReactNode {
  const { status, phase, errorMessage, verification } = item
  const activity = useBoard((board) => board.activity[item.id])
  return (
    <>
      <span className="flex items-center gap-1.5">
        <span aria-hidden className="flex">
          <StatusIcon status={status} />
        </span>
        {STATUS_NAMES[status]}
      </span>
      {status === 'running' && (
        <p className="truncate text-muted">{activity || PHASE_LABELS[phase ?? 'agent']}</p>
      )}
      {status !== 'running' && verification.state !== 'failed' && errorMessage && (
        <Prose text={errorMessage} className="line-clamp-3 text-muted" />
      )}
    </>
  )
}

function Checks({ item: { verification } }: { item: ItemRow }): ReactNode {
  if (verification.checks.length === 0) return <span className="text-muted">Not checked</span>
  return verification.checks.map(({ command, exitCode }) => (
    <p key={command} title={command} className="flex h-5 items-center gap-1.5">
      <OutcomeIcon outcome={exitCode === 0 ? 'passed' : 'failed'} />
      <code className="truncate font-mono text-xs">{command}</code>
    </p>
  ))
}

function Flags({ item: { verification } }: { item: ItemRow }): ReactNode {
  if (verification.flags.length === 0) return <span className="text-muted">None</span>
  return verification.flags.map((flag) => <Prose key={flag} text={flag} className="text-amber" />)
}

/** Counts on from what was last read. */
function Duration({ readMs, isRunning }: { readMs: number; isRunning: boolean }): ReactNode {
  const [sinceRead, setSinceRead] = useState(0)
  useEffect(() => {
    if (!isRunning) return
    const readAt = Date.now()
    const timer = setInterval(() => setSinceRead(Date.now() - readAt), 1_000)
    return () => clearInterval(timer)
  }, [isRunning])
  return formatDuration(readMs + sinceRead)
}
