import { now } from '../../platform/clock.ts'
import type { EvidenceKind, Findings } from '../../protocol/ledger/evidence.ts'
import type { EvidenceRequest } from '../../protocol/ledger/requests.ts'
import type { Postflight, ProofCheck, Provenance, TaskRecord } from '../../protocol/ledger/tasks.ts'
import type { Finalizer } from '../capture/finalizer.ts'
import type { Rollbacks } from '../commands/rollbacks.ts'
import {
  checkEvidence,
  checkFinalization,
  describeFailures,
  fail,
  type Head,
  pass,
  readHead,
} from './proof-checks.ts'
import { addValidation, withEvidence, withHarness } from './proofs.ts'

interface Dependencies {
  finalizer: Finalizer
  rollbacks: Rollbacks
}

type Extras = Omit<EvidenceRequest, 'completion_evidence' | 'write_validation'>

/** Takes evidence in, and judges whether it proves a task. Evidence alone never changes a status. */
export class Prover {
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  report(task: TaskRecord, request: EvidenceRequest): Promise<TaskRecord> {
    const { completion_evidence = [], write_validation: writeValidation, ...extras } = request
    const evidence = completion_evidence.map((label) => {
      const [kind, ...value] = label.split(':')
      return { kind: kind as EvidenceKind, value: value.join(':').trim() }
    })
    return this.#add(task, 'reported', { evidence, ...(writeValidation && { writeValidation }) }, extras)
  }

  /** For what Helm's own validators and gates have found. */
  attach(task: TaskRecord, findings: Findings): Promise<TaskRecord> {
    return this.#add(task, 'helm', findings, {})
  }

  /** Settles a command that exited with 0 as completed or as in need of verification, as things stand now. */
  async postflight(profileId: string, task: TaskRecord): Promise<Postflight> {
    const { finalizer, rollbacks } = this.#dependencies
    const head = await readHead(task)
    const judged = finalizer.revise(task.task_id, (current) => judge(current, head))
    const isInvalid = judged.meta.harness.validations.some(({ result }) => !result.ok)
    if (isInvalid && judged.status === 'needs_verification')
      await rollbacks.afterFailedValidation(profileId, judged)
    const { checks = [], ok = false } = judged.postflight ?? {}
    return { task_id: task.task_id, checks, ok }
  }

  async #add(
    task: TaskRecord,
    source: Provenance['source'],
    { evidence = [], writeValidation }: Findings,
    { compensating_action, ...reports }: Extras,
  ): Promise<TaskRecord> {
    const provenance = { source, commit: await readHead(task), recorded_at: now() }
    return this.#dependencies.finalizer.revise(task.task_id, (current) => {
      const validations = writeValidation
        ? addValidation(current, { ...provenance, result: writeValidation })
        : current.meta.harness.validations
      const entries = evidence.map((entry) => ({ ...entry, ...provenance }))
      return {
        ...withEvidence(withHarness(current, { ...reports, validations }), entries),
        ...(compensating_action && { compensating_action }),
      }
    })
  }
}

function judge(task: TaskRecord, head: Head): Partial<TaskRecord> {
  // An Attempt has no command, and neither has the task that only holds an agent's claims.
  const awaitsVerdict = task.command.length > 0 && ['completed', 'needs_verification'].includes(task.status)
  const checks = [
    pass('task_exists', task.task_name),
    awaitsVerdict ? pass('task_status', 'The command exited with 0.') : checkStatus(task),
    ...checkEvidence(task, head),
    ...checkFinalization(task),
  ]
  const failure_reason = describeFailures(checks)
  const postflight = { task_id: task.task_id, checks, ok: failure_reason === null, at: now() }
  if (!awaitsVerdict) return { postflight }
  return postflight.ok
    ? { postflight, failure_reason, status: 'completed', observation: 'success' }
    : { postflight, failure_reason, status: 'needs_verification', observation: 'validation_failure' }
}

function checkStatus({ status, failure_reason }: TaskRecord): ProofCheck {
  if (status === 'completed' || status === 'handoff_required') return pass('task_status', status)
  return fail('task_status', `The task's status is ${status}. ${failure_reason ?? ''}`.trim())
}
