import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TypeAutomation } from '../../../protocol/terminal-automation.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { Field } from '../../ui/field.tsx'
import { TextArea, TextInput } from '../../ui/text-input.tsx'
import { problemWith } from '../setting.ts'
import { NumberInput } from './number-input.tsx'

type Opening = Partial<Pick<TypeAutomation, 'initialPrompt' | 'initialPromptDelay' | 'renameCommand'>>

interface InitialPromptFieldsProps {
  type: Opening & { spawnCommand?: string | null }
  error: unknown
  onChange(changes: Opening): void
}

export function InitialPromptFields({ type, error, onChange }: InitialPromptFieldsProps): ReactNode {
  const { initialPrompt: prompts = [], initialPromptDelay, renameCommand, spawnCommand } = type
  return (
    <fieldset aria-label="After a spawn" className="flex min-w-0 flex-col gap-2">
      <Field
        label="Initial prompts"
        hint="Each is typed and submitted, in order. Keys and pauses go in braces: `{Wait 500}`."
      >
        {() => (
          <Button onClick={() => onChange({ initialPrompt: [...prompts, { sequence: '' }] })}>
            Add a prompt
          </Button>
        )}
      </Field>
      {prompts.map((prompt, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a prompt changes as it is typed
        <div key={index} className="flex gap-2">
          <TextArea
            aria-label={prompt.label ?? `Initial prompt ${index + 1}`}
            rows={1}
            value={prompt.sequence}
            onChange={({ target }) =>
              onChange({ initialPrompt: prompts.with(index, { ...prompt, sequence: target.value }) })
            }
            className="max-h-32 font-mono text-xs"
          />
          <IconButton
            label={`Remove initial prompt ${index + 1}`}
            onClick={() => onChange({ initialPrompt: prompts.toSpliced(index, 1) })}
          >
            <X />
          </IconButton>
        </div>
      ))}
      <Field
        label="Delay in seconds"
        hint="Helm also waits until the agent listens."
        error={problemWith(error, 'initialPromptDelay')}
      >
        {(control) => (
          <NumberInput
            {...control}
            scale={1_000}
            placeholder={spawnCommand ? '2' : '0'}
            value={initialPromptDelay ?? undefined}
            onChange={(delay) => onChange({ initialPromptDelay: delay ?? null })}
          />
        )}
      </Field>
      <Field
        label="Rename command"
        hint="Submitted after the prompts."
        error={problemWith(error, 'renameCommand')}
      >
        {(control) => (
          <TextInput
            {...control}
            placeholder="/rename {cliSessionName}"
            value={renameCommand ?? ''}
            onChange={({ target }) => onChange({ renameCommand: target.value })}
            className="max-w-72 font-mono text-xs"
          />
        )}
      </Field>
    </fieldset>
  )
}
