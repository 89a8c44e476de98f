import { useVirtualizer } from '@tanstack/react-virtual'
import { clsx } from 'clsx'
import { ChevronDown } from 'lucide-react'
import { type ReactNode, useCallback, useEffect, useRef } from 'react'
import { loadMoreArchive, useBoard } from '../daemon/board.ts'
import { Button } from '../ui/button.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { CardRow } from './card-row.tsx'
import { setCollapsed } from './list-commands.ts'
import { ApprovalRow, RunRow, TerminalRow } from './other-rows.tsx'
import { type Line, SECTIONS } from './sections.ts'

const HEIGHTS: Record<Line['kind'], number> = {
  heading: 34,
  card: 54,
  approval: 54,
  terminal: 54,
  run: 54,
  more: 40,
}

export function CardList({ lines, openId }: { lines: Line[]; openId: string | null }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null)
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => HEIGHTS[lines[index]?.kind ?? 'card'],
    // A new function makes it lay the lines out again.
    getItemKey: useCallback((index: number) => lines[index]?.key ?? index, [lines]),
    overscan: 6,
    scrollPaddingStart: HEIGHTS.heading,
    paddingEnd: 8,
  })

  // biome-ignore lint/correctness/useExhaustiveDependencies: only opening an Item scrolls, never a change in the list
  useEffect(() => {
    const index = lines.findIndex(({ key }) => key === openId)
    if (index !== -1) virtualizer.scrollToIndex(index)
  }, [openId])

  return (
    <div ref={scroller} className="min-h-0 grow overflow-y-auto">
      <ul className="relative" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ key, index, start, size }) => {
          const line = lines[index] as Line
          return (
            <li key={key} className="absolute inset-x-2" style={{ top: start, height: size }}>
              {line.kind === 'heading' && <Heading line={line} />}
              {line.kind === 'card' && <CardRow card={line.card} isOpen={line.key === openId} />}
              {line.kind === 'approval' && (
                <ApprovalRow approval={line.approval} isOpen={line.key === openId} />
              )}
              {line.kind === 'terminal' && <TerminalRow terminal={line.terminal} />}
              {line.kind === 'run' && <RunRow run={line.run} isOpen={line.key === openId} />}
              {line.kind === 'more' && (
                <Button
                  variant="quiet"
                  className="mt-1 w-full"
                  onClick={() => loadMoreArchive().catch(reportFailure)}
                >
                  Show older
                </Button>
              )}
            </li>
          )
        })}
      </ul>
    </div>
  )
}

function Heading({ line: { section, count, isCollapsed } }: { line: Line & { kind: 'heading' } }): ReactNode {
  const hasMore = useBoard(({ hasWholeArchive }) => section === 'archive' && !hasWholeArchive)
  return (
    <h2 className="pt-2">
      <button
        type="button"
        aria-expanded={!isCollapsed}
        onClick={() => setCollapsed(section, !isCollapsed)}
        className="group flex h-6 w-full items-center gap-1.5 rounded-md px-2 text-muted text-xs hover:text-ink"
      >
        <span className={clsx('font-semibold', section === 'needsYou' && 'text-ink')}>
          {SECTIONS[section]}
        </span>
        <span className="tabular-nums">
          {count.toLocaleString()}
          {hasMore && '+'}
        </span>
        <ChevronDown
          aria-hidden
          className={
            isCollapsed ? '-rotate-90' : 'opacity-0 group-hover:opacity-100 group-focus-visible:opacity-100'
          }
        />
      </button>
    </h2>
  )
}
