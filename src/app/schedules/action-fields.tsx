import type { ReactNode } from 'react'
import { SCHEDULE_LIMITS, SCHEDULED_AGENTS } from '../../protocol/schedules.ts'
import { useConfig, useProjectSlugs } from '../daemon/queries.ts'
import { isOpen, useCliTypes, useTerminals } from '../daemon/terminals.ts'
import { ProjectMark } from '../frame/project-mark.tsx'
import { AgentPickers } from '../item/execution-setup.tsx'
import { configSetting, problemWith } from '../settings/setting.ts'
import { Button } from '../ui/button.tsx'
import { Callout } from '../ui/callout.tsx'
import { Field } from '../ui/field.tsx'
import { type Choice, Picker } from '../ui/picker.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Segmented } from '../ui/segmented.tsx'
import { Switch } from '../ui/switch.tsx'
import { TextInput } from '../ui/text-input.tsx'
import { PlanReferences } from './plan-references.tsx'
import type { ScheduleForm } from './schedule-form.ts'

const PLACES = [
  { value: 'project', label: 'A worktree' },
  { value: 'system', label: 'The whole system' },
]

export interface FormProps {
  form: ScheduleForm
  /** Why the last save was refused. */
  error: unknown
  onChange(changes: Partial<ScheduleForm>): void
}

/** The fields of the action that is chosen. */
export function ActionFields(props: FormProps): ReactNode {
  const Fields = { agent: AgentFields, terminal: TerminalFields, send: SendFields, item: ItemFields }[
    props.form.kind
  ]
  return <Fields {...props} />
}

function AgentFields(props: FormProps): ReactNode {
  const { form, onChange } = props
  const place = form.isOnSystem ? 'system' : 'project'
  return (
    <>
      <Selection {...props} />
      <Field label="Works in">
        {() => (
          <Segmented
            label="Works in"
            value={place}
            choices={PLACES}
            onChange={(next) => onChange({ isOnSystem: next === 'system' })}
          />
        )}
      </Field>
      {form.isOnSystem ? <SystemWarning /> : <ProjectFields {...props} />}
      <Runtime {...props} />
    </>
  )
}

function TerminalFields(props: FormProps): ReactNode {
  const { form, error, onChange } = props
  const { types = [], directories = [] } = useCliTypes().data ?? {}
  const type = types.find(({ id }) => id === form.cliType)
  const reportsByDefault = Boolean(type?.spawnCommand && type.helmPreambleForInterSession)
  return (
    <>
      <Reference
        {...props}
        // Another type has its own default, and a shell could give no report.
        onChange={(changes) => onChange({ ...changes, expectsReport: null })}
        name="cliType"
        label="CLI type"
        choices={types.map(({ id, displayName }) => ({ value: id, label: displayName }))}
      />
      <Field label="Directory" error={problemWith(error, 'dirPath')}>
        {() => (
          <Picker<string | null>
            label="Directory"
            placeholder="Choose, or type a path"
            value={form.dirPath || null}
            choices={directories.map(({ name, path }) => ({ value: path, label: name }))}
            fromText={(path) => path}
            onChange={(path) => onChange({ dirPath: path ?? '' })}
          />
        )}
      </Field>
      <Text {...props} name="cliParams" label="Parameters" placeholder="Added to its command" />
      <Field label="Ask for a report" hint="Without one, the run ends when its program exits.">
        {(control) => (
          <Switch
            {...control}
            checked={form.expectsReport ?? reportsByDefault}
            onCheckedChange={(expectsReport) => onChange({ expectsReport })}
          />
        )}
      </Field>
      <Runtime {...props} />
      <PlanReferences value={form.planIds} onChange={(planIds) => onChange({ planIds })} />
    </>
  )
}

function SendFields(props: FormProps): ReactNode {
  const choices = useTerminals()
    .terminals.filter(isOpen)
    .map(({ id, label, number }) => ({ value: id, label, hint: String(number) }))
  return (
    <>
      <Reference {...props} name="terminalId" label="Terminal" choices={choices} />
      <PlanReferences value={props.form.planIds} onChange={(planIds) => props.onChange({ planIds })} />
    </>
  )
}

