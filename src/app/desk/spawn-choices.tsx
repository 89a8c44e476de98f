import { Command } from 'cmdk'
import { type ReactNode, useState } from 'react'
import { hasWords } from '../ui/matching.ts'
import { MENU_ITEM } from '../ui/menu.tsx'

export interface SpawnChoice {
  value: string
  label: string
  hint?: string
}

interface Props {
  label: string
  placeholder: string
  choices: SpawnChoice[]
  preselected: string | undefined
  /** The choice that a typed text stands for, if any. */
  fromText?(text: string): SpawnChoice | null
  onChoose(value: string): void
  /** Enter chooses from within these too. */
  children: ReactNode
}

/** One step of quick spawn: a list that typing narrows, arrows walk, and Enter chooses from. */
export function SpawnChoices(props: Props): ReactNode {
  const { label, placeholder, choices, preselected, fromText, onChoose, children } = props
  const [query, setQuery] = useState('')
  const typed = query.trim()
  const matching = choices.filter((choice) => hasWords(`${choice.label} ${choice.hint ?? ''}`, typed))
  // First, since a path that was typed in full may be the start of a listed one.
  const own = fromText?.(typed)
  const listed = own ? [own, ...matching.filter(({ value }) => value !== own.value)] : matching

  return (
    <Command label={label} shouldFilter={false} defaultValue={preselected} loop>
      <Command.Input
        autoFocus
        value={query}
        onValueChange={setQuery}
        placeholder={placeholder}
        className="h-12 w-full border-b px-4 text-base outline-none"
      />
      <Command.List label={label} className="max-h-80 scroll-py-1.5 overflow-y-auto p-1.5">
        {listed.map((choice) => (
          <Command.Item
            key={choice.value}
            value={choice.value}
            onSelect={() => onChoose(choice.value)}
            className={MENU_ITEM}
          >
            <span className="max-w-2/3 shrink-0 truncate">{choice.label}</span>
            <span className="truncate text-muted text-xs">{choice.hint}</span>
          </Command.Item>
        ))}
      </Command.List>
      {listed.length === 0 && (
        <p className="px-4 pt-3 pb-6 text-center text-muted">
          {typed ? 'Nothing matches.' : 'There is none to choose from.'}
        </p>
      )}
      {children}
    </Command>
  )
}
