import { type ReactNode, useRef } from 'react'
import { Button } from '../ui/button.tsx'
import { confirm } from '../ui/confirm.tsx'
import { Field } from '../ui/field.tsx'
import { TextInput } from '../ui/text-input.tsx'
import { type Setting, useSaving } from './setting.ts'
import { Saved } from './text-settings.tsx'

interface Props {
  label: string
  hint: string
  placeholder: string
  /** Its value is only the redaction, or nothing. */
  setting: Setting<string | undefined>
}

/** Saves on Enter, or when the box is left. What is typed is kept in no draft, and never shown again. */
export function SecretSetting({ label, hint, placeholder, setting }: Props): ReactNode {
  // Not controlled, since React would copy the value into the page's markup.
  const box = useRef<HTMLInputElement>(null)
  const { status, problem, save, reset } = useSaving({
    ...setting,
    async save(typed: string | undefined) {
      await setting.save(typed?.trim())
      if (box.current && box.current.value === typed) box.current.value = ''
    },
  })

  function commit(): void {
    if (box.current?.value.trim() && status !== 'pending') save(box.current.value)
  }

  async function remove(): Promise<void> {
    const title = `Remove the ${label.toLowerCase()}?`
    if (await confirm({ title, text: 'Helm keeps no copy.', action: 'Remove', isDangerous: true }))
      save(undefined)
  }

  const note = status === 'success' && <Saved />
  return (
    <Field label={label} hint={hint} error={problem} note={note}>
      {(control) => (
        <div className="flex items-center gap-2">
          {setting.value && (
            <Button variant="quiet" aria-label={`Remove the ${label.toLowerCase()}`} onClick={remove}>
              Remove
            </Button>
          )}
          <TextInput
            {...control}
            ref={box}
            type="password"
            autoComplete="off"
            placeholder={setting.value ? 'Stored. Type to replace it.' : placeholder}
            className="w-56!"
            onChange={() => status !== 'pending' && reset()}
            onKeyDown={({ key }) => key === 'Enter' && commit()}
            onBlur={() => document.hasFocus() && commit()}
          />
        </div>
      )}
    </Field>
  )
}
