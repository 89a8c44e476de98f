import { useMutation } from '@tanstack/react-query'
import { clsx } from 'clsx'
import type { ReactNode } from 'react'
import type { ItemDetail } from '../../protocol/items.ts'
import type { Standing } from '../../protocol/review.ts'
import { CommandButton } from '../commands/command-button.tsx'
import { useCommands } from '../commands/registry.ts'
import { client } from '../daemon/client.ts'
import { useItemQuery } from '../daemon/queries.ts'
import { itemPath, navigate } from '../state/route.ts'
import { Badge } from '../ui/badge.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { findBest, ROWS, type Row } from './rows.tsx'
import { canStart, SiblingHead, start } from './sibling-head.tsx'

const TITLE_WIDTH = 112
const COLUMN_WIDTH = { least: 280, most: 460 }
const TITLE_CELL =
  'sticky left-0 border-r border-b bg-surface py-2.5 pl-8 text-left align-top font-normal text-muted'
const CELL = 'border-r border-b px-4 text-left align-top font-normal'

export default function CompareTab({ item }: { item: ItemDetail }): ReactNode {
  const query = useItemQuery(item.id, 'siblings', () => client.siblings(item.id))
  return <Loaded query={query}>{(standings) => <Comparison openId={item.id} standings={standings} />}</Loaded>
}

function Comparison({ openId, standings }: { openId: string; standings: Standing[] }): ReactNode {
  const unstarted = standings.filter(canStart)
  const startAll = useMutation({
    mutationFn: () => Promise.all(unstarted.map(({ item }) => start(item))),
    onError: reportFailure,
  })
  const position = standings.findIndex(({ item }) => item.id === openId)
  const goTo = (other: Standing | undefined): (() => void) | undefined =>
    other && (() => navigate(itemPath(other.item.id, 'compare'), { replace: true }))
  useCommands({
    'review.nextSibling': goTo(standings[position + 1]),
    'review.previousSibling': goTo(standings[position - 1]),
    'review.startSiblings': unstarted.length > 0 && (() => startAll.isPending || startAll.mutate()),
  })
  const widthAt = (column: number): number => TITLE_WIDTH + standings.length * column

  return (
    <>
      <div className="flex min-h-11 shrink-0 items-center justify-between gap-4 border-b px-8 py-2">
        <p className="text-muted">{describeChoice(standings)}</p>
        <CommandButton command="review.startSiblings" isBusy={startAll.isPending}>
          Start {unstarted.length === standings.length ? 'all' : 'the rest'}
        </CommandButton>
      </div>
      <div className="relative min-h-0 grow overflow-auto" style={{ scrollPaddingLeft: TITLE_WIDTH }}>
        <table
          aria-label="Siblings, best first"
          className="w-full table-fixed border-separate border-spacing-0"
          style={{ minWidth: widthAt(COLUMN_WIDTH.least), maxWidth: widthAt(COLUMN_WIDTH.most) }}
        >
          <thead className="sticky top-0 z-10">
            <tr>
              <td className={TITLE_CELL} style={{ width: TITLE_WIDTH }} />
              {standings.map((standing) => {
                const isOpen = standing.item.id === openId
                return (
                  <th
                    key={standing.item.id}
                    ref={isOpen ? bringIntoView : undefined}
                    scope="col"
                    className={clsx(CELL, 'py-4', isOpen ? 'bg-sunken' : 'bg-surface')}
                  >
                    <SiblingHead standing={standing} isOpen={isOpen} />
                  </th>
                )
              })}
            </tr>
          </thead>
          <tbody>
            {ROWS.map((row) => (
              <Cells key={row.title} row={row} standings={standings} openId={openId} />
            ))}
          </tbody>
        </table>
      </div>
    </>
  )
}

function Cells({ row, standings, openId }: { row: Row; standings: Standing[]; openId: string }): ReactNode {
  const best = findBest(row, standings)
  return (
    <tr>
      <th scope="row" className={TITLE_CELL}>
        {row.title}
      </th>
      {standings.map((standing) => (
        <td
          key={standing.item.id}
          className={clsx(CELL, 'py-2.5', standing.item.id === openId && 'bg-sunken')}
        >
          <div className="flex items-start gap-2">
            <div className="min-w-0 grow [&_.markdown]:text-sm">
              {row.render(standing) || <span className="text-muted">–</span>}
            </div>
            {best.includes(standing) && <Badge tone="green">{row.contest?.best}</Badge>}
          </div>
        </td>
      ))}
    </tr>
  )
}

function bringIntoView(cell: HTMLElement | null): void {
  cell?.scrollIntoView({ block: 'nearest', inline: 'nearest' })
}

function describeChoice(standings: Standing[]): string {
  const kept = standings.find(({ isKept }) => isKept)
  if (kept) return `${kept.item.number} was kept.`
  const running = standings.filter(({ item }) => item.status === 'running').length
  if (running > 0) return `${running} of ${standings.length} running. Each is ranked when it ends.`
  return 'Ranked by checks, then flags, size, cost and time. None opens a pull request until you keep it.'
}
