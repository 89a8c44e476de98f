import { resolve } from 'node:path'
import { isOccupied } from '../../platform/files.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { Evidence, Harness, TaskRecord, Validation } from '../../protocol/ledger/tasks.ts'

const MAX_EVIDENCE = 200
const MAX_VALIDATIONS = 20

type Proofs = Pick<TaskRecord, 'meta' | 'completion_evidence'>

export function withHarness({ meta }: Pick<TaskRecord, 'meta'>, changes: Partial<Harness>): Proofs {
  const harness = { ...meta.harness, ...changes }
  return { meta: { ...meta, harness }, completion_evidence: [...new Set(harness.evidence.map(labelOf))] }
}

/** Evidence that is given again takes the place of the old, which may be stale. A report never replaces what Helm ran. */
export function withEvidence(task: Pick<TaskRecord, 'meta'>, added: Evidence[]): Proofs {
  const entries = [...task.meta.harness.evidence, ...added]
  const latest = new Map(entries.map((entry) => [`${entry.source} ${labelOf(entry)}`, entry]))
  if (latest.size > MAX_EVIDENCE) {
    throw new HelmError('too_large', `A task holds at most ${MAX_EVIDENCE} pieces of evidence.`)
  }
  return withHarness(task, { evidence: [...latest.values()] })
}

/**
 * A failure stands until its files are checked again or are gone: a pass on other files can't hide it. What Helm
 * found itself, no report takes back.
 */
export function addValidation(task: TaskRecord, added: Validation): Validation[] {
  const absolute = (path: string): string => resolve(task.workspace, path)
  const checked = new Set(added.result.checked_paths.map(absolute))
  const isSettled = (path: string, { source }: Validation): boolean =>
    !isOccupied(path) || (checked.has(path) && (source === 'reported' || added.source === 'helm'))
  const standing = task.meta.harness.validations.filter(
    (earlier) =>
      !earlier.result.ok && !earlier.result.checked_paths.every((path) => isSettled(absolute(path), earlier)),
  )
  if (standing.length >= MAX_VALIDATIONS) {
    throw new HelmError(
      'too_large',
      `This task has ${MAX_VALIDATIONS} failed validations. Check all of their files again, in one go.`,
    )
  }
  return [...standing, added]
}

/** One that failed, else the latest. */
export function decidingValidation({ meta }: TaskRecord): Validation | undefined {
  const { validations } = meta.harness
  return validations.findLast(({ result }) => !result.ok) ?? validations.at(-1)
}

function labelOf({ kind, value }: Evidence): string {
  return `${kind}:${value}`
}
