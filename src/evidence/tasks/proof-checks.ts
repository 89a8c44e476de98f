import { existsSync } from 'node:fs'
import { PENDING_CAPTURE, unwrittenLayers } from '../../protocol/ledger/capture.ts'
import { type Policy, type Proof, REPORT_FIELDS, type ReportRule } from '../../protocol/ledger/policies.ts'
import {
  finalizationOf,
  type ProofCheck,
  type Provenance,
  type TaskRecord,
} from '../../protocol/ledger/tasks.ts'
import { listChoices, listSome, shortCommit } from '../../protocol/text.ts'
import { findCommit } from '../../workspaces/git.ts'
import { textOf } from '../capture/events.ts'
import { decidingValidation } from './proofs.ts'

/** What the task's folder has checked out. Null outside git, where nothing goes stale. */
export type Head = string | null

export async function readHead({ folder, workspace, kind }: TaskRecord): Promise<Head> {
  // An Attempt's worktree may have been cleaned up, and the repository's HEAD is not its commit.
  const place = kind === 'attempt' ? folder : workspace
  return existsSync(place) ? findCommit(place, 'HEAD') : null
}

/** What the policy and the contract ask for in evidence. A check that does not apply is left out. */
export function checkEvidence(task: TaskRecord, head: Head): ProofCheck[] {
  const { policy, enforcement_level } = task.meta.harness
  const reportRules = Object.keys(REPORT_FIELDS) as ReportRule[]
  return [
    policy && enforcement_level !== 'light' && checkCompletion(task, policy, head),
    task.kind === 'attempt' && checkAttempt(task, head),
    checkWriteValidation(task, head),
    ...reportRules.map((rule) => checkReport(task, rule)),
  ].filter((check) => !!check)
}

export function checkFinalization(task: TaskRecord): ProofCheck[] {
  const { contract, enforcement_level } = task.meta.harness
  if (!contract?.require_finalization_written || enforcement_level === 'light') return []
  const status = finalizationOf(task)
  if (!task.memory_capture) return [fail('finalization', 'The task has no capture plan yet.')]
  if (!PENDING_CAPTURE.includes(status)) return [pass('finalization', status)]
  return [
    fail('finalization', `The capture is not written to ${listSome(unwrittenLayers(task.memory_capture))}.`),
  ]
}

function checkCompletion(task: TaskRecord, policy: Policy, head: Head): ProofCheck {
  const name = 'completion_evidence'
  const wanted = policy.completion_evidence
  if (policy.checkpoint === 'required' && !task.checkpoint_id)
    return fail(name, 'The task has no checkpoint.')
  if (wanted.length === 0) return pass(name, `${policy.name} asks for none.`)

  const held = proofsOf(task).filter(({ kind }) => wanted.includes(kind))
  const fresh = held.find(({ provenance }) => !provenance || !isStale(provenance, head))
  if (fresh) return pass(name, fresh.text)
  const stale = held.at(-1)
  if (stale?.provenance) return fail(name, `${stale.text} ${describeStale(stale.provenance, head)}`)
  return fail(name, `${policy.name} needs evidence of the kind ${listChoices(wanted)}.`)
}

interface HeldProof {
  kind: Proof
  text: string
  /** None for a fact of the task itself, which no commit changes. */
  provenance?: Provenance
}

function proofsOf(task: TaskRecord): HeldProof[] {
  const { evidence, validations } = task.meta.harness
  const proofs: HeldProof[] = evidence.map((entry) => ({
    kind: entry.kind,
    text: `${entry.kind}:${entry.value}`,
    provenance: entry,
  }))
  for (const validation of validations) {
    const { ok, checked_paths } = validation.result
    const text = `A write validation of ${listSome(checked_paths)}`
    if (ok && checked_paths.length > 0)
      proofs.push({ kind: 'write_validation', text, provenance: validation })
  }
  if (task.exit_code === 0) proofs.push({ kind: 'process_exit', text: 'The command exited with 0.' })
  if (task.handoff_required && task.runtime_target) {
    proofs.push({ kind: 'handoff_target', text: `The target is ${task.runtime_target}.` })
  }
  return proofs
}

/** Only the checks that Helm ran itself speak for an Attempt. */
function checkAttempt(task: TaskRecord, head: Head): ProofCheck {
  const name = 'completion_evidence'
  const checks = task.meta.harness.evidence.filter(({ source, kind }) => source === 'helm' && kind === 'test')
  const [first] = checks
  if (!first) return fail(name, 'No check has passed on this work.')
  if (isStale(first, head)) return fail(name, `What the checks found ${describeStale(first, head)}`)
  return pass(name, `Passed: ${listSome(checks.map(({ value }) => value))}`)
}

function checkWriteValidation(task: TaskRecord, head: Head): ProofCheck | null {
  const name = 'write_validation'
  const rule = task.meta.harness.contract?.artifact_validation
  const validation = decidingValidation(task)
  if (!validation) {
    return rule?.required ? fail(name, `The contract of ${task.skill} needs a write validation.`) : null
  }
  const { result } = validation
  const paths = listSome(result.checked_paths)
  if (result.checked_paths.length === 0) return fail(name, 'The write validation checked no path.')
  if (!result.ok) return fail(name, `${result.validator ?? 'The validator'} found problems in ${paths}.`)
  if (!rule?.required) return pass(name, paths)

  const lacking = findLacking(result, rule.required_fields)
  if (lacking) return fail(name, `The write validation lacks ${lacking}.`)
  return isStale(validation, head)
    ? fail(name, `The write validation ${describeStale(validation, head)}`)
    : pass(name, paths)
}

function checkReport(task: TaskRecord, name: ReportRule): ProofCheck | null {
  const rule = task.meta.harness.contract?.[name]
  const text = textOf(task, [])
  if (!rule || !(rule.required || rule.when_any.some((word) => text.includes(word.toLowerCase()))))
    return null
  const field = REPORT_FIELDS[name]
  const report = task.meta.harness[field]
  if (!report) return fail(name, `The contract of ${task.skill} needs ${field}.`)
  const lacking = findLacking(report, rule.required_fields)
  return lacking ? fail(name, `${field} lacks ${lacking}.`) : pass(name, `${field} is recorded.`)
}

function findLacking(report: Record<string, unknown>, fields: string[]): string {
  return listSome(fields.filter((field) => !Object.hasOwn(report, field) || (report[field] ?? '') === ''))
}

function isStale({ commit }: Provenance, head: Head): boolean {
  return head !== null && commit !== head
}

function describeStale({ commit }: Provenance, head: Head): string {
  const then = commit ? `at ${shortCommit(commit)}` : 'before the first commit'
  return `is stale: it was recorded ${then}, and the workspace is now at ${shortCommit(head ?? '')}.`
}

export function pass(name: string, detail: string): ProofCheck {
  return { name, ok: true, detail }
}

export function fail(name: string, detail: string): ProofCheck {
  return { name, ok: false, detail }
}

/** Why a task is not proven, or null. */
export function describeFailures(checks: ProofCheck[]): string | null {
  return checks.flatMap(({ ok, detail }) => (ok ? [] : [detail])).join(' ') || null
}
