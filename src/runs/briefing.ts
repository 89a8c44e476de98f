import type { Attempts, StoredAttempt } from '../evidence/attempts.ts'
import { CANCELLED, type Ending, type Job } from '../execution/job.ts'
import type { Item } from '../items/item.ts'
import type { Knowledge } from '../knowledge/knowledge.ts'
import { KnowledgeFailure } from '../knowledge/provider.ts'
import type { KnowledgeBinding } from '../protocol/daemon.ts'
import type { KnowledgeSnapshot } from '../protocol/knowledge.ts'
import { PHASE_LABELS } from '../protocol/labels.ts'
import type { AttemptJournal } from './journal.ts'

const NEW_RUNS: Job['kind'][] = ['solve', 'retry', 'loop']

interface Briefing {
  item: Item
  journal: AttemptJournal
  signal: AbortSignal
  attempts: Attempts
  knowledge: Knowledge
}

/** Freezes a brief with an Attempt that is due one, before anything else of it. Gives its ending if that fails. */
export async function freezeBrief(briefing: Briefing): Promise<Ending | null> {
  const { item, journal, signal, knowledge } = briefing
  const { snapshotId, phase = 'knowledge' } = journal.progress
  if (snapshotId || phase !== 'knowledge') return null
  // A loop's next iteration has passed no queue, which would have held it back.
  const refusal = knowledge.recovery.findRefusal(item)
  if (refusal) return { outcome: 'knowledge_failed', error: refusal.message }
  try {
    const snapshot = await chooseBrief(briefing)
    if (snapshot) journal.record({ snapshotId: snapshot.id })
    return null
  } catch (error) {
    if (!(error instanceof KnowledgeFailure)) throw error
    if (signal.aborted) return CANCELLED
    const { message, isRetryable } = error
    return { outcome: 'knowledge_failed', error: `There is no knowledge brief. ${message}`, isRetryable }
  }
}

/** A new run gets a new brief. What carries a run on keeps the brief that its agent has read. */
async function chooseBrief(briefing: Briefing): Promise<KnowledgeSnapshot | undefined> {
  const { item, journal, signal, attempts, knowledge } = briefing
  const { briefs } = knowledge
  const { job, number } = journal.attempt.spec
  const binding = briefs.bindingOf(item)
  if (!binding && !knowledge.store.hasSnapshot(item.id)) return undefined

  const previous = attempts.of(item)[number - 2]
  const kept = previous && briefs.frozenWith(previous)
  if (followsWithinRun(job, previous)) return kept
  if (!binding) return undefined
  if (kept && !NEW_RUNS.includes(job.kind) && isFrom(kept, binding)) return kept
  // A merge may need no agent at all.
  if (job.kind === 'update_base') return undefined

  journal.record({ phase: 'knowledge' })
  journal.emit([['phase:knowledge', { type: 'phase', phase: 'knowledge', text: PHASE_LABELS.knowledge }]])
  return briefs.fetch({ item, binding, purpose: 'solve', task: job.task, signal })
}

function followsWithinRun({ kind }: Job, previous: StoredAttempt | undefined): boolean {
  return kind === 'repair' || previous?.state.ending?.next !== undefined
}

function isFrom({ providerId, providerProjectId }: KnowledgeSnapshot, binding: KnowledgeBinding): boolean {
  return providerId === binding.providerId && providerProjectId === binding.providerProjectId
}
