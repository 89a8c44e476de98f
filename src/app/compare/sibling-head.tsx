import { useMutation } from '@tanstack/react-query'
import { clsx } from 'clsx'
import type { ReactNode } from 'react'
import type { ItemRow } from '../../protocol/items.ts'
import { AGENT_LABELS, describeSelection } from '../../protocol/labels.ts'
import type { Standing } from '../../protocol/review.ts'
import { client } from '../daemon/client.ts'
import { keep } from '../item/actions.ts'
import { type RunSelection, selectionOf, useSelection } from '../item/selection-draft.ts'
import { itemPath, navigate } from '../state/route.ts'
import { Badge } from '../ui/badge.tsx'
import { Button } from '../ui/button.tsx'
import { reportFailure } from '../ui/report-failure.ts'

export function canStart({ item }: Standing): boolean {
  return item.projectSlug !== null && (item.status === 'inbox' || item.status === 'ready')
}

export function start(item: ItemRow): Promise<unknown> {
  return client.command(item.id, 'start', { ...selectionOf(item), executionMode: 'agent' })
}

function bringBack({ id, branchName }: ItemRow): Promise<unknown> {
  return client.command(id, 'status', { status: branchName ? 'review' : 'ready' })
}

function nextStepOf(standing: Standing): [title: string, act: (item: ItemRow) => Promise<unknown>] | null {
  const { item, rank, isKept } = standing
  if (canStart(standing)) return ['Start', start]
  if (item.status === 'cancelled') return ['Bring back', bringBack]
  return item.status === 'review' && rank !== null && !isKept ? ['Keep', keep] : null
}

/** Before its first run, only what was asked for is known. */
function describeAgent({ selection }: Standing, asked: RunSelection): string {
  if (selection) return describeSelection(selection)
  const agent = asked.solverAgent ? AGENT_LABELS[asked.solverAgent] : 'Default agent'
  return [agent, asked.solverModel, asked.solverEffort].filter(Boolean).join(' · ')
}

/** Which sibling a column is, and what can be done with it. */
export function SiblingHead({ standing, isOpen }: { standing: Standing; isOpen: boolean }): ReactNode {
  const { item, rank, diff, isKept } = standing
  const [title, act] = nextStepOf(standing) ?? []
  const step = useMutation({ mutationFn: async () => act?.(item), onError: reportFailure })
  const [asked] = useSelection(item)
  const agent = describeAgent(standing, asked)
  return (
    <>
      <div className="flex items-center gap-2">
        <span
          role="img"
          aria-label={rank === null ? 'No rank yet' : `Rank ${rank}`}
          className={clsx(
            'flex size-5 shrink-0 items-center justify-center rounded-full font-semibold text-xs tabular-nums',
            rank === 1 ? 'bg-ink text-surface' : 'border border-outline text-muted',
          )}
        >
          {rank ?? '–'}
        </span>
        <a href={`#${itemPath(item.id, 'compare')}`} className="font-semibold tabular-nums hover:underline">
          {item.number}
        </a>
        {isKept && <Badge tone="green">Kept</Badge>}
        {isOpen && <span className="text-muted text-xs">This one</span>}
      </div>
      <p title={agent} className="mt-1.5 truncate">
        {agent}
      </p>
      <div className="mt-3 flex h-7 gap-2">
        {title && (
          <Button
            aria-label={`${title} ${item.number}`}
            isBusy={step.isPending}
            onClick={() => step.mutate()}
          >
            {title}
          </Button>
        )}
        {diff !== null && diff.files > 0 && (
          <Button
            variant="quiet"
            aria-label={`View changes of ${item.number}`}
            onClick={() => navigate(itemPath(item.id, 'changes'))}
          >
            View changes
          </Button>
        )}
      </div>
    </>
  )
}
