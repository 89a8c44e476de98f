import type { Supersession } from '../../protocol/ledger/capture.ts'
import type { TaskRecord } from '../../protocol/ledger/tasks.ts'
import { singleSpaced } from '../../protocol/text.ts'

export const TASKS_COMPARED = 80
const MAX_SUPERSEDED = 3
const MATCHING_SCORE = 4

/** Its command exited well or was handed off, whether or not that is proven yet. */
export function wentThrough({ status }: TaskRecord): boolean {
  return status === 'completed' || status === 'handoff_required' || status === 'needs_verification'
}

export function hasFailed({ status }: TaskRecord): boolean {
  return status === 'failed' || status === 'timeout'
}

/** Which of the `earlier` tasks, newest first, this one takes the place of. */
export function findSupersession(
  task: TaskRecord,
  touchedPaths: string[],
  earlier: TaskRecord[],
): Supersession {
  const none = { supersedes_task_ids: [], superseded_by: null, replacement_reason: null }
  if (!wentThrough(task)) return { state: 'not_applicable', ...none }

  const paths = new Set(touchedPaths)
  const matches = earlier
    .filter((other) => score(task, paths, other) >= MATCHING_SCORE)
    .slice(0, MAX_SUPERSEDED)
  if (matches.length === 0) return { state: 'none', ...none }
  const isRetry = matches.some(hasFailed)
  return {
    state: isRetry ? 'retries_or_replaces_prior_work' : 'refreshes_prior_state',
    supersedes_task_ids: matches.map(({ task_id }) => task_id),
    superseded_by: null,
    replacement_reason: isRetry ? 'It does again what had failed.' : 'It is a later run of the same work.',
  }
}

function score(task: TaskRecord, paths: Set<string>, other: TaskRecord): number {
  // Siblings share a title, and stand side by side.
  if (task.item && other.item && task.item.id !== other.item.id) return 0
  const same = (field: 'skill' | 'runtime_target'): boolean =>
    task[field] !== null && task[field] === other[field]
  let points = 0
  if (normalise(task.task_name) === normalise(other.task_name)) points += 4
  if (same('skill')) points += 2
  if (other.memory_capture?.touched_paths.some((path) => paths.has(path))) points += 2
  if (same('runtime_target')) points += 1
  return points
}

function normalise(name: string): string {
  return singleSpaced(name.toLowerCase())
}
