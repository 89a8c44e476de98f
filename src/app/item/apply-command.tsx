import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { ItemDetail } from '../../protocol/items.ts'
import type { TerminalView } from '../../protocol/terminals.ts'
import { useCommands } from '../commands/registry.ts'
import { isOpen, terminalClient, useTerminals } from '../daemon/terminals.ts'
import { showTerminal } from '../terminals/actions.ts'
import { ActivityMark } from '../terminals/activity-mark.tsx'
import { Chooser } from '../ui/chooser.tsx'
import { Spinner } from '../ui/spinner.tsx'
import { offersFor } from './offers.ts'

/** Binds the command that gives the Item to an agent in an open terminal. */
export function ApplyCommand({ item }: { item: ItemDetail }): ReactNode {
  const [isChoosing, setChoosing] = useState(false)
  useCommands({ 'item.apply': offersFor(item)['item.apply'] && (() => setChoosing(true)) })
  return isChoosing && <TerminalChooser item={item} onClose={() => setChoosing(false)} />
}

function TerminalChooser({ item, onClose }: { item: ItemDetail; onClose(): void }): ReactNode {
  // An agent may have been started by hand in any shell, which only the daemon can tell.
  const running = useTerminals()
    .terminals.filter((terminal) => isOpen(terminal) && terminal.live?.exit === null)
    .toSorted((first, second) => Number(!first.cliType) - Number(!second.cliType))
  const apply = useMutation({
    mutationFn: ({ id }: TerminalView) => terminalClient.apply(id, item.id),
    onSuccess(terminal) {
      onClose()
      // Once the dialog has let go of the focus.
      setTimeout(() => showTerminal(terminal))
    },
  })
  return (
    <Chooser
      title={`Which terminal's agent takes ${item.number}?`}
      placeholder="Find a terminal by its name or folder"
      empty="No terminal is open. Open an agent terminal in this project first."
      options={running}
      textOf={(terminal) => `${terminal.number} ${terminal.label} ${hintOf(terminal)} ${terminal.folder}`}
      error={apply.error}
      onChoose={(terminal) => apply.isPending || apply.mutate(terminal)}
      onClose={onClose}
    >
      {(terminal) => (
        <>
          <span className="shrink-0 text-muted">{terminal.number}</span>
          <span className="truncate">{terminal.label}</span>
          {apply.isPending && apply.variables.id === terminal.id ? (
            <Spinner />
          ) : (
            <ActivityMark terminal={terminal} />
          )}
          <span className="ml-auto max-w-1/2 shrink-0 truncate text-muted text-xs">{hintOf(terminal)}</span>
        </>
      )}
    </Chooser>
  )
}

function hintOf({ claimed, cliType, folder }: TerminalView): string {
  return [claimed && `Has ${claimed.number}`, cliType?.name, folder.split('/').at(-1)]
    .filter(Boolean)
    .join(' · ')
}
