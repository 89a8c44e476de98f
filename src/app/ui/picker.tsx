import { Command } from 'cmdk'
import { Check, ChevronDown } from 'lucide-react'
import { Popover } from 'radix-ui'
import { type ReactNode, useState } from 'react'
import { Button } from './button.tsx'
import { hasWords } from './matching.ts'
import { FLOATING, MENU_ITEM } from './menu.tsx'

export interface Choice<Value> {
  value: Value
  label: string
  icon?: ReactNode
  hint?: string | undefined
}

interface PickerProps<Value> {
  /** What is being chosen. */
  label: string
  value: Value
  choices: Choice<Value>[]
  onChange(value: Value): void
  /** Lets a person type a value that is not on the list. */
  fromText?(text: string): Value
  /** Shown for a null value, in place of its choice's label. */
  placeholder?: string
}

/** One choice from a list, which typing narrows. */
export function Picker<Value extends string | number | null>(props: PickerProps<Value>): ReactNode {
  const { label, value, choices, onChange, fromText, placeholder } = props
  const [isOpen, setOpen] = useState(false)
  const [query, setQuery] = useState('')
  const typed = query.trim()
  const chosen = choices.find((choice) => choice.value === value)
  const shown = (value === null && placeholder) || (chosen?.label ?? String(value ?? label))
  // With nothing chosen yet it is the first, so that Enter has something to take.
  const preselected = value === null && !chosen ? undefined : `=${value}`
  const listed = choices.filter((choice) => hasWords(`${choice.label} ${choice.value}`, typed))
  if (fromText && typed && !choices.some((choice) => choice.value === typed)) {
    listed.push({ value: fromText(typed), label: `Use “${typed}”` })
  }

  function show(shouldOpen: boolean): void {
    setOpen(shouldOpen)
    setQuery('')
  }

  return (
    <Popover.Root open={isOpen} onOpenChange={show}>
      <Popover.Trigger asChild>
        <Button aria-label={`${label}: ${shown}`} className="max-w-56 font-normal">
          {chosen?.icon}
          <span className={value === null ? 'truncate text-muted' : 'truncate'}>{shown}</span>
          <ChevronDown aria-hidden className="-mr-1 text-muted" />
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label={label}
          align="start"
          sideOffset={4}
          collisionPadding={8}
          className={`${FLOATING} w-64`}
        >
          <Command label={label} shouldFilter={false} defaultValue={preselected} loop>
            <Command.Input
              value={query}
              onValueChange={setQuery}
              placeholder={label}
              className="mb-1 h-8 w-full border-b px-2 outline-none"
            />
            {/* A dialog around it would otherwise take the wheel for itself. */}
            <Command.List className="max-h-64 overflow-y-auto" onWheel={(event) => event.stopPropagation()}>
              <Command.Empty className="px-2 py-1.5 text-muted">Nothing matches.</Command.Empty>
              {listed.map((choice) => (
                <Command.Item
                  key={choice.value}
                  value={`=${choice.value}`}
                  className={MENU_ITEM}
                  onSelect={() => {
                    show(false)
                    onChange(choice.value)
                  }}
                >
                  {choice.icon}
                  <span className="grow truncate">{choice.label}</span>
                  {choice.hint && <span className="shrink-0 text-muted text-xs">{choice.hint}</span>}
                  {choice.value === value && <Check aria-hidden />}
                </Command.Item>
              ))}
            </Command.List>
          </Command>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  )
}
