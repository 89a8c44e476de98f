import { useMutation } from '@tanstack/react-query'
import { X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type CliType, ENV_MODES, type EnvEntry } from '../../../protocol/terminal-types.ts'
import { cliTypeClient } from '../../daemon/terminals.ts'
import { useDraft } from '../../state/drafts.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { Failure } from '../../ui/callout.tsx'
import { Field } from '../../ui/field.tsx'
import { FormDialog } from '../../ui/form-dialog.tsx'
import { Picker } from '../../ui/picker.tsx'
import { Switch } from '../../ui/switch.tsx'
import { TextArea, TextInput } from '../../ui/text-input.tsx'
import { problemWith } from '../setting.ts'
import { InitialPromptFields } from './initial-prompt-fields.tsx'
import { RuleFields } from './rule-fields.tsx'

export type TypeSubject = { action: 'add'; type?: undefined } | { action: 'edit' | 'clone'; type: CliType }

/** Only what was changed, so that a save undoes no edit of the file. */
type Changes = Partial<Omit<CliType, 'id' | 'legacyKey' | 'env'>>

const COMMANDS = [
  {
    key: 'spawnCommand',
    label: 'Spawn command',
    hint: 'Typed into the shell. `{cliSessionName}` is a UUID for each terminal.',
  },
  { key: 'resumeCommand', label: 'Resume command', hint: 'Reopens that session, as after a reboot.' },
  { key: 'continueCommand', label: 'Continue command', hint: 'Used when there is no resume command.' },
] as const

/** Closing it keeps all that was typed, except for variables, which may be secrets. */
export function CliTypeDialog({ subject, onClose }: { subject: TypeSubject; onClose(): void }): ReactNode {
  const { action, type } = subject
  const draftKey = `settings.cli-type.${action}.${type?.id}`
  const [changes, setChanges] = useDraft<Changes>(draftKey)
  const [env, setEnv] = useState<EnvEntry[]>()
  const change = (more: Changes): void => setChanges({ ...changes, ...more })
  const shown = {
    ...type,
    ...(action === 'clone' && { displayName: `${type.displayName} copy` }),
    ...changes,
  }

  const save = useMutation({
    mutationFn() {
      const initialPrompt = changes?.initialPrompt?.filter(({ sequence }) => sequence)
      const request = { ...changes, initialPrompt, env: env?.filter(({ name, value }) => name || value) }
      if (action === 'edit') return cliTypeClient.update(type.id, request)
      return cliTypeClient.add({ ...request, displayName: shown.displayName ?? '', cloneOf: type?.id })
    },
    onSuccess() {
      setChanges(undefined)
      onClose()
    },
  })
  const problemAt = (...keys: string[]): string | undefined => problemWith(save.error, ...keys)
  const envProblem = problemAt('env', 'name')
  const isBesideAField =
    envProblem ||
    ['displayName', 'initialPromptDelay', 'renameCommand', ...COMMANDS.map(({ key }) => key)].some((key) =>
      problemAt(key),
    )
  const title = {
    add: 'Add a CLI type',
    edit: `Edit ${type?.displayName}`,
    clone: `Clone ${type?.displayName}`,
  }[action]

  return (
    <FormDialog
      title={title}
      isSaving={save.isPending}
      saveLabel={action === 'edit' ? 'Save' : 'Add'}
      onSave={() => save.mutate()}
      draftKey={draftKey}
      onClose={onClose}
    >
      <Field label="Name" error={problemAt('displayName')}>
        {(control) => (
          <TextInput
            {...control}
            value={shown.displayName ?? ''}
            onChange={({ target }) => change({ displayName: target.value })}
            className="max-w-72"
          />
        )}
      </Field>
      {COMMANDS.map(({ key, label, hint }) => (
        <Field key={key} isStacked label={label} hint={hint} error={problemAt(key)}>
          {(control) => (
            <TextArea
              {...control}
              rows={1}
              spellCheck={false}
              value={shown[key] ?? ''}
              onChange={({ target }) => change({ [key]: target.value })}
              className="max-h-32 font-mono text-xs"
            />
          )}
        </Field>
      ))}
      <Variables env={env ?? type?.env ?? []} problem={envProblem} onChange={setEnv} />
      <Field label="Submit with" hint="Sent in place of Enter after a message, such as `\n`.">
        {(control) => (
          <TextInput
            {...control}
            placeholder="\r"
            value={shown.submitSuffix?.replaceAll('\r', '\\r').replaceAll('\n', '\\n') ?? ''}
            onChange={({ target }) => change({ submitSuffix: target.value })}
            className="max-w-24"
          />
        )}
      </Field>
      <Field
        label="Say who sent a message"
        hint="Puts `[HELM_MSG]` and the sender before text from another agent."
      >
        {(control) => (
          <Switch
            {...control}
            checked={shown.helmPreambleForInterSession ?? true}
            onCheckedChange={(helmPreambleForInterSession) => change({ helmPreambleForInterSession })}
          />
        )}
      </Field>
      <hr className="border-line" />
      <InitialPromptFields type={shown} error={save.error} onChange={change} />
      <hr className="border-line" />
      <RuleFields rules={shown.patterns ?? []} onChange={(patterns) => change({ patterns })} />
      <Failure error={!isBesideAField && save.error} />
    </FormDialog>
  )
}

interface VariablesProps {
  env: EnvEntry[]
  problem: string | undefined
  onChange(env: EnvEntry[]): void
}

function Variables({ env, problem, onChange }: VariablesProps): ReactNode {
  return (
    <fieldset aria-label="Variables" className="flex min-w-0 flex-col gap-2">
      <Field label="Variables" hint="Append and prepend add to a list such as `PATH`." error={problem}>
        {() => (
          <Button onClick={() => onChange([...env, { name: '', value: '', mode: 'replace' }])}>
            Add a variable
          </Button>
        )}
      </Field>
      {env.map((entry, index) => {
        const change = (more: Partial<EnvEntry>): void => onChange(env.with(index, { ...entry, ...more }))
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: a variable's name changes as it is typed
          <div key={index} className="flex gap-2">
            <TextInput
              aria-label="Name of the variable"
              placeholder="NAME"
              value={entry.name}
              onChange={({ target }) => change({ name: target.value })}
              className="max-w-48"
            />
            <TextInput
              aria-label="Value"
              placeholder="Value"
              value={entry.value}
              onChange={({ target }) => change({ value: target.value })}
            />
            <Picker<EnvEntry['mode']>
              label="Mode"
              value={entry.mode}
              choices={ENV_MODES.map((mode) => ({ value: mode, label: mode }))}
              onChange={(mode) => change({ mode })}
            />
            <IconButton label="Remove the variable" onClick={() => onChange(env.toSpliced(index, 1))}>
              <X />
            </IconButton>
          </div>
        )
      })}
    </fieldset>
  )
}
