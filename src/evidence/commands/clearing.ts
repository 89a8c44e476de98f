import { isDeepStrictEqual } from 'node:util'
import { now } from '../../platform/clock.ts'
import type { Database } from '../../platform/database.ts'
import { KeyedMutex } from '../../platform/mutex.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import type { Approval } from '../../protocol/ledger/approvals.ts'
import type { Clearance } from '../../protocol/ledger/commands.ts'
import type { GuardDecision } from '../../protocol/ledger/guard.ts'
import type { CommandRequest } from '../../protocol/ledger/requests.ts'
import { isOpen, type TaskRecord } from '../../protocol/ledger/tasks.ts'
import { shellLine } from '../../protocol/text.ts'
import type { Approvals, Question } from '../approvals/approvals.ts'
import type { Finalizer } from '../capture/finalizer.ts'
import type { Checkpoints } from '../checkpoints/checkpoints.ts'
import type { TaskRecords } from '../tasks/records.ts'
import type { Requester } from '../tasks/scope.ts'
import { consultGuard, type Draft, draftTask, NO_TARGET } from './draft.ts'
import type { Endings } from './endings.ts'

interface Dependencies {
  database: Database
  records: TaskRecords
  finalizer: Finalizer
  approvals: Approvals
  checkpoints: Checkpoints
  endings: Endings
}

/** Decides whether a command may run, and records that before it does. The caller runs it. */
export class Clearing {
  readonly #dependencies: Dependencies
  /** One approval must not let two commands through. */
  readonly #turns = new KeyedMutex()

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
    dependencies.approvals.onSettled('command', (approval) => this.#noteAnswer(approval))
  }