function ItemFields(props: FormProps): ReactNode {
  const { form, onChange } = props
  return (
    <>
      <Selection {...props} />
      <ProjectFields {...props} />
      <Text {...props} name="title" label="Title" placeholder="The schedule's name" />
      <Field label="Hand it to the agent" hint="The queue then starts it without you.">
        {(control) => (
          <Switch
            {...control}
            checked={form.handToAgent}
            onCheckedChange={(handToAgent) => onChange({ handToAgent })}
          />
        )}
      </Field>
    </>
  )
}

function Selection({ form, onChange }: FormProps): ReactNode {
  return (
    <div className="flex flex-wrap gap-2">
      <AgentPickers
        among={SCHEDULED_AGENTS}
        value={{ solverAgent: form.agent, solverModel: form.model, solverEffort: form.effort }}
        onChange={({ solverAgent, solverModel: model, solverEffort: effort }) =>
          onChange({ agent: SCHEDULED_AGENTS.find((name) => name === solverAgent) ?? null, model, effort })
        }
      />
    </div>
  )
}

function ProjectFields(props: FormProps): ReactNode {
  const choices = (useProjectSlugs() ?? []).map((slug) => ({
    value: slug,
    label: slug,
    icon: <ProjectMark slug={slug} />,
  }))
  return (
    <>
      <Reference {...props} name="projectSlug" label="Project" choices={choices} />
      <Text {...props} name="baseRef" label="Base branch" placeholder="The project's" />
    </>
  )
}

function SystemWarning(): ReactNode {
  const isAllowed = useConfig().data?.scheduledRuns.systemTargetsEnabled
  const allow = (): Promise<void> =>
    configSetting('scheduledRuns.systemTargetsEnabled', false).save(true).catch(reportFailure)
  return (
    <Callout
      tone="amber"
      text={`The agent works unattended with your rights, and no worktree keeps its changes apart.${isAllowed ? '' : ' Such schedules are off until you allow them.'}`}
      action={isAllowed === false && <Button onClick={allow}>Allow</Button>}
    />
  )
}

function Runtime({ form, error, onChange }: FormProps): ReactNode {
  const { least, most, mostOnSystem } = SCHEDULE_LIMITS.runtimeMinutes
  const longest = form.kind === 'agent' && form.isOnSystem ? mostOnSystem : most
  return (
    <Field
      label="Maximum runtime"
      hint={`${least} to ${longest} minutes`}
      error={problemWith(error, 'maximumRuntimeMinutes')}
    >
      {(control) => (
        <TextInput
          {...control}
          inputMode="numeric"
          className="w-16!"
          value={form.runtime}
          onChange={({ target }) => onChange({ runtime: target.value })}
        />
      )}
    </Field>
  )
}

interface ReferenceProps extends FormProps {
  name: 'cliType' | 'terminalId' | 'projectSlug'
  label: string
  choices: Choice<string>[]
}

/** What was chosen may have gone since, and its id must not show in its place. */
function Reference({ form, error, onChange, name, label, choices }: ReferenceProps): ReactNode {
  const chosen = choices.find(({ value }) => value === form[name])
  return (
    <Field label={label} error={problemWith(error, name) && 'Choose one.'}>
      {() => (
        <Picker<string | null>
          label={label}
          placeholder={form[name] ? 'Gone; choose another' : 'Choose'}
          value={chosen?.value ?? null}
          choices={choices}
          onChange={(value) => onChange({ [name]: value })}
        />
      )}
    </Field>
  )
}

interface TextProps extends FormProps {
  name: 'baseRef' | 'cliParams' | 'title'
  label: string
  placeholder: string
}

function Text({ form, error, onChange, name, label, placeholder }: TextProps): ReactNode {
  return (
    <Field label={label} error={problemWith(error, name)}>
      {(control) => (
        <TextInput
          {...control}
          className="w-52!"
          placeholder={placeholder}
          value={form[name]}
          onChange={({ target }) => onChange({ [name]: target.value })}
        />
      )}
    </Field>
  )
}
