import { Command } from 'cmdk'
import { type ReactNode, useState } from 'react'
import { Failure } from './callout.tsx'
import { Dialog } from './dialog.tsx'
import { hasWords } from './matching.ts'
import { MENU_ITEM } from './menu.tsx'

const MAX_LISTED = 50

interface ChooserProps<Option> {
  /** The question that the choice answers. */
  title: string
  placeholder: string
  /** Shown when there is nothing to choose from. */
  empty: string
  options: Option[]
  /** What typing is compared with. */
  textOf(option: Option): string
  /** Why the last choice was refused. */
  error?: unknown
  onChoose(option: Option): void
  onClose(): void
  /** Draws a row. */
  children(option: Option): ReactNode
}

/** A dialog for one choice from a list, which typing narrows. */
export function Chooser<Option extends { id: string }>(props: ChooserProps<Option>): ReactNode {
  const { title, placeholder, empty, options, textOf, error, onChoose, onClose, children } = props
  const [query, setQuery] = useState('')
  const found = options.filter((option) => hasWords(textOf(option), query))
  return (
    <Dialog title={title} isBare onClose={onClose}>
      <Command label={title} shouldFilter={false} loop>
        <p aria-hidden className="px-4 pt-3 font-medium">
          {title}
        </p>
        <Command.Input
          value={query}
          onValueChange={setQuery}
          placeholder={placeholder}
          className="h-10 w-full border-b px-4 text-base outline-none"
        />
        <Failure className="mx-1.5 mt-1.5" error={error} />
        <Command.List className="max-h-96 scroll-py-1.5 overflow-y-auto p-1.5">
          <Command.Empty className="px-2 py-6 text-center text-muted">
            {options.length > 0 ? 'Nothing matches. Try other words.' : empty}
          </Command.Empty>
          {found.slice(0, MAX_LISTED).map((option) => (
            <Command.Item
              key={option.id}
              value={option.id}
              onSelect={() => onChoose(option)}
              className={MENU_ITEM}
            >
              {children(option)}
            </Command.Item>
          ))}
        </Command.List>
        {found.length > MAX_LISTED && (
          <p className="border-t px-4 py-1.5 text-muted text-xs">
            {MAX_LISTED} of {found.length}. Type to narrow them.
          </p>
        )}
      </Command>
    </Dialog>
  )
}
