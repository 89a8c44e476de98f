import type { ReactNode } from 'react'
import { Button, type ButtonProps, IconButton } from '../ui/button.tsx'
import { MenuItem } from '../ui/menu.tsx'
import { Tooltip } from '../ui/tooltip.tsx'
import { runCommand, useIsAvailable } from './registry.ts'
import { COMMANDS, type CommandId } from './table.ts'

/** A button that runs a command, tells its keys, and is there only while the command is available. */
export function CommandButton({
  command,
  children,
  ...props
}: ButtonProps & { command: CommandId }): ReactNode {
  const { title, keys } = COMMANDS[command]
  if (!useIsAvailable(command)) return null
  return (
    <Tooltip label={title} keys={keys}>
      <Button {...props} onClick={() => runCommand(command)}>
        {children ?? title}
      </Button>
    </Tooltip>
  )
}

export function CommandIconButton({
  command,
  children,
}: {
  command: CommandId
  children: ReactNode
}): ReactNode {
  const { title, keys } = COMMANDS[command]
  if (!useIsAvailable(command)) return null
  return (
    <IconButton label={title} keys={keys} onClick={() => runCommand(command)}>
      {children}
    </IconButton>
  )
}

export function CommandMenuItem({
  command,
  children,
}: {
  command: CommandId
  children?: ReactNode
}): ReactNode {
  const { title, keys } = COMMANDS[command]
  return (
    <MenuItem keys={keys} onSelect={() => runCommand(command)}>
      {children ?? title}
    </MenuItem>
  )
}
