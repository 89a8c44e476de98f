import type { ReactNode } from 'react'
import type { TerminalGroup, TerminalView } from '../../protocol/terminals.ts'
import { CommandMenuItem } from '../commands/command-button.tsx'
import { useProfiles } from '../daemon/queries.ts'
import { useCliTypes } from '../daemon/terminals.ts'
import { MenuChoice, MenuItem, MenuLabel, MenuSeparator } from '../ui/menu.tsx'
import { changeTerminal, moveToProfile, resumeAgent } from './actions.ts'

interface Props {
  terminal: TerminalView
  groups: TerminalGroup[]
  onEditGroup(group: TerminalGroup): void
}

function AgentItems({ terminal }: { terminal: TerminalView }): ReactNode {
  const type = useCliTypes().data?.types.find(({ id }) => id === terminal.cliType?.id)
  if (!type?.spawnCommand) return null
  return (
    <>
      <MenuSeparator />
      <MenuLabel>{type.displayName}</MenuLabel>
      {type.resumeCommand && (
        <MenuItem onSelect={() => resumeAgent(terminal, 'resume')}>Resume its session</MenuItem>
      )}
      {type.continueCommand && (
        <MenuItem onSelect={() => resumeAgent(terminal, 'continue')}>Continue the last conversation</MenuItem>
      )}
      <MenuItem onSelect={() => resumeAgent(terminal, 'spawn')}>Start a new session</MenuItem>
    </>
  )
}

/** What can be done with the terminal in view. */
export function TabMenuItems({ terminal, groups, onEditGroup }: Props): ReactNode {
  const ownGroup = groups.find(({ id }) => id === terminal.groupId)
  const otherProfiles =
    useProfiles().data?.profiles.filter(({ id, archivedAt }) => id !== terminal.profileId && !archivedAt) ??
    []
  return (
    <>
      <CommandMenuItem command="terminal.rename">Rename</CommandMenuItem>
      <CommandMenuItem command="terminal.find">Find</CommandMenuItem>
      <CommandMenuItem command="terminal.popOut">Pop out</CommandMenuItem>
      <CommandMenuItem command="terminal.background">
        {terminal.placement === 'strip' ? 'Send to background' : 'Restore its tab'}
      </CommandMenuItem>
      <MenuSeparator />
      <CommandMenuItem command="terminal.compose">Compose in Editor</CommandMenuItem>
      <CommandMenuItem command="terminal.prompts">Prompts</CommandMenuItem>
      <CommandMenuItem command="terminal.drafts">Drafts</CommandMenuItem>
      {terminal.cliType && <AgentItems terminal={terminal} />}
      <MenuSeparator />
      <MenuLabel>Group</MenuLabel>
      {groups.map((group) => (
        <MenuChoice
          key={group.id}
          isChosen={group === ownGroup}
          onSelect={() => changeTerminal(terminal, { group: group === ownGroup ? null : group.id })}
        >
          {group.name}
        </MenuChoice>
      ))}
      {ownGroup && <MenuItem onSelect={() => onEditGroup(ownGroup)}>Edit {ownGroup.name}…</MenuItem>}
      <CommandMenuItem command="terminal.group">New group…</CommandMenuItem>
      {otherProfiles.length > 0 && (
        <>
          <MenuSeparator />
          <MenuLabel>Move to another Profile</MenuLabel>
          {otherProfiles.map((profile) => (
            <MenuItem key={profile.id} onSelect={() => moveToProfile(terminal, profile)}>
              {profile.name}
            </MenuItem>
          ))}
        </>
      )}
      <MenuSeparator />
      <CommandMenuItem command="terminal.recycleBin">Recycle bin</CommandMenuItem>
      <CommandMenuItem command="terminal.close">Close</CommandMenuItem>
    </>
  )
}
