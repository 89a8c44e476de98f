import { type Attempts, type StoredAttempt, sinceFreshStart } from '../evidence/attempts.ts'
import type { Checkpoints } from '../evidence/checkpoints/checkpoints.ts'
import { type Item, type ItemChanges, labelOf } from '../items/item.ts'
import { assertCan } from '../items/lifecycle.ts'
import type { ItemLocks } from '../items/locks.ts'
import { verificationAt } from '../items/stale.ts'
import type { ItemStore } from '../items/store.ts'
import { now } from '../platform/clock.ts'
import { noVerification } from '../protocol/attempts.ts'
import { HelmError } from '../protocol/errors.ts'
import type { Delivery } from '../protocol/items.ts'
import type { RollbackReply } from '../protocol/rollback.ts'
import { keepCommit } from '../workspaces/git.ts'
import { moveHead } from '../workspaces/take-back.ts'
import { isOnDisk, type Workspace } from '../workspaces/workspace.ts'
import type { Cleanup } from './cleanup.ts'
import { runOutcomeOf, summaryOfWork } from './conclusion.ts'
import { findRemains, planRollback } from './rollback-plan.ts'

export interface RollbackDependencies {
  attempts: Attempts
  checkpoints: Checkpoints
  cleanup: Cleanup
  locks: ItemLocks
}

interface Choice {
  workspace: Workspace
  attempt: StoredAttempt
  checkpoint: { id: string; commit: string }
  kept: StoredAttempt[]
  undone: StoredAttempt[]
}

/** Puts an Item's files and branch back to before an Attempt, by default its latest. Nothing is pushed. */
export async function rollBack(
  requested: Item,
  number: number | undefined,
  store: ItemStore,
  dependencies: RollbackDependencies,
): Promise<RollbackReply['rollback']> {
  const { attempts, checkpoints, cleanup, locks } = dependencies
  const found = choose(requested, number, dependencies)
  if (found.workspace.mode === 'worktree' && !isOnDisk(found.workspace)) await cleanup.restore(requested)

  return locks.hold(requested, 'rolled back', async () => {
    const item = store.require(requested.id)
    const { workspace, attempt, checkpoint, kept, undone } = choose(
      item,
      found.attempt.spec.number,
      dependencies,
    )
    const { path } = workspace
    const rolledBack = attempts.of(item).filter(({ state }) => state.rolledBackAt)
    const aim = {
      item,
      workspace,
      attempt,
      target: checkpoint.commit,
      isLatest: undone.length === 1,
      rolledBack,
    }
    const plan = await planRollback(aim)
    const { checkpoint: restored, replaced } = await checkpoints.restore(item.profileId, checkpoint.id, {
      exact: true,
      into: path,
      leave: plan.leave,
      async finish({ checkpoint_id }) {
        const keptAs = `rollbacks/${item.id}/${checkpoint_id}`
        if (plan.to !== plan.from) await keepCommit(path, `${keptAs}/after`, plan.to)
        await moveHead(path, { ...plan, keptAs: `${keptAs}/before` })
      },
    })

    const summary = `to before Attempt ${attempt.spec.number}`
    const headCommit = workspace.headCommit === null && plan.to === plan.from ? null : plan.to
    const rollback = { attempt: attempt.spec.number, commit: plan.to, replaced: replaced.checkpoint_id }
    store.transaction(() => {
      for (const { id } of undone) attempts.ledgerOf(item.profileId).append(id, { rolledBackAt: now() })
      const changes: ItemChanges = {
        ...resultOf(kept, plan.to),
        workspace: { ...workspace, branch: plan.branch, headCommit },
        delivery: deliveryAfter(store.require(item.id), plan.to, summary),
        deliveryId: null,
      }
      const payload = { summary, ...rollback }
      // A run that was asked for meanwhile keeps its place, and begins from here.
      if (store.require(item.id).status === item.status)
        store.transition(item.id, 'rollBack', { changes, payload })
      else store.update(item.id, changes, { type: 'item_rolled_back', payload })
    })
    return { ...rollback, remains: await findRemains(path, plan, [restored, replaced]) }
  })
}

function choose(
  item: Item,
  number: number | undefined,
  { attempts, checkpoints }: RollbackDependencies,
): Choice {
  const label = labelOf(item)
  const refuse = (reason: string): HelmError => new HelmError('wrong_state', reason)
  assertCan(item, 'rollBack')
  if (item.delivery?.state === 'pending') {
    throw new HelmError('busy', `${label} is on its way to a pull request. Wait for that to end.`)
  }
  if (item.deployState?.merged)
    throw refuse(`${label} has been merged. Revert that on ${item.baseRef} instead.`)

  const all = attempts.of(item)
  const standing = sinceFreshStart(all)
  const attempt = number === undefined ? standing.findLast(({ state }) => state.checkpoint) : all[number - 1]
  if (!attempt || !item.workspace) {
    const which = number === undefined ? 'Attempt to roll back' : `Attempt ${number} to roll back`
    throw new HelmError('not_found', `${label} has no ${which}. \`helm item attempts ${label}\` lists them.`)
  }
  const name = `Attempt ${attempt.spec.number} of ${label}`
  const position = standing.indexOf(attempt)
  if (attempt.state.rolledBackAt) throw refuse(`${name} is rolled back already.`)
  if (position === -1) throw refuse(`${name} ran in an earlier workspace, and this one holds nothing of it.`)
  const { id, commit, during } = attempt.state.checkpoint ?? {}
  if (!commit) throw refuse(`${name} ended before it could change anything. Choose another.`)
  // The files would come back half merged, as changes that the next run commits.
  if (during)
    throw refuse(
      `${name} began in the middle of a ${during}, which no checkpoint holds. Choose an earlier one.`,
    )
  if (!id || !checkpoints.has(item.profileId, id)) {
    throw refuse(`${name} has no checkpoint. It began at ${commit}; \`git revert\` undoes the commits since.`)
  }
  const [kept, undone] = [standing.slice(0, position), standing.slice(position)]
  return { workspace: item.workspace, attempt, checkpoint: { id, commit }, kept, undone }
}

/** The Item shows the Attempts that remain, whose checks were of another commit than `tip`, as a rule. */
function resultOf(kept: StoredAttempt[], tip: string): ItemChanges {
  const last = kept.findLast(({ state }) => state.agent)
  const verification =
    kept.findLast(({ state }) => state.verification)?.state.verification ?? noVerification()
  return {
    attemptId: last?.id ?? null,
    resultSummary: summaryOfWork(kept.filter(({ state }) => state.agent)),
    runOutcome: last?.state.ending ? runOutcomeOf(last, last.state.ending.outcome) : null,
    verification: verificationAt(verification, tip),
    loopProgress: null,
  }
}

function deliveryAfter({ pullRequest, pushedCommit }: Item, tip: string, summary: string): Delivery {
  const hasOpenPull = pullRequest?.state === 'open'
  if (hasOpenPull && pushedCommit === tip) return { state: 'opened', reason: null }
  const lag = hasOpenPull ? ' The pull request does not have the rollback yet.' : ''
  return { state: 'held', reason: `It was rolled back ${summary}.${lag}` }
}
