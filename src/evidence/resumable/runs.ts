import { randomUUID } from 'node:crypto'
import { now } from '../../platform/clock.ts'
import type { Database } from '../../platform/database.ts'
import type { Signal } from '../../platform/signal.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { Approval } from '../../protocol/ledger/approvals.ts'
import type { ApprovalRequest, RiskyAction, RunRequest } from '../../protocol/ledger/requests.ts'
import {
  type Authorization,
  isOver,
  type PhaseCheckpoint,
  type ResumableRun,
  type RunDetail,
  type RunStatus,
} from '../../protocol/ledger/resumable.ts'
import { shortId } from '../../protocol/ledger/tasks.ts'
import type { Approvals } from '../approvals/approvals.ts'
import { type Collection, requireByReference } from '../references.ts'
import { findWorkspace } from '../workspace.ts'
import { type Phase, Phases } from './phases.ts'

const MAX_LISTED = 200
const RUNS: Collection = { table: 'resumable_runs', noun: 'run', listCommand: 'helm harness runs --all' }

interface Dependencies {
  database: Database
  approvals: Approvals
  changed: Signal<{ profileId: string }>
}

/** One Profile's resumable runs. A failed one can be resumed; a completed or cancelled one is over. */
export class ResumableRuns {
  readonly #database: Database
  readonly #approvals: Approvals
  readonly #changed: Dependencies['changed']
  readonly #profileId: string

  constructor({ database, approvals, changed }: Dependencies, profileId: string) {
    this.#database = database
    this.#approvals = approvals
    this.#changed = changed
    this.#profileId = profileId
  }

  /** Making one again with its id and message gives the one that is there, so a script can always begin so. */
  create({ folder, task_id = randomUUID(), ...request }: RunRequest): ResumableRun {
    const workspace = findWorkspace(folder)
    const [existing] = this.#select('id = ?', task_id)
    if (existing?.workspace === workspace && existing.user_message === request.user_message) return existing
    if (existing)
      throw new HelmError('already_exists', `Another run has the id ${task_id}. Give a new --task-id.`)
    const run: ResumableRun = {
      task_id,
      workspace,
      requester: request.requester ?? null,
      source_surface: request.source_surface ?? null,
      user_message: request.user_message,
      normalized_intent: request.normalized_intent ?? null,
      risk_class: request.risk_class ?? 'low',
      status: 'pending',
      pending_approval_id: null,
      metadata: request.metadata ?? {},
      created_at: now(),
      updated_at: now(),
    }
    const insert = 'INSERT INTO resumable_runs (id, profile_id, data) VALUES (?, ?, ?)'
    this.#database.run(insert, task_id, this.#profileId, JSON.stringify(run))
    this.#announce()
    return run
  }

