import { useMutation } from '@tanstack/react-query'
import { type FormEvent, type ReactNode, useState } from 'react'
import { EVIDENCE_KINDS, type EvidenceKind } from '../../protocol/ledger/evidence.ts'
import { type GateReport, type Validation as NoteValidation, placeOf } from '../../protocol/ledger/files.ts'
import type { Provenance, TaskRecord, Validation } from '../../protocol/ledger/tasks.ts'
import { formatTime, listSome, shortCommit } from '../../protocol/text.ts'
import { ledger } from '../daemon/ledger.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { OutcomeIcon } from '../ui/outcome-icon.tsx'
import { Output } from '../ui/output.tsx'
import { Picker } from '../ui/picker.tsx'
import { Row, Rows } from '../ui/rows.tsx'
import { Section } from '../ui/section.tsx'
import { TextInput } from '../ui/text-input.tsx'
import { CheckFilesDialog } from './check-files-dialog.tsx'

function describeProvenance({ source, commit, recorded_at }: Provenance): string {
  const origin = source === 'helm' ? 'Run by Helm' : 'Reported'
  return `${origin}${commit ? ` at ${shortCommit(commit)}` : ''}, ${formatTime(recorded_at)}`
}

function Verdict({ ok }: { ok: boolean }): ReactNode {
  return <OutcomeIcon outcome={ok ? 'passed' : 'failed'} />
}

export function EvidenceSection({ task }: { task: TaskRecord }): ReactNode {
  const { evidence, validations } = task.meta.harness
  const { postflight } = task
  const isEmpty = evidence.length + validations.length === 0
  const takesMore = task.kind === 'command'
  return (
    <>
      <Section title="Evidence" aside={isEmpty && 'None is recorded.'}>
        {(!isEmpty || takesMore) && (
          <Rows>
            {evidence.map((entry) => (
              <Row
                key={`${entry.source} ${entry.kind}:${entry.value}`}
                title={`${entry.kind}: ${entry.value}`}
                detail={describeProvenance(entry)}
              />
            ))}
            {validations.map((entry) => (
              <ValidationRow key={entry.recorded_at} entry={entry} />
            ))}
            {takesMore && <EvidenceForm task={task} />}
          </Rows>
        )}
      </Section>
      {postflight && (
        <Section
          title="Postflight"
          aside={`${postflight.ok ? 'Passed' : 'Failed'}, ${formatTime(postflight.at)}`}
        >
          <Rows>
            {postflight.checks.map(({ name, ok, detail }) => (
              <Row key={name} icon={<Verdict ok={ok} />} title={name.replaceAll('_', ' ')} detail={detail} />
            ))}
          </Rows>
        </Section>
      )}
    </>
  )
}

function ValidationRow({ entry }: { entry: Validation }): ReactNode {
  const { ok, validator = 'Write validation', checked_paths } = entry.result
  const faults = listFaults(entry)
  return (
    <div className="flex flex-col gap-2">
      <Row
        icon={<Verdict ok={ok} />}
        title={`${validator}: ${listSome(checked_paths)}`}
        detail={describeProvenance(entry)}
      />
      {faults.length > 0 && <Output label={`What ${validator} found`} text={faults.join('\n')} />}
    </div>
  )
}

/** Only Helm's own validators and gates report in a form that is known. */
function listFaults({ source, result }: Validation): string[] {
  if (source !== 'helm') return []
  const { problems = [] } = result as Partial<NoteValidation>
  const { results = [] } = result as Partial<GateReport>
  return [
    ...problems.map(({ path, line, message }) => `${placeOf(path, line)}: ${message}`),
    ...results.map(({ path, stdout, stderr }) => `${path}: ${`${stdout}\n${stderr}`.trim()}`),
  ]
}

function EvidenceForm({ task }: { task: TaskRecord }): ReactNode {
  const [kind, setKind] = useState<EvidenceKind>('test')
  const [value, setValue] = useState('')
  const [isChecking, setChecking] = useState(false)
  const record = useMutation({
    mutationFn: () =>
      ledger.recordEvidence(task.task_id, { completion_evidence: [`${kind}:${value.trim()}`] }),
    onSuccess: () => setValue(''),
  })
  function submit(event: FormEvent): void {
    event.preventDefault()
    if (value.trim()) record.mutate()
  }
  return (
    <div>
      <form className="flex gap-2" onSubmit={submit}>
        <Picker<EvidenceKind>
          label="Kind of evidence"
          value={kind}
          choices={EVIDENCE_KINDS.map((known) => ({ value: known, label: known }))}
          onChange={setKind}
        />
        <TextInput
          aria-label="What you checked"
          placeholder="What you checked, and what it showed"
          value={value}
          onChange={(event) => setValue(event.target.value)}
        />
        <Button type="submit" isBusy={record.isPending}>
          Record
        </Button>
        <Button onClick={() => setChecking(true)}>Check files…</Button>
      </form>
      <Failure className="mt-2" error={record.error} />
      {isChecking && <CheckFilesDialog task={task} onClose={() => setChecking(false)} />}
    </div>
  )
}
