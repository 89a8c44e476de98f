import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { now } from '../../platform/clock.ts'
import { HelmError } from '../../protocol/errors.ts'
import { type MemoryOperation, RUNGS, type Rung } from '../../protocol/ledger/memory.ts'
import type { CrystallizeRequest, MemoryRequest } from '../../protocol/ledger/requests.ts'
import { shortId, type TaskRecord } from '../../protocol/ledger/tasks.ts'
import type { TaskRecords } from '../tasks/records.ts'
import type { Requester } from '../tasks/scope.ts'
import type { MemoryLog, NewOperation } from './log.ts'
import { findReviewReasons } from './review.ts'

/** What an operation makes of its subject. */
type Effect = Pick<NewOperation, 'rung' | 'scope' | 'episode'> & { superseded?: MemoryOperation }

/** What its caller says of an operation. */
type Statement = Pick<NewOperation, 'operation' | 'subject' | 'reason' | 'evidence' | 'task_id'>

/**
 * Records what one caller does to one workspace's memory. The memory itself lies elsewhere and may have been changed
 * already, so a doubtful operation is recorded for review, and only one that makes no sense is refused.
 */
export class MemoryOperations {
  readonly #log: MemoryLog
  readonly #records: TaskRecords
  readonly #requester: Requester
  readonly #workspace: string

  constructor(
    { log, records }: { log: MemoryLog; records: TaskRecords },
    requester: Requester,
    workspace: string,
  ) {
    this.#log = log
    this.#records = records
    this.#requester = requester
    this.#workspace = workspace
  }

  record(request: MemoryRequest, approver?: string): MemoryOperation {
    const { operation, subject, reason, evidence, task_id: reference } = request
    const task = this.#findTask(reference)
    if (task) this.#assertOwn(task, 'name a task')
    const task_id = task?.task_id ?? reference ?? null
    const statement = { operation, subject, reason, evidence, task_id }
    return this.#add(statement, this.#effectOf(request, task_id), approver)
  }

