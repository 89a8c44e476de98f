import { noVerification } from '../protocol/attempts.ts'
import { HelmError } from '../protocol/errors.ts'
import { listChoices } from '../protocol/text.ts'
import { CANCELLED_BY_USER, STATUS_NAMES, STATUSES, type Status } from '../protocol/values.ts'
import { allWorkspaces, type Item, type ItemChanges, labelOf, NO_PULL_REQUEST } from './item.ts'

interface Transition {
  from: readonly Status[]
  /** Null when the command names the status. */
  to: Status | null
  event: string
  /** Completes "so it can't be …". */
  verb: string
  sets?: ItemChanges
}

const AT_REST = STATUSES.filter((status) => status !== 'running')
const ENDED: Status[] = ['review', 'done', 'failed', 'cancelled']

const NO_ERROR: ItemChanges = { errorMessage: null, errorPhase: null }
const NO_RESULT: ItemChanges = {
  ...NO_ERROR,
  resultSummary: null,
  runOutcome: null,
  verification: noVerification(),
  delivery: null,
  deliveryId: null,
}
const TO_AGENT: ItemChanges = { workMode: 'agent', claimedBy: null }
const ON_LEAVING: ItemChanges = {
  nextRun: null,
  mending: null,
  phase: null,
  waitingUntil: null,
  cleanupFrom: null,
  blockedReason: null,
  question: null,
}

/** Every way in which a status can change. The store writes each change with its event, in one transaction. */
const LIFECYCLE = {
  // What a person asks for.
  approve: {
    from: ['inbox'],
    to: 'ready',
    event: 'item_approved',
    verb: 'approved',
    sets: { workMode: null },
  },
  reject: { from: ['inbox'], to: 'cancelled', event: 'item_rejected', verb: 'rejected' },
  enqueue: {
    from: ['inbox', 'ready', 'active'],
    to: 'ready',
    event: 'item_enqueued',
    verb: 'queued',
    sets: TO_AGENT,
  },
  start: {
    from: ['inbox', 'ready', 'active'],
    to: 'running',
    event: 'item_started',
    verb: 'started',
    sets: { ...NO_RESULT, ...TO_AGENT },
  },
  plan: { from: ['inbox', 'ready', 'active'], to: 'active', event: 'plan_prepared', verb: 'planned' },
  cancel: {
    from: ['inbox', 'ready'],
    to: 'cancelled',
    event: 'item_cancelled',
    verb: 'cancelled',
    sets: { errorMessage: CANCELLED_BY_USER, errorPhase: null },
  },
  retry: {
    from: ENDED,
    to: 'ready',
    event: 'item_retried',
    verb: 'retried',
    sets: { ...NO_RESULT, ...TO_AGENT, ...NO_PULL_REQUEST, attemptId: null },
  },
  followUp: { from: ENDED, to: 'ready', event: 'item_followed_up', verb: 'followed up', sets: TO_AGENT },
  reopen: { from: ['failed'], to: 'review', event: 'item_reopened', verb: 'reopened', sets: NO_ERROR },
  setStatus: { from: AT_REST, to: null, event: 'item_status_set', verb: 'moved by hand' },
  merge: { from: AT_REST, to: 'done', event: 'item_merged', verb: 'merged' },
  passOver: { from: AT_REST, to: 'cancelled', event: 'sibling_passed_over', verb: 'archived' },
  rollBack: {
    from: [...ENDED, 'active'],
    to: 'review',
    event: 'item_rolled_back',
    verb: 'rolled back',
    sets: NO_ERROR,
  },

  // Updates from the base.
  updateBase: {
    from: ['review'],
    to: 'ready',
    event: 'base_update_queued',
    verb: 'updated from its base',
    sets: TO_AGENT,
  },
  dropUpdate: { from: ['ready', 'running'], to: 'review', event: 'base_update_dropped', verb: 'withdrawn' },

  // Repairs of a pull request.
  mend: { from: ['review'], to: 'ready', event: 'pr_repair_queued', verb: 'repaired', sets: TO_AGENT },
  withdraw: {
    from: ['ready', 'running'],
    to: 'review',
    event: 'pr_repair_dropped',
    verb: 'withdrawn',
    sets: NO_ERROR,
  },

  // An agent's question.
  park: { from: ['running'], to: 'active', event: 'item_parked', verb: 'parked', sets: TO_AGENT },
  answer: {
    from: ['active', 'running'],
    to: 'ready',
    event: 'item_enqueued',
    verb: 'answered',
    sets: TO_AGENT,
  },

  // How a run ends.
  completeLoop: { from: ['running'], to: 'review', event: 'loop_completed', verb: 'completed' },
  complete: { from: ['running'], to: 'review', event: 'solve_completed', verb: 'completed' },
  reconcile: { from: ['running'], to: 'review', event: 'item_reconciled', verb: 'reconciled' },
  fail: { from: ['running'], to: 'failed', event: 'item_failed', verb: 'failed' },
  stop: { from: ['running'], to: 'cancelled', event: 'item_cancelled', verb: 'stopped' },
  defer: { from: ['running'], to: 'ready', event: 'item_deferred', verb: 'deferred' },
} as const satisfies Record<string, Transition>

