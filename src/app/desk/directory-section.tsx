import { ArrowDown, ArrowUp, Bookmark, ChevronDown, ChevronRight, Plus } from 'lucide-react'
import type { ReactNode } from 'react'
import type { DirectoryGroup } from '../../protocol/terminal-order.ts'
import { LoudestMark } from '../terminals/activity-mark.tsx'
import { Button, IconButton } from '../ui/button.tsx'
import { applyOverview, deskClient } from './queries.ts'

interface Props {
  group: DirectoryGroup
  name: string
  onMove(direction: 1 | -1): void
  onSpawn(): void
  /** Its cards. */
  children: ReactNode
}

export function DirectorySection({ group, name, onMove, onSpawn, children }: Props): ReactNode {
  const { path, terminals, isCollapsed, isBookmarked } = group
  return (
    <section aria-label={name} data-directory={path} className="mb-3 last:mb-0">
      <div className="mb-1.5 flex items-center gap-0.5">
        <button
          type="button"
          data-stop
          aria-expanded={!isCollapsed}
          onClick={() => applyOverview(deskClient.updateDirectory({ path, isCollapsed: !isCollapsed }))}
          className="flex h-7 min-w-0 grow scroll-my-3 items-center gap-2 rounded-md px-1 hover:bg-hover"
        >
          {isCollapsed ? <ChevronRight aria-hidden /> : <ChevronDown aria-hidden />}
          <span className="max-w-1/2 shrink-0 truncate font-medium">{name}</span>
          <span className="text-muted tabular-nums">{terminals.length}</span>
          {isCollapsed && <LoudestMark terminals={terminals} />}
          <span className="truncate text-muted text-xs">{path}</span>
        </button>
        <IconButton label={`New terminal in ${name}`} onClick={onSpawn}>
          <Plus />
        </IconButton>
        <IconButton
          label={`Bookmark ${name}`}
          aria-pressed={isBookmarked}
          onClick={() => applyOverview(deskClient.updateDirectory({ path, isBookmarked: !isBookmarked }))}
        >
          <Bookmark className={isBookmarked ? 'fill-current text-blue' : ''} />
        </IconButton>
        <IconButton label={`Move ${name} up`} onClick={() => onMove(-1)}>
          <ArrowUp />
        </IconButton>
        <IconButton label={`Move ${name} down`} onClick={() => onMove(1)}>
          <ArrowDown />
        </IconButton>
      </div>
      {!isCollapsed && terminals.length > 0 && children}
      {!isCollapsed && terminals.length === 0 && (
        <Button data-stop variant="quiet" onClick={onSpawn} className="ml-4.5 scroll-my-3 font-normal">
          <Plus aria-hidden />
          Start an agent here
        </Button>
      )}
    </section>
  )
}
