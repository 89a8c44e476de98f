import { DropdownMenu as Radix } from 'radix-ui'
import { type ReactNode, useEffect, useState } from 'react'
import { createPortal } from 'react-dom'
import type { TerminalView } from '../../protocol/terminals.ts'
import { CommandMenuItem } from '../commands/command-button.tsx'
import { useCommands } from '../commands/registry.ts'
import { COMMANDS } from '../commands/table.ts'
import { quickSpawn } from '../desk/quick-spawn.tsx'
import { useDraftCount } from '../prompts/queries.ts'
import { Badge } from '../ui/badge.tsx'
import { IS_MAC } from '../ui/kbd.tsx'
import { FLOATING, MenuItem, MenuSeparator } from '../ui/menu.tsx'
import { isInOverlay } from '../ui/overlays.ts'
import { reportFailure } from '../ui/report-failure.ts'
import type { Emulator } from './emulator.ts'

interface Opening {
  x: number
  y: number
  isCentred: boolean
  /** As it was when the menu opened, since output may scroll it away. */
  selection: string
}

interface Props {
  terminal: TerminalView
  emulator: Emulator
  isInView: boolean
}

/** Opens at the pointer on a right click, and in the middle of the screen by its command. */
export function TerminalMenu({ terminal, emulator, isInView }: Props): ReactNode {
  const [opening, setOpening] = useState<Opening | null>(null)
  const draftCount = useDraftCount(terminal.id)

  useEffect(
    () =>
      emulator.onMenuWanted(({ clientX: x, clientY: y }) =>
        setOpening({ x, y, isCentred: false, selection: emulator.terminal.getSelection() }),
      ),
    [emulator],
  )
  useCommands({
    'terminal.menu':
      isInView &&
      (() =>
        setOpening({ ...emulator.centre, isCentred: true, selection: emulator.terminal.getSelection() })),
  })
  if (!opening) return null

  const { x, y, isCentred, selection } = opening
  function giveFocusBack(event: Event): void {
    event.preventDefault()
    if (document.activeElement === document.body && !isInOverlay()) emulator.terminal.focus()
  }
  return (
    <Radix.Root open modal={false} onOpenChange={() => setOpening(null)}>
      {createPortal(
        <Radix.Trigger asChild>
          <span aria-hidden style={{ left: x, top: y }} className="fixed" />
        </Radix.Trigger>,
        document.body,
      )}
      <Radix.Portal>
        <Radix.Content
          loop
          aria-label="Terminal"
          aria-labelledby={undefined}
          align={isCentred ? 'center' : 'start'}
          sideOffset={2}
          avoidCollisions={!isCentred}
          collisionPadding={8}
          onCloseAutoFocus={giveFocusBack}
          onContextMenu={(event) => event.preventDefault()}
          className={`${FLOATING} min-w-64 ${isCentred ? '-translate-y-1/2' : ''}`}
        >
          <MenuItem
            keys={IS_MAC ? 'mod+c' : COMMANDS['terminal.copy'].keys}
            isDisabled={!selection}
            onSelect={() => navigator.clipboard.writeText(selection).catch(reportFailure)}
          >
            Copy
          </MenuItem>
          <MenuItem keys={IS_MAC ? 'mod+v' : 'mod+shift+v'} onSelect={() => emulator.pasteClipboard()}>
            Paste
          </MenuItem>
          <CommandMenuItem command="terminal.compose">Compose in Editor</CommandMenuItem>
          <MenuSeparator />
          <MenuItem onSelect={() => quickSpawn({ like: terminal })}>New Terminal</MenuItem>
          <MenuItem isDisabled={!selection} onSelect={() => quickSpawn({ like: terminal, text: selection })}>
            New Terminal with Selection
          </MenuItem>
          <MenuSeparator />
          <CommandMenuItem command="terminal.prompts">Prompts</CommandMenuItem>
          <CommandMenuItem command="terminal.drafts">
            Drafts {draftCount > 0 && <Badge>{draftCount}</Badge>}
          </CommandMenuItem>
          <MenuSeparator />
          <MenuItem keys="escape" onSelect={() => emulator.terminal.focus()}>
            Cancel
          </MenuItem>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  )
}