export type TransitionName = keyof typeof LIFECYCLE

const NEXT_STEPS: Record<Status, string> = {
  inbox: 'Approve, start, plan or reject it.',
  ready: 'Start it, or wait for its turn.',
  active: 'Hand it to the agent with `enqueue`, or move it with `status`.',
  running: 'Wait for the run to end, or cancel it.',
  review: 'Use `follow-up` or `retry` to run it again, or move it with `status`.',
  done: 'Use `follow-up` or `retry` to run it again.',
  failed: 'Use `retry` to run it again, or `reopen` to review what it left.',
  cancelled: 'Use `retry` to run it again.',
}

export function wrongState(item: Item, verb: string, needed: readonly Status[]): HelmError {
  const needs =
    needed.length > 0 && needed.length < 5
      ? `: that takes ${listChoices(needed.map((status) => STATUS_NAMES[status]))}`
      : ''
  const message = `${labelOf(item)} is in ${STATUS_NAMES[item.status]}, so it can't be ${verb}${needs}.`
  return new HelmError('wrong_state', `${message} ${NEXT_STEPS[item.status]}`, { status: item.status })
}

export function assertCan(item: Item, name: TransitionName): void {
  const { from, verb }: Transition = LIFECYCLE[name]
  if (name === 'start' && item.status === 'active' && !item.plannedAt) {
    throw wrongState(item, verb, ['inbox', 'ready'])
  }
  if (!from.includes(item.status)) throw wrongState(item, verb, from)
}

/** The Item after a transition, and the type of the event that records it. */
export function applyTransition(
  item: Item,
  name: TransitionName,
  time: string,
  chosen?: Status,
): { item: Item; event: string } {
  assertCan(item, name)
  const { to, event, sets }: Transition = LIFECYCLE[name]
  const status = to ?? chosen
  if (!status || (to === null && status === 'running')) {
    throw new HelmError('wrong_state', "An Item can't be moved to Running by hand. Start it instead.")
  }
  const entry = onEntering(status, item, time)
  // A pull request that has not gone out yet is no longer wanted once the work leaves Review for elsewhere.
  const dropsDelivery = item.delivery?.state === 'pending' && status !== 'review' && status !== 'done'
  const delivery = dropsDelivery ? { delivery: null, deliveryId: null } : {}
  return { item: { ...item, ...ON_LEAVING, ...delivery, ...entry, ...sets, status }, event }
}

function onEntering(status: Status, item: Item, time: string): ItemChanges {
  switch (status) {
    case 'inbox':
      return { ...NO_ERROR, workMode: null, claimedBy: null, queuedAt: null, completedAt: null }
    case 'ready':
      return { ...NO_ERROR, workMode: null, claimedBy: null, queuedAt: time, completedAt: null }
    case 'active':
      return { ...NO_ERROR, workMode: 'manual', startedAt: time, completedAt: null }
    case 'running':
      return { startedAt: time, completedAt: null }
    case 'done':
    case 'cancelled':
      return {
        completedAt: time,
        cleanupFrom: allWorkspaces(item).length > 0 ? time : null,
      }
    default:
      return { completedAt: time }
  }
}
