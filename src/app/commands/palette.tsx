import { Command } from 'cmdk'
import { type ReactNode, useRef, useState } from 'react'
import { useSearch } from '../daemon/search.ts'
import { itemPath, navigate } from '../state/route.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Kbd } from '../ui/kbd.tsx'
import { hasWords } from '../ui/matching.ts'
import { MENU_ITEM } from '../ui/menu.tsx'
import { StatusIcon } from '../ui/status-icon.tsx'
import { isAvailable, runCommand } from './registry.ts'
import { COMMAND_IDS, COMMANDS, type CommandEntry } from './table.ts'

const GROUP_ORDER: CommandEntry['group'][] = [
  'Ledger',
  'Item',
  'Review',
  'Graph',
  'Item view',
  'General',
  'Terminal',
  'List',
]
const SHOWN_ITEMS = 8
const GROUP =
  '**:[[cmdk-group-heading]]:px-2 **:[[cmdk-group-heading]]:py-1.5 **:[[cmdk-group-heading]]:text-xs **:[[cmdk-group-heading]]:text-muted'

export function Palette({ onClose }: { onClose(): void }): ReactNode {
  const [query, setQuery] = useState('')
  const found = useSearch(query.trim()).data?.slice(0, SHOWN_ITEMS) ?? []
  const commands = COMMAND_IDS.filter(
    (id) => isAvailable(id) && id !== 'app.palette' && hasWords(COMMANDS[id].title, query),
  )
  // Run once focus is back where it was, so that a command can move it.
  const chosen = useRef<() => void>(null)
  const choose = (action: () => void): void => {
    chosen.current = action
    onClose()
  }

  return (
    <Dialog title="Command palette" isBare onClose={onClose} afterClose={() => chosen.current?.()}>
      <Command label="Command palette" shouldFilter={false} loop>
        <Command.Input
          value={query}
          onValueChange={setQuery}
          placeholder="Run a command, or find an Item"
          className="h-12 w-full border-b px-4 text-base outline-none"
        />
        <Command.List className="max-h-96 scroll-py-1.5 overflow-y-auto p-1.5">
          <Command.Empty className="px-2 py-6 text-center text-muted">
            Nothing matches. Try other words.
          </Command.Empty>
          {GROUP_ORDER.filter((group) => commands.some((id) => COMMANDS[id].group === group)).map((group) => (
            <Command.Group key={group} heading={group} className={GROUP}>
              {commands
                .filter((id) => COMMANDS[id].group === group)
                .map((id) => (
                  <Command.Item
                    key={id}
                    value={id}
                    onSelect={() => choose(() => runCommand(id))}
                    className={MENU_ITEM}
                  >
                    <span className="grow">{COMMANDS[id].title}</span>
                    <Kbd keys={COMMANDS[id].keys} />
                  </Command.Item>
                ))}
            </Command.Group>
          ))}
          {query.trim() && found.length > 0 && (
            <Command.Group heading="Items" className={GROUP}>
              {found.map((card) => (
                <Command.Item
                  key={card.id}
                  value={card.id}
                  onSelect={() => choose(() => navigate(itemPath(card.id)))}
                  className={MENU_ITEM}
                >
                  <StatusIcon status={card.status} />
                  <span className="shrink-0 text-muted">{card.number}</span>
                  <span className="truncate">{card.title}</span>
                </Command.Item>
              ))}
            </Command.Group>
          )}
        </Command.List>
      </Command>
    </Dialog>
  )
}
