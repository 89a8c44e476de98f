import { DAY, fromNow } from '../../platform/clock.ts'
import type { ReviewFlag } from '../../protocol/ledger/capture.ts'
import {
  awaitsReview,
  MEMORY_SCOPES,
  type MemoryOperation,
  type ReviewReason,
} from '../../protocol/ledger/memory.ts'
import type { TaskRecord } from '../../protocol/ledger/tasks.ts'
import type { NewOperation } from './log.ts'

const FRESH_FOR = 30 * DAY

type Change = Pick<NewOperation, 'operation' | 'rung' | 'scope' | 'episode'>

/** Why a person should look at a change. `replaced` are the records that it ends, and `task` is what it rests on. */
export function findReviewReasons(
  { operation, rung, scope, episode }: Change,
  replaced: MemoryOperation[],
  task: TaskRecord | undefined,
): ReviewReason[] {
  // To roll back what nobody has approved is how it is refused.
  if (operation === 'rollback' && replaced.every(awaitsReview)) return []

  const plan = task?.memory_capture
  const isFlagged = (flag: ReviewFlag['type']): boolean =>
    plan?.review_flags.some(({ type }) => type === flag) ?? false
  const confirmedAt = plan?.claim_state.last_confirmed_at
  const earlierScope = replaced[0]?.scope ?? 'private'
  const isPromotion = operation === 'promote'
  const isRewrite = (operation === 'write' || operation === 'supersede') && replaced.length > 0
  const leavesFactOrRule = operation !== 'archive' && (rung === 'semantic' || rung === 'procedural')

  const applies: Record<ReviewReason, boolean> = {
    lasting_rule: rung === 'procedural' || replaced.some((record) => record.rung === 'procedural'),
    wider_scope: MEMORY_SCOPES.indexOf(scope) > MEMORY_SCOPES.indexOf(earlierScope),
    contradiction: (isPromotion || isRewrite) && isFlagged('contradiction_review'),
    not_crystallized: isPromotion && episode === null,
    low_confidence: isPromotion && isFlagged('low_confidence_review'),
    unexpected_writes: isPromotion && isFlagged('unexpected_writes_review'),
    superseded_task: leavesFactOrRule && Boolean(plan?.supersession.superseded_by),
    old_task: isPromotion && typeof confirmedAt === 'string' && confirmedAt < fromNow(-FRESH_FOR),
  }
  return (Object.keys(applies) as ReviewReason[]).filter((reason) => applies[reason])
}