  async begin({ profileId, item }: Requester, request: CommandRequest): Promise<Clearance> {
    const { approvals, endings } = this.#dependencies
    const drafted = draftTask(request)
    const guard = drafted.task.guard_mode === 'off' ? null : await consultGuard(drafted)
    const root_task_id = this.#findRoot(profileId, request.parent_task_id)
    const draft = { ...drafted, task: { ...drafted.task, item, root_task_id, guard } }
    const task = await this.#turns.run(draft.task.workspace, async () => {
      const queued = this.#applyGuard(profileId, draft, request)
      if (queued.status !== 'queued') return queued
      return endings.whileClearing(queued.task_id, () => this.#clear(profileId, queued, draft, request))
    })
    const approval = task.approval_id ? approvals.require(profileId, task.approval_id) : null
    return { task, approval, result_file: endings.resultFile(task.task_id) }
  }

  #findRoot(profileId: string, parentId: string | undefined): string | null {
    const parent = parentId ? this.#dependencies.records.findAnywhere(parentId) : undefined
    if (parent?.profileId !== profileId || !isOpen(parent.task)) return null
    return parent.task.root_task_id ?? parent.task.task_id
  }

  /** Records the task. It is still `queued` afterwards if the guard lets it through. */
  #applyGuard(profileId: string, { task }: Draft, request: CommandRequest): TaskRecord {
    const { database, records, approvals, finalizer } = this.#dependencies
    const { guard } = task
    const isEnforced = task.guard_mode === 'enforce'
    return database.transaction(() => {
      const paused = this.#findPaused(profileId, task, request.task_id)
      const needsApproval = isEnforced && guard?.action === 'require_approval' && !request.approve_risk
      if (paused && needsApproval && paused.approval.status === 'pending') return paused.task
      if (paused?.approval.status === 'pending') {
        const isApproved = request.approve_risk && guard?.action !== 'deny'
        approvals.answer(
          profileId,
          paused.approval.approval_id,
          isApproved ? 'approve' : 'cancel',
          'helm run',
        )
      }

      const { task_id } = paused ? this.#reopen(paused.task.task_id, task) : records.add(profileId, task)
      const end = (ending: Partial<TaskRecord>): TaskRecord =>
        finalizer.finish(profileId, task_id, () => ending)
      if (guard && !isEnforced)
        return end({ status: 'guard_audit', observation: AUDIT_OBSERVATIONS[guard.action] })
      if (guard?.action === 'deny') return end({ ...blockedBy(guard), observation: 'denial' })
      if (guard && needsApproval && !paused) {
        const { approval_id } = approvals.request(profileId, questionFor(task, guard, request))
        return end({
          ...blockedBy(guard),
          observation: 'approval_required',
          approval_id,
          approval_status: 'pending',
        })
      }
      return records.require(profileId, task_id)
    })
  }

  /** The blocked task that this request repeats, while its approval is open or granted and unused. */
  #findPaused(
    profileId: string,
    task: TaskRecord,
    chosenId: string | undefined,
  ): { task: TaskRecord; approval: Approval } | undefined {
    const { approvals, records } = this.#dependencies
    // A dry run must leave the approval for the real one.
    const candidates = task.guard_mode === 'audit' ? [] : approvals.usable(profileId, 'command')
    for (const approval of candidates) {
      const paused = records.require(profileId, approval.task_id)
      const isWaiting =
        paused.observation === 'approval_required' && paused.approval_id === approval.approval_id
      if (isWaiting && (chosenId ?? paused.task_id) === paused.task_id && isSameRequest(paused, task)) {
        return { task: paused, approval }
      }
    }
    const taken = chosenId && records.findAnywhere(chosenId)
    if (!taken) return undefined
    const reason = taken.profileId === profileId ? ` ${taken.task.failure_reason ?? ''}`.trimEnd() : ''
    throw new HelmError(
      'already_exists',
      `The task id ${chosenId} is taken.${reason} Give another --task-id, or none, to run this as a new task.`,
    )
  }

  #reopen(id: string, repeated: TaskRecord): TaskRecord {
    return this.#dependencies.records.update(id, ({ task_id, started_at, approval_id, approval_status }) => ({
      ...repeated,
      task_id,
      started_at,
      approval_id,
      approval_status,
    }))
  }

  async #clear(
    profileId: string,
    task: TaskRecord,
    draft: Draft,
    request: CommandRequest,
  ): Promise<TaskRecord> {
    const { records, finalizer, checkpoints, endings } = this.#dependencies
    const { task_id, workspace } = task
    const end = (ending: Partial<TaskRecord>): TaskRecord =>
      finalizer.finish(profileId, task_id, () => ending)
    const failAt = (failure_stage: TaskRecord['failure_stage'], failure_reason: string): TaskRecord =>
      end({ status: 'failed', observation: 'error', failure_stage, failure_reason })

    if (task.handoff_required && !task.runtime_target) return failAt('handoff', NO_TARGET)
    if (draft.wantsCheckpoint) {
      try {
        const label = request.label ?? `before ${task.task_name}`
        const taken = await checkpoints.create({
          profileId,
          workspace,
          label,
          paths: request.include,
          taskId: task_id,
        })
        const { checkpoint_id, paths: checkpoint_paths } = taken
        records.update(task_id, () => ({ checkpoint_id, checkpoint_label: label, checkpoint_paths }))
      } catch (error) {
        return failAt('checkpoint', `No checkpoint could be taken, so nothing was run. ${messageOf(error)}`)
      }
    }
    if (task.handoff_required) return end({ status: 'handoff_required', observation: 'handoff_required' })

    await endings.prepare(task)
    return records.update(task_id, () => ({ status: 'running', started_execution_at: now() }))
  }

  #noteAnswer({ task_id, status, responder }: Approval): void {
    const changes: Record<Approval['status'], Partial<TaskRecord>> = {
      pending: {},
      approved: { failure_reason: `${responder} approved it. It runs when the command is given again.` },
      cancelled: { observation: 'denial', failure_reason: `${responder} cancelled it.` },
      expired: { observation: 'timeout', failure_reason: 'Its approval has expired.' },
    }
    const { records, finalizer } = this.#dependencies
    const isWaiting = records.findAnywhere(task_id)?.task.observation === 'approval_required'
    if (isWaiting) finalizer.revise(task_id, () => ({ ...changes[status], approval_status: status }))
  }
}

const AUDIT_OBSERVATIONS = {
  allow: 'success',
  require_approval: 'approval_required',
  deny: 'denial',
} as const

function blockedBy({ reasons }: GuardDecision): Partial<TaskRecord> {
  return { status: 'blocked', failure_stage: 'guard', failure_reason: reasons.join(' ') }
}

/** All that a person approves: the command, its place, its rules and who runs it. */
function isSameRequest(first: TaskRecord, second: TaskRecord): boolean {
  const fields = ['command', 'folder', 'skill', 'runtime_target', 'item'] as const
  return (
    fields.every((field) => isDeepStrictEqual(first[field], second[field])) &&
    isDeepStrictEqual(first.meta.harness.policy, second.meta.harness.policy)
  )
}

function questionFor(task: TaskRecord, guard: GuardDecision, request: CommandRequest): Question {
  return {
    task_id: task.task_id,
    task_kind: 'command',
    workspace: task.workspace,
    pending_action: shellLine(task.command),
    // The target is only the caller's word. The command runs in the folder.
    resource: task.runtime_target ? `${task.runtime_target}, from ${task.folder}` : task.folder,
    risk_reason: guard.reasons.join(' '),
    risk_class: guard.risk_class,
    // An agent's approval is of no use to a person, who must not be handed an agent's text to run.
    resume_command: task.item ? undefined : request.resume_command,
  }
}
