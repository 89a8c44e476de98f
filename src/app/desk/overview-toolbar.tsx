import { ArrowDownWideNarrow, ArrowUpNarrowWide, FolderTree, Plus, Trash2, Undo2, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { type OverviewPreferences, SORT_FIELDS, type TerminalSort } from '../../protocol/terminal-desk.ts'
import type { UpdateOverviewRequest } from '../../protocol/terminal-desk-requests.ts'
import { runCommand } from '../commands/registry.ts'
import { terminalClient, useTerminals } from '../daemon/terminals.ts'
import { findLastClosed } from '../terminals/pane-state.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { applyOverview, deskClient } from './queries.ts'

const FIELD_NAMES: Record<TerminalSort['field'], string> = {
  state: 'State',
  cliType: 'CLI type',
  directory: 'Directory',
  name: 'Name',
}
const TOGGLE = 'font-normal aria-pressed:bg-chosen aria-pressed:text-ink'

interface Props {
  preferences: OverviewPreferences
  onSpawn(): void
  onClose(): void
}

/** Plain buttons, since a segmented control would keep the arrows to itself. */
export function OverviewToolbar({ preferences: { sort, isGrouped }, onSpawn, onClose }: Props): ReactNode {
  const lastClosed = findLastClosed(useTerminals().terminals)
  const change = (request: UpdateOverviewRequest): unknown =>
    applyOverview(deskClient.updateOverview(request))
  const isAscending = sort.direction === 'asc'
  return (
    <div className="flex shrink-0 flex-wrap items-center gap-0.5 border-b py-2.5 pr-2.5 pl-4">
      <p className="mr-4 font-semibold text-base">Terminals</p>
      <span className="mr-1 text-muted text-xs">Sort by</span>
      {SORT_FIELDS.map((field) => (
        <Button
          key={field}
          data-stop
          variant="quiet"
          aria-pressed={field === sort.field}
          onClick={() => change({ sort: { field } })}
          className={TOGGLE}
        >
          {FIELD_NAMES[field]}
        </Button>
      ))}
      <IconButton
        data-stop
        label={isAscending ? 'Ascending' : 'Descending'}
        onClick={() => change({ sort: { direction: isAscending ? 'desc' : 'asc' } })}
      >
        {isAscending ? <ArrowUpNarrowWide /> : <ArrowDownWideNarrow />}
      </IconButton>
      <Button
        data-stop
        variant="quiet"
        aria-pressed={isGrouped}
        onClick={() => change({ isGrouped: !isGrouped })}
        className={`${TOGGLE} mr-auto ml-3`}
      >
        <FolderTree aria-hidden />
        Group by directory
      </Button>
      {lastClosed && (
        <Button
          data-stop
          variant="quiet"
          onClick={() => terminalClient.undoClose(lastClosed.id).catch(reportFailure)}
          className="font-normal"
        >
          <Undo2 aria-hidden />
          <span className="max-w-36 truncate">Reopen {lastClosed.label}</span>
        </Button>
      )}
      <Button
        data-stop
        variant="quiet"
        onClick={() => runCommand('terminal.recycleBin')}
        className="font-normal"
      >
        <Trash2 aria-hidden />
        Recycle bin
      </Button>
      <Button data-stop onClick={onSpawn} className="mx-1">
        <Plus aria-hidden />
        New
      </Button>
      <IconButton label="Close" keys="escape" onClick={onClose}>
        <X />
      </IconButton>
    </div>
  )
}
