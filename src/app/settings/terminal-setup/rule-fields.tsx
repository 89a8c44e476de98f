import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { clsx } from 'clsx'
import { X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { DEFAULT_COOLDOWN_MS, type PatternRule } from '../../../protocol/terminal-automation.ts'
import type { RuleTrial } from '../../../protocol/terminals.ts'
import { terminalClient } from '../../daemon/terminals.ts'
import { formatDue } from '../../terminals/pending-send-chip.tsx'
import { Button, IconButton } from '../../ui/button.tsx'
import { Field } from '../../ui/field.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { TextArea, TextInput } from '../../ui/text-input.tsx'
import { NumberInput } from './number-input.tsx'

const SECOND_MS = 1_000
const CODE = 'font-mono text-xs'

interface RuleFieldsProps {
  rules: PatternRule[]
  onChange(rules: PatternRule[]): void
}

export function RuleFields({ rules, onChange }: RuleFieldsProps): ReactNode {
  const [sample, setSample] = useState('')
  const add = (): void => onChange([...rules, { regex: '', action: 'send-text', sequence: '' }])
  return (
    <fieldset aria-label="Pattern rules" className="flex min-w-0 flex-col gap-2">
      <Field
        label="Pattern rules"
        hint="When the output matches, Helm types only what is written, so end with `{Enter}`."
      >
        {() => <Button onClick={add}>Add a rule</Button>}
      </Field>
      {rules.map((rule, index) => (
        <Rule
          // biome-ignore lint/suspicious/noArrayIndexKey: a rule changes as it is typed
          key={index}
          number={index + 1}
          rule={rule}
          sample={sample}
          onChange={(changed) => onChange(rules.with(index, changed))}
          onRemove={() => onChange(rules.toSpliced(index, 1))}
        />
      ))}
      {rules.length > 0 && (
        <Field isStacked label="Try some output">
          {(control) => (
            <TextArea
              {...control}
              rows={1}
              spellCheck={false}
              placeholder="Paste a line to see what each rule would do"
              value={sample}
              onChange={({ target }) => setSample(target.value)}
              className={clsx('max-h-32', CODE)}
            />
          )}
        </Field>
      )}
    </fieldset>
  )
}

interface RuleProps {
  number: number
  rule: PatternRule
  sample: string
  onChange(rule: PatternRule): void
  onRemove(): void
}

function Rule({ number, rule, sample, onChange, onRemove }: RuleProps): ReactNode {
  const { regex, cooldownMs } = rule
  const sequence = rule.action === 'send-text' ? rule.sequence : rule.onResume
  const trial = useTrial(rule, sample)
  const setSequence = (text: string): void =>
    onChange(rule.action === 'send-text' ? { ...rule, sequence: text } : { ...rule, onResume: text })
  const setAction = (action: PatternRule['action']): void =>
    onChange(
      action === 'send-text'
        ? { regex, action, sequence, cooldownMs }
        : { regex, action, onResume: sequence, timeGroup: regex.includes('(') ? 1 : undefined, cooldownMs },
    )

  return (
    <fieldset
      aria-label={`Rule ${number}`}
      className="flex min-w-0 flex-col gap-2 rounded-lg border border-line p-2.5"
    >
      <div className="flex gap-2">
        <TextInput
          aria-label="Regex"
          placeholder="Regex, such as Are you sure"
          value={regex}
          onChange={({ target }) => onChange({ ...rule, regex: target.value })}
          className={CODE}
        />
        <IconButton label={`Remove rule ${number}`} onClick={onRemove}>
          <X />
        </IconButton>
      </div>
      <div className="flex gap-2">
        <Segmented<PatternRule['action']>
          label="Action"
          value={rule.action}
          choices={[
            { value: 'send-text', label: 'Send at once' },
            { value: 'wait-until', label: 'Send later' },
          ]}
          onChange={setAction}
        />
        <TextArea
          aria-label="Sequence"
          rows={1}
          spellCheck={false}
          placeholder={rule.action === 'send-text' ? 'y{Enter}' : 'continue{Enter}'}
          value={sequence}
          onChange={({ target }) => setSequence(target.value)}
          className={clsx('max-h-32 py-1!', CODE)}
        />
      </div>
      <div className="flex flex-wrap gap-x-4 gap-y-2">
        {rule.action === 'wait-until' && (
          <>
            <Amount
              label="Time in group"
              value={rule.timeGroup}
              onChange={(timeGroup) => onChange({ ...rule, timeGroup })}
            />
            <Amount
              label="Else after"
              isTime
              value={rule.waitMs}
              onChange={(waitMs) => onChange({ ...rule, waitMs })}
            />
          </>
        )}
        <Amount
          label="Cooldown"
          isTime
          placeholder={String(DEFAULT_COOLDOWN_MS / SECOND_MS)}
          value={cooldownMs}
          onChange={(changed) => onChange({ ...rule, cooldownMs: changed })}
        />
      </div>
      {trial && (trial.problem || sample) && (
        <p role="status" className={clsx('wrap-anywhere text-xs', trial.problem ? 'text-red' : 'text-muted')}>
          {describeTrial(trial)}
        </p>
      )}
    </fieldset>
  )
}

interface AmountProps {
  label: string
  /** Kept in milliseconds, and shown in seconds. */
  isTime?: boolean
  placeholder?: string
  value: number | undefined
  onChange(value: number | undefined): void
}

function Amount({ label, isTime, ...props }: AmountProps): ReactNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: NumberInput is one
    <label className="flex items-center gap-1.5 whitespace-nowrap text-muted [&_input]:text-ink">
      {label}
      <NumberInput {...props} scale={isTime ? SECOND_MS : 1} />
      {isTime && 's'}
    </label>
  )
}

/** Also finds what is wrong with the regex, before it is saved. */
function useTrial(rule: PatternRule, text: string): RuleTrial | undefined {
  const isWritten = Boolean(rule.regex && (rule.action === 'send-text' ? rule.sequence : rule.onResume))
  const { data } = useQuery({
    queryKey: ['rule-trial', rule, text],
    queryFn: () => terminalClient.tryRules({ patterns: [rule], text }),
    enabled: isWritten,
    placeholderData: keepPreviousData,
    gcTime: 0,
  })
  return isWritten ? data?.[0] : undefined
}

function describeTrial({ matched, dueAt, problem }: RuleTrial): string {
  if (problem) return problem
  if (matched === null) return 'Does not match.'
  return `Matches “${matched}”, and would send ${dueAt ? `at ${formatDue(new Date(dueAt))}` : 'at once'}.`
}