  require(reference: string): ResumableRun {
    return requireByReference(this.#database, RUNS, this.#profileId, reference)
  }

  /** Newest first. */
  list(workspace: string | undefined): ResumableRun[] {
    const order = `ORDER BY sequence DESC LIMIT ${MAX_LISTED}`
    return workspace ? this.#select(`workspace = ? ${order}`, workspace) : this.#select(`true ${order}`)
  }

  detail(run: ResumableRun): RunDetail {
    const checkpoints = this.#phasesOf(run).all()
    return {
      ...run,
      checkpoints,
      checkpoint_ids: checkpoints.map(({ checkpoint_id }) => checkpoint_id),
      idempotency_keys: checkpoints.map(({ idempotency_key }) => idempotency_key),
      artifact_paths: [...new Set(checkpoints.flatMap(({ output_artifacts }) => output_artifacts))],
      evidence_refs: [...new Set(checkpoints.flatMap(({ tool_evidence }) => tool_evidence))],
    }
  }

  move(run: ResumableRun, status: RunStatus): ResumableRun {
    if (run.status === status) return run
    return this.#database.transaction(() => {
      const { pending_approval_id } = run
      const isGivenUp = status === 'cancelled' || status === 'failed'
      if (!isGivenUp) assertNotWaiting(run)
      assertNotOver(run)
      // A question that nothing waits on any more must not stay before a person.
      if (pending_approval_id)
        this.#approvals.answer(this.#profileId, pending_approval_id, 'cancel', 'Its run')
      return this.#save({ ...run, status, pending_approval_id: null })
    })
  }

  checkpoint(run: ResumableRun, phase: Phase): PhaseCheckpoint & { repeated: boolean } {
    const phases = this.#phasesOf(run)
    const repeat = phases.findRepeat(phase)
    if (repeat) return { ...repeat, repeated: true }
    assertNotOver(run)
    return this.#database.transaction(() => {
      this.#save({ ...run, status: run.status === 'pending' ? 'running' : run.status })
      return { ...phases.add(phase), repeated: false }
    })
  }

  resume(run: ResumableRun): PhaseCheckpoint {
    const last = this.#phasesOf(run).last()
    if (!last) {
      const id = shortId(run.task_id)
      throw new HelmError(
        'wrong_state',
        `Run ${id} has no checkpoint to resume from. Use \`helm harness runs start\`.`,
      )
    }
    this.move(run, 'running')
    return last
  }

  requestApproval(run: ResumableRun, request: ApprovalRequest): Approval {
    assertNotOver(run)
    const open = this.#findApproval(run, request, 'pending')
    if (open) return open
    assertNotWaiting(run)
    return this.#database.transaction(() => {
      const { task_id, workspace } = run
      const approval = this.#approvals.request(this.#profileId, {
        ...request,
        task_id,
        task_kind: 'run',
        workspace,
      })
      this.#save({ ...run, status: 'paused', pending_approval_id: approval.approval_id })
      return approval
    })
  }

  authorize(run: ResumableRun, action: RiskyAction): Authorization {
    const refuse = (reason: string): Authorization => ({ ok: false, reason, approval_id: null })
    if (action.risk_class === 'low')
      return { ok: true, reason: 'A low risk needs no approval.', approval_id: null }
    if (run.status !== 'running') return refuse(`The run is ${run.status}, not running.`)
    const approval = this.#findApproval(run, action, 'approved')
    if (!approval) return refuse('No unexpired approval covers this action, resource and class.')
    return { ok: true, reason: `${approval.responder} approved it.`, approval_id: approval.approval_id }
  }

  /** An approval that expires leaves its run paused, to ask again or to end. */
  noteAnswer({ task_id, approval_id, status }: Approval): void {
    const run = this.require(task_id)
    if (run.pending_approval_id !== approval_id) return
    const next = {
      pending: 'paused',
      approved: 'running',
      cancelled: 'cancelled',
      expired: 'paused',
    } as const
    this.#save({ ...run, status: next[status], pending_approval_id: null })
  }

  #findApproval(run: ResumableRun, action: RiskyAction, status: Approval['status']): Approval | undefined {
    const fields = ['pending_action', 'resource', 'risk_class'] as const
    return this.#approvals
      .usable(this.#profileId, 'run')
      .filter((approval) => approval.task_id === run.task_id && approval.status === status)
      .find((approval) => fields.every((field) => approval[field] === action[field]))
  }

  #phasesOf({ task_id }: ResumableRun): Phases {
    return new Phases(this.#database, this.#profileId, task_id)
  }

  #save(changed: ResumableRun): ResumableRun {
    const run = { ...changed, updated_at: now() }
    const update = 'UPDATE resumable_runs SET data = ? WHERE profile_id = ? AND id = ?'
    this.#database.run(update, JSON.stringify(run), this.#profileId, run.task_id)
    this.#announce()
    return run
  }

  #announce(): void {
    this.#database.afterCommit(() => this.#changed.emit({ profileId: this.#profileId }))
  }

  #select(condition: string, ...values: string[]): ResumableRun[] {
    const sql = `SELECT data FROM resumable_runs WHERE profile_id = ? AND ${condition}`
    return this.#database.documents(sql, this.#profileId, ...values)
  }
}

function assertNotOver(run: ResumableRun): void {
  if (!isOver(run)) return
  throw new HelmError('wrong_state', `Run ${shortId(run.task_id)} is ${run.status}. Create a new one.`)
}

function assertNotWaiting({ task_id, pending_approval_id }: ResumableRun): void {
  if (!pending_approval_id) return
  throw new HelmError(
    'wrong_state',
    `Run ${shortId(task_id)} waits for approval ${shortId(pending_approval_id)}, which a person has to answer first.`,
  )
}
