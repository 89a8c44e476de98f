import { statSync } from 'node:fs'
import { join } from 'node:path'
import { fromNow, HOUR } from '../../../platform/clock.ts'
import { ifExists, isInside } from '../../../platform/files.ts'
import { HelmError } from '../../../protocol/errors.ts'
import type { EditDecision, EditPolicy, EditViolation, PatchAdvice } from '../../../protocol/ledger/edits.ts'
import type { EditCheckRequest } from '../../../protocol/ledger/file-requests.ts'
import { listChoices, plural, shellLine } from '../../../protocol/text.ts'
import type { Checkpoints } from '../../checkpoints/checkpoints.ts'
import { readEditPolicy, targetKindsOf } from './policy.ts'
import { type EditRecord, type EditRecords, NO_RECORD, type RecordKey } from './records.ts'

const CHECKPOINT_AGE = 24 * HOUR
const CHECKPOINTS_SEARCHED = 50
/** The reasons for a rewrite that Helm can see for itself. Any other is the agent's word. */
const OBSERVED_REASONS = ['new_file', 'small_file']

/** A file, as one agent session works on it. */
export interface Target extends RecordKey {
  workspace: string
  /** Relative to the workspace. */
  path: string
}

type Intent = Pick<EditCheckRequest, 'operation' | 'reason' | 'target_kind'>

interface FileState {
  stamp: string
  size: number
}

/** The edit policy. It only answers: the agent, or its hook, holds back the edit. */
export class Edits {
  readonly #records: EditRecords
  readonly #checkpoints: Pick<Checkpoints, 'list'>

  constructor(records: EditRecords, checkpoints: Pick<Checkpoints, 'list'>) {
    this.#records = records
    this.#checkpoints = checkpoints
  }

  read(target: Target): void {
    const state = stateOf(target)
    if (!state) throw new HelmError('not_found', `${target.file} does not exist. A new file needs no read.`)
    this.#records.update(target, { stamp: state.stamp })
  }

  /** The session knows what it wrote, so its own edit does not make its read stale. */
  applied(target: Target): void {
    this.#records.update(target, { ...NO_RECORD, stamp: stateOf(target)?.stamp ?? null })
  }

  /** From the limit on, the read is forgotten, so that the next edit has to follow a new one. */
  failed(target: Target): PatchAdvice {
    const policy = readEditPolicy(target.workspace)
    const failures = this.#records.get(target).failures + 1
    const at_limit = failures >= policy.max_patch_failures_per_file
    this.#records.update(target, at_limit ? { failures, stamp: null } : { failures })
    const { path } = target
    const advice = at_limit ? policy.on_repeated_patch_failure : 'retry'
    const message = at_limit
      ? repeatedFailure(policy, path, failures)
      : `${plural(failures, 'patch attempt')} on ${path} failed. Try again.`
    return { path, failures, at_limit, advice, message }
  }

  check(target: Target, intent: Intent): EditDecision {
    const policy = readEditPolicy(target.workspace)
    const record = this.#records.get(target)
    const state = stateOf(target)
    const unread = state ? readViolations(policy, target, record, state) : []
    const isAdvisory = policy.read_before_write.mode === 'advisory'
    const violations = isAdvisory ? [] : unread

    let reason: string | null = null
    if (intent.operation === 'rewrite' && policy.default === 'patch_first') {
      const claimed = intent.reason ?? record.rewriteReason
      reason = findRewriteReason(policy, state, claimed)
      if (!reason) violations.push(rewriteRefusal(policy, target, state, claimed))
      // The hook can't give a reason, so it goes by the one that the agent gave here.
      else if (reason === intent.reason) this.#records.update(target, { rewriteReason: reason })
    }

    const kinds = [intent.target_kind, ...targetKindsOf(policy, target.path)]
    const guarded = policy.requires_checkpoint_for.find((kind) => kinds.includes(kind))
    const exists = state !== null
    if (guarded && !this.#hasCheckpoint(target, exists))
      violations.push(checkpointRefusal(target, guarded, exists))

    return {
      path: target.path,
      allowed: violations.length === 0,
      violations,
      warnings: isAdvisory ? unread : [],
      rewrite_reason: reason,
    }
  }

  #hasCheckpoint({ profileId, workspace, path, file }: Target, exists: boolean): boolean {
    const oldest = fromNow(-CHECKPOINT_AGE)
    const holdsFile = (place: string): boolean => isInside(file, join(workspace, place))
    return this.#checkpoints
      .list(profileId, workspace, CHECKPOINTS_SEARCHED)
      .some(({ created_at, paths, left_out }) => {
        const isLeftOut = exists && !paths.includes(path) && left_out.some((entry) => holdsFile(entry.path))
        return created_at >= oldest && !isLeftOut && (paths.length === 0 || paths.some(holdsFile))
      })
  }
}

