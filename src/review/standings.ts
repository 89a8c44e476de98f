import { rangeOf } from '../delivery/item-diff.ts'
import type { Attempts, StoredAttempt } from '../evidence/attempts.ts'
import { type Item, isFinished, isKept } from '../items/item.ts'
import { toRow } from '../items/row.ts'
import { noteMovedBranches } from '../items/stale.ts'
import type { ItemStore } from '../items/store.ts'
import { sum } from '../protocol/numbers.ts'
import type { Standing } from '../protocol/review.ts'
import { listChanges } from '../workspaces/diff.ts'
import { compareEvidence, type Evidence, explainDifference } from './ranking.ts'

interface Candidate {
  standing: Standing
  /** Null while there is no work to judge. */
  evidence: Evidence | null
}

/** In the order in which they were made, the Item itself included. */
export function siblingsOf(item: Item, store: ItemStore): Item[] {
  return (item.group?.siblingIds ?? [item.id]).flatMap((id) => store.find(id) ?? [])
}

/** Best first, then those with nothing to judge. */
export async function rankSiblings(item: Item, store: ItemStore, attempts: Attempts): Promise<Standing[]> {
  const siblings = await noteMovedBranches(siblingsOf(item, store), store)
  const candidates = await Promise.all(siblings.map((sibling) => examine(sibling, attempts.of(sibling))))
  const judged = candidates
    .flatMap(({ standing, evidence }) => (evidence ? [{ standing, evidence }] : []))
    .sort((first, second) => compareEvidence(first.evidence, second.evidence))
  const ranked = judged.map(({ standing, evidence }, index) => {
    const neighbour = judged[index === 0 ? 1 : index - 1]
    const reason =
      neighbour && explainDifference(evidence, neighbour.evidence, neighbour.standing.item.number)
    return { ...standing, rank: index + 1, reason: reason ?? null }
  })
  return [...ranked, ...candidates.flatMap(({ standing, evidence }) => (evidence ? [] : [standing]))]
}

async function examine(item: Item, attempts: StoredAttempt[]): Promise<Candidate> {
  const range = await rangeOf(item)
  const diff = range && item.workspace && (await measure(item.workspace.repoPath, range.base, range.head))
  const durationMs = attempts.length > 0 ? sum(attempts.map(durationOf)) : null
  const selection = attempts.at(-1)?.spec.job.selection ?? null
  const standing = {
    item: toRow(item),
    rank: null,
    reason: null,
    selection,
    diff,
    durationMs,
    isKept: isKept(item),
  }
  if (!diff?.files || item.status === 'running' || item.status === 'ready') {
    return { standing, evidence: null }
  }

  const { state, commit, flags } = item.verification.stale ?? item.verification
  const evidence = {
    // A pass says nothing of commits that came after it.
    checks: state === 'passed' && commit !== range?.head ? 'none' : state,
    isFinished: isFinished(item.runOutcome),
    flags: flags.length,
    changedLines: diff.additions + diff.deletions,
    costUsd: item.costUsd,
    durationMs,
  }
  return { standing, evidence }
}

async function measure(repoPath: string, base: string, head: string): Promise<Standing['diff']> {
  const files = await listChanges(repoPath, base, head)
  return {
    files: files.length,
    additions: sum(files.map(({ additions }) => additions)),
    deletions: sum(files.map(({ deletions }) => deletions)),
  }
}

function durationOf({ createdAt, state }: StoredAttempt): number {
  return (state.finishedAt ? Date.parse(state.finishedAt) : Date.now()) - Date.parse(createdAt)
}
