import { Check } from 'lucide-react'
import { type ChangeEvent, type KeyboardEvent, type ReactNode, useState } from 'react'
import { clearDraft, discardDraft, useDraft } from '../state/drafts.ts'
import { type ControlProps, Field } from '../ui/field.tsx'
import { isSubmit } from '../ui/submit-key.ts'
import { TextArea, TextInput } from '../ui/text-input.tsx'
import { type Setting, useSaving } from './setting.ts'

interface Props<Value> {
  label: string
  hint?: string
  placeholder?: string
  setting: Setting<Value>
}

interface BoxProps extends ControlProps {
  value: string
  placeholder: string | undefined
  onChange(event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>): void
  onKeyDown(event: KeyboardEvent): void
  onFocus(): void
  onBlur(): void
}

interface TypedSettingProps extends Props<unknown> {
  /** The stored value, as it is typed. */
  text: string
  parse(text: string): unknown
  hasLines?: boolean
  children(box: BoxProps): ReactNode
}

/** Saves on Enter, or when the box is left. Text that the daemon refuses stays, until Escape drops it. */
function TypedSetting(props: TypedSettingProps): ReactNode {
  const { label, hint, placeholder, setting, text, parse, hasLines, children } = props
  const draftKey = `settings.${setting.key}`
  const [draft, setDraft] = useDraft<string>(draftKey)
  const [hasFocus, setFocus] = useState(false)
  const { status, problem, save, reset } = useSaving({
    ...setting,
    async save(typed: string) {
      await setting.save(parse(typed))
      clearDraft(draftKey, typed)
    },
  })

  function commit(): void {
    if (draft === text && status !== 'pending') setDraft(undefined)
    else if (draft !== undefined) save(draft)
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return
    if (hasLines ? isSubmit(event) : event.key === 'Enter') commit()
    if (event.key !== 'Escape' || draft === undefined) return
    // The shell would take the focus away, which saves.
    event.preventDefault()
    discardDraft(draftKey)
    reset()
  }

  const isSaved = draft === undefined && status === 'success'
  const isLeftUnsaved = draft !== undefined && !hasFocus && status === 'idle'
  const note = isSaved ? <Saved /> : isLeftUnsaved && <span className="text-amber">Not saved</span>
  return (
    <Field label={label} hint={hint} error={problem} note={note} isStacked={hasLines}>
      {(control) =>
        children({
          ...control,
          value: draft ?? text,
          placeholder,
          onKeyDown,
          onChange({ target }) {
            setDraft(target.value)
            if (status !== 'pending') reset()
          },
          onFocus: () => setFocus(true),
          onBlur() {
            setFocus(false)
            // A person who goes to another window, perhaps to copy something, has not finished.
            if (document.hasFocus()) commit()
          },
        })
      }
    </Field>
  )
}

export function Saved(): ReactNode {
  return (
    <>
      <Check aria-hidden className="text-green" />
      Saved
    </>
  )
}

const textOrUnset = (text: string): string | undefined => text.trim() || undefined

/** Emptied, it is unset, unless `parse` says otherwise. */
export function TextSetting({
  parse = textOrUnset,
  ...props
}: Props<string | undefined> & { parse?(text: string): unknown }): ReactNode {
  return (
    <TypedSetting {...props} text={props.setting.value ?? ''} parse={parse}>
      {(box) => <TextInput {...box} className="max-w-56" />}
    </TypedSetting>
  )
}

/** What is no number is sent as it is, for the daemon to refuse. */
function parseNumber(text: string): unknown {
  if (!text.trim()) return undefined
  return Number.isFinite(Number(text)) ? Number(text) : text
}

export function NumberSetting({ unit, ...props }: Props<number | undefined> & { unit?: string }): ReactNode {
  return (
    <TypedSetting {...props} text={String(props.setting.value ?? '')} parse={parseNumber}>
      {(box) => (
        <div className="relative w-24 shrink-0">
          <TextInput {...box} inputMode="decimal" className={unit ? 'pr-10 tabular-nums' : 'tabular-nums'} />
          <span className="pointer-events-none absolute top-1 right-2.5 text-muted">{unit}</span>
        </div>
      )}
    </TypedSetting>
  )
}

export function LongTextSetting({
  isCode,
  ...props
}: Props<string | undefined> & { isCode?: boolean }): ReactNode {
  return (
    <TypedSetting {...props} hasLines text={props.setting.value ?? ''} parse={textOrUnset}>
      {(box) => (isCode ? <CodeBox {...box} /> : <TextArea {...box} className="max-h-64" />)}
    </TypedSetting>
  )
}

/** One entry on each line. An entry that has several lines, and is still there whole, stays one entry. */
function parseLines(text: string, stored: string[]): string[] {
  const whole = stored.find((entry) => entry.includes('\n') && `\n${text}\n`.includes(`\n${entry}\n`))
  if (!whole) return text.split('\n').flatMap((line) => line.trim() || [])
  const start = `\n${text}\n`.indexOf(`\n${whole}\n`)
  return [
    ...parseLines(text.slice(0, start), stored),
    whole,
    ...parseLines(text.slice(start + whole.length), stored),
  ]
}

export function LinesSetting(props: Props<string[]>): ReactNode {
  const stored = props.setting.value
  return (
    <TypedSetting {...props} hasLines text={stored.join('\n')} parse={(text) => parseLines(text, stored)}>
      {(box) => <CodeBox {...box} />}
    </TypedSetting>
  )
}

function CodeBox(box: BoxProps): ReactNode {
  return <TextArea {...box} spellCheck={false} className="max-h-64 font-mono text-xs placeholder:font-sans" />
}
