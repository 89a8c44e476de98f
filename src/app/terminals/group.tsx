import { useMutation } from '@tanstack/react-query'
import { clsx } from 'clsx'
import { type CSSProperties, type FormEvent, type ReactNode, useState } from 'react'
import {
  GROUP_COLORS,
  TERMINAL_LIMITS,
  type TerminalGroup,
  type TerminalView,
} from '../../protocol/terminals.ts'
import { terminalClient } from '../daemon/terminals.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { TextInput } from '../ui/text-input.tsx'
import { LoudestMark } from './activity-mark.tsx'
import { draggable, useDropTarget } from './dragging.ts'
import { DROP_MARKS } from './tab.tsx'

type Color = TerminalGroup['color']

const COLORS: Record<Color, string> = {
  gray: 'var(--color-muted)',
  blue: 'var(--color-blue)',
  cyan: 'light-dark(#0b6472, #56c2d1)',
  green: 'var(--color-green)',
  amber: 'var(--color-amber)',
  red: 'var(--color-red)',
  pink: 'light-dark(#ad2569, #f590c0)',
  purple: 'light-dark(#7238b5, #c5a0fa)',
}

const tinted = (color: Color): CSSProperties => ({ '--tint': COLORS[color] }) as CSSProperties

interface GroupProps {
  group: TerminalGroup
  members: [TerminalView, ...TerminalView[]]
  onEdit(): void
  /** The tabs that show. */
  children: ReactNode
}

export function Group({ group, members, onEdit, children }: GroupProps): ReactNode {
  const { id, name, color, isCollapsed } = group
  const target = useDropTarget((side) => ({ before: members[0].id, group: side === 'after' ? id : null }))
  return (
    <div style={tinted(color)} className="flex items-center gap-0.5 py-1 shadow-[inset_0_-2px_var(--tint)]">
      <div
        {...draggable({ group: id })}
        {...target.props}
        className={clsx('flex h-7 shrink-0 items-center', target.side && DROP_MARKS[target.side])}
      >
        <button
          type="button"
          aria-expanded={!isCollapsed}
          onClick={() => terminalClient.updateGroup(id, { isCollapsed: !isCollapsed }).catch(reportFailure)}
          onContextMenu={(event) => {
            event.preventDefault()
            onEdit()
          }}
          className="flex h-6 max-w-32 items-center gap-1.5 rounded-md bg-(--tint)/10 px-2 font-medium text-(--tint) text-xs"
        >
          {isCollapsed && <LoudestMark terminals={members} />}
          <span className="truncate">{name}</span>
          {isCollapsed && <span className="tabular-nums">{members.length}</span>}
        </button>
      </div>
      {children}
    </div>
  )
}

/** A group to change, or the terminal that is to begin one. */
export type GroupSubject = { group: TerminalGroup } | { terminalId: string }

export function GroupDialog({ subject, onClose }: { subject: GroupSubject; onClose(): void }): ReactNode {
  const group = 'group' in subject ? subject.group : undefined
  const [name, setName] = useState(group?.name ?? '')
  const [color, setColor] = useState(group?.color)
  const change = useMutation({ mutationFn: (send: () => Promise<unknown>) => send(), onSuccess: onClose })

  function save(event: FormEvent): void {
    event.preventDefault()
    change.mutate(() =>
      'group' in subject
        ? terminalClient.updateGroup(subject.group.id, { name, color })
        : terminalClient.createGroup({ name, color, terminals: [subject.terminalId] }),
    )
  }

  return (
    <Dialog title={group ? 'Edit the group' : 'New group'} width="narrow" onClose={onClose}>
      <form onSubmit={save} className="flex flex-col gap-4">
        <TextInput
          required
          aria-label="Name"
          placeholder="Name"
          maxLength={TERMINAL_LIMITS.nameCharacters}
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        <fieldset aria-label="Colour" className="flex gap-2.5">
          {GROUP_COLORS.map((choice) => (
            <input
              key={choice}
              type="radio"
              name="color"
              aria-label={choice}
              checked={choice === color}
              onChange={() => setColor(choice)}
              style={tinted(choice)}
              className="size-6 appearance-none rounded-full bg-(--tint) outline-offset-2 checked:outline-(--tint) checked:outline-2"
            />
          ))}
        </fieldset>
        <Failure error={change.error} />
        <div className="flex justify-end gap-2">
          {group && (
            <Button onClick={() => change.mutate(() => terminalClient.removeGroup(group.id))}>Ungroup</Button>
          )}
          <Button type="submit" variant="primary" isBusy={change.isPending}>
            {group ? 'Save' : 'Create'}
          </Button>
        </div>
      </form>
    </Dialog>
  )
}