  /** Saves a task's episode. Saving the same one again gives the record that is there. */
  crystallize(
    task: TaskRecord,
    { subject = task.task_name, ...changes }: CrystallizeRequest,
  ): MemoryOperation {
    const { task_id, memory_capture: plan } = task
    if (!plan) {
      throw new HelmError('wrong_state', `Task ${shortId(task_id)} has not ended, so it is no episode yet.`)
    }
    const episode = { ...plan.crystallization, ...changes, task_id }
    const current = this.#findCurrent(subject)
    if (current && isDeepStrictEqual(current.episode, episode)) return current

    const reason = episode.lesson ?? plan.summary
    return this.#add(
      { operation: 'crystallize', subject, reason, evidence: task.completion_evidence, task_id },
      { rung: higher(current?.rung ?? 'working', 'episodic'), scope: current?.scope ?? 'private', episode },
    )
  }

  #effectOf(request: MemoryRequest, taskId: string | null): Effect {
    const { operation, subject } = request
    if (operation === 'rollback') return this.#effectOfRollback(request)

    const current = operation === 'archive' ? this.#requireCurrent(subject) : this.#findCurrent(subject)
    const superseded =
      operation === 'supersede' ? this.#requireSuperseded(request.supersedes ?? subject) : undefined
    const before = current ?? superseded
    const scope = request.scope ?? before?.scope ?? 'private'
    const episode = this.#findEpisode(taskId) ?? current?.episode ?? null
    const rung = higher(current?.rung ?? 'working', superseded?.rung ?? 'working')
    if (operation !== 'promote') return { rung, scope, episode, superseded }

    const target = request.to ?? (higher(rung, 'episodic') === 'episodic' ? 'semantic' : 'procedural')
    if (higher(rung, target) !== target || (rung === target && scope === before?.scope)) {
      throw new HelmError(
        'wrong_state',
        `"${subject}" is ${rung} already. A promotion needs a higher rung, or another --scope.`,
      )
    }
    return { rung: target, scope, episode }
  }

  /** The subject goes back to where it stood before its last operation. */
  #effectOfRollback({ subject, undoes }: MemoryRequest): Effect {
    const { profileId } = this.#requester
    const last = this.#findLast(subject)
    if (!last) throw new HelmError('not_found', `"${subject}" has no operation to roll back. ${this.#hint()}`)
    this.#assertOwn(last, 'roll back an operation')
    if (last.superseded_by) {
      const successor = this.#log.require(profileId, last.superseded_by).subject
      throw new HelmError('wrong_state', `"${successor}" has superseded "${subject}". Roll that back first.`)
    }
    if (undoes && this.#log.require(profileId, undoes).operation_id !== last.operation_id) {
      throw new HelmError(
        'wrong_state',
        `The last operation on "${subject}" is ${shortId(last.operation_id)}, and only that can be rolled back.`,
      )
    }
    const restored = last.prior_id ? this.#log.require(profileId, last.prior_id) : undefined
    return {
      rung: restored?.rung ?? 'working',
      scope: restored?.scope ?? 'private',
      episode: restored?.episode ?? null,
    }
  }

  #add(statement: Statement, { superseded, ...effect }: Effect, approver?: string): MemoryOperation {
    const { operation, subject, task_id } = statement
    const { profileId, item } = this.#requester
    const last = this.#findLast(subject)
    const ended = operation === 'rollback' ? last : this.#findCurrent(subject)
    const replaced = [ended, superseded].filter((record) => record !== undefined)
    const grounds = this.#findTask(task_id ?? effect.episode?.task_id)
    const added: NewOperation = {
      operation_id: randomUUID(),
      workspace: this.#workspace,
      ...statement,
      ...effect,
      task_name: (task_id && grounds?.task_name) || null,
      item,
      prior_id: last?.operation_id ?? null,
      supersedes_id: superseded?.operation_id ?? null,
      review_reasons: findReviewReasons({ operation, ...effect }, replaced, grounds),
      created_at: now(),
    }
    return this.#log.add(profileId, added, approver)
  }

  /** Or an agent could escape review with another's good task, and refuse what a person is to judge. */
  #assertOwn(record: Pick<TaskRecord, 'item'>, action: string): void {
    const { item } = this.#requester
    if (!item || record.item?.id === item.id) return
    throw new HelmError('forbidden', `A run's token can only ${action} of its own Item. Ask a person.`)
  }

  /** Takes a subject, or the id of its current record. */
  #requireSuperseded(reference: string): MemoryOperation {
    if (this.#findLast(reference) || !/^[\da-f-]{6,}$/.test(reference)) return this.#requireCurrent(reference)
    const { operation_id, subject } = this.#log.require(this.#requester.profileId, reference)
    const current = this.#requireCurrent(subject)
    if (current.operation_id === operation_id) return current
    throw new HelmError(
      'wrong_state',
      `${shortId(operation_id)} is not the current record of "${subject}" here; ${shortId(current.operation_id)} is.`,
    )
  }

  #requireCurrent(subject: string): MemoryOperation {
    const current = this.#findCurrent(subject)
    if (current) return current
    const last = this.#findLast(subject)
    if (!last) throw new HelmError('not_found', `There is no memory "${subject}". ${this.#hint()}`)
    const fate = last.superseded_by ? 'superseded' : 'archived'
    throw new HelmError('wrong_state', `"${subject}" has been ${fate} already. ${this.#hint()}`)
  }

  #findCurrent(subject: string): MemoryOperation | undefined {
    const last = this.#findLast(subject)
    return last?.operation === 'archive' || last?.superseded_by ? undefined : last
  }

  #findLast(subject: string): MemoryOperation | undefined {
    const { profileId } = this.#requester
    return this.#log.newest({ profileId, workspace: this.#workspace, subject, standing: true }, 1)[0]
  }

  #findEpisode(taskId: string | null): MemoryOperation['episode'] | undefined {
    if (!taskId) return undefined
    const { profileId } = this.#requester
    return this.#log.newest({ profileId, taskId, operation: 'crystallize', standing: true }, 1)[0]?.episode
  }

  #findTask(reference: string | undefined): TaskRecord | undefined {
    return reference ? this.#records.find(this.#requester.profileId, reference) : undefined
  }

  #hint(): string {
    return `\`helm memory history --current\` lists those of ${this.#workspace}.`
  }
}

function higher(first: Rung, second: Rung): Rung {
  return RUNGS.indexOf(first) > RUNGS.indexOf(second) ? first : second
}