/** Null for a file that does not exist. */
function stateOf({ file }: Target): FileState | null {
  const stats = ifExists(() => statSync(file, { bigint: true }))
  if (stats?.isDirectory()) throw new HelmError('invalid_input', `${file} is a folder. Name a file in it.`)
  return stats && { stamp: `${stats.mtimeNs} ${stats.size}`, size: Number(stats.size) }
}

function readViolations(
  policy: EditPolicy,
  { path }: Target,
  record: EditRecord,
  state: FileState,
): EditViolation[] {
  const { mode, stale_read_requires_reload } = policy.read_before_write
  if (mode === 'off' || record.stamp === state.stamp) return []
  if (record.stamp !== null) {
    const message = `${path} has changed since you read it. Read it again, then edit it.`
    return stale_read_requires_reload ? [{ rule: 'stale_read', message }] : []
  }
  return record.failures >= policy.max_patch_failures_per_file
    ? [{ rule: 'repeated_patch_failure', message: repeatedFailure(policy, path, record.failures) }]
    : [{ rule: 'unread', message: `${path} has not been read in this session. Read it, then edit it.` }]
}

function repeatedFailure(policy: EditPolicy, path: string, failures: number): string {
  const advice = policy.on_repeated_patch_failure
  const step =
    advice === 'reload_context_then_decompose'
      ? 'split the change into smaller patches'
      : `follow the workspace's advice: ${advice}`
  return `${plural(failures, 'patch attempt')} on ${path} failed. Read the file again, then ${step}.`
}

function findRewriteReason(
  policy: EditPolicy,
  state: FileState | null,
  claimed: string | null,
): string | null {
  const reasons = [
    !state && 'new_file',
    state && state.size <= policy.small_file_bytes && 'small_file',
    claimed && !OBSERVED_REASONS.includes(claimed) && claimed,
  ]
  return policy.whole_file_rewrite_allowed_for.find((allowed) => reasons.includes(allowed)) ?? null
}

function rewriteRefusal(
  policy: EditPolicy,
  target: Target,
  state: FileState | null,
  claimed: string | null,
): EditViolation {
  const claimable = policy.whole_file_rewrite_allowed_for.filter(
    (reason) => !OBSERVED_REASONS.includes(reason),
  )
  const command = `helm harness edit check ${shellLine([target.file, '--session', target.sessionId])} --rewrite`
  const sentences = [
    state
      ? `${target.path} has ${state.size} bytes, and may not be rewritten whole. Patch the parts that change.`
      : `${target.path} is new, and the policy does not list new_file.`,
    claimed && `The reason "${claimed}" does not hold here.`,
    claimable.length > 0 &&
      `Only if ${listChoices(claimable)} truly applies, say so with \`${command} --reason <reason>\`, then write it.`,
  ]
  return { rule: 'rewrite_refused', message: sentences.filter(Boolean).join(' ') }
}

function checkpointRefusal({ workspace, path, file }: Target, kind: string, exists: boolean): EditViolation {
  // Named, it is saved even if git ignores it.
  const include = exists ? ['--include', '.', file] : []
  const command = `helm checkpoint create ${shellLine(['--path', workspace, '--label', 'before-edit', ...include])}`
  return {
    rule: 'checkpoint_required',
    message: `${path} is of the kind ${kind}, and no checkpoint of the last 24 hours covers it. Run \`${command}\` first.`,
  }
}
