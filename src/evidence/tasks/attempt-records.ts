import type { Database } from '../../platform/database.ts'
import { realPath } from '../../platform/files.ts'
import { inSlices } from '../../platform/slices.ts'
import { type AttemptOutcome, noVerification, type Verification } from '../../protocol/attempts.ts'
import { type Evidence, isOpen, type Observation, type TaskRecord } from '../../protocol/ledger/tasks.ts'
import { firstLine, truncate } from '../../protocol/text.ts'
import type { Attempts, StoredAttempt } from '../attempts.ts'
import type { Finalizer } from '../capture/finalizer.ts'
import type { Timeline } from '../timeline.ts'
import { newTask } from './new-task.ts'
import { withEvidence } from './proofs.ts'
import type { TaskQueries } from './queries.ts'
import type { TaskRecords } from './records.ts'

const MAX_MISSING = 20
const CATCH_UP_BATCH = 20

const OBSERVATIONS: Record<AttemptOutcome, Observation> = {
  succeeded: 'success',
  checks_failed: 'validation_failure',
  no_changes: 'validation_failure',
  agent_failed: 'error',
  timed_out: 'timeout',
  budget_exceeded: 'abort',
  usage_limit: 'denial',
  login_required: 'denial',
  interrupted: 'missing',
  asked: 'handoff_required',
  unfinished: 'validation_failure',
  cancelled: 'abort',
  solver_unavailable: 'error',
  knowledge_failed: 'error',
  workspace_failed: 'error',
  sandbox_failed: 'error',
  error: 'error',
}

interface Dependencies {
  database: Database
  attempts: Attempts
  timeline: Timeline
  records: TaskRecords
  queries: TaskQueries
  finalizer: Finalizer
}

/** Gives each Attempt the same record in the ledger as a governed command has. */
export class AttemptRecords {
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
    dependencies.attempts.openedOrEnded.on(({ id, profileId }) => this.#bringUpToDate(profileId, id))
  }

  /** For Attempts that came with an upgrade. There may be thousands. */
  async catchUp(): Promise<void> {
    const { database, queries } = this.#dependencies
    await inSlices(queries.unsettledAttempts(), CATCH_UP_BATCH, (batch) =>
      database.transaction(() => {
        for (const { id, profileId } of batch) this.#bringUpToDate(profileId, id)
      }),
    )
  }

  #bringUpToDate(profileId: string, id: string): void {
    const { attempts, records, finalizer, timeline } = this.#dependencies
    const attempt = attempts.ledgerOf(profileId).find(id)
    if (!attempt) return
    const task = records.findAnywhere(id)?.task ?? records.add(profileId, describeStart(attempt))
    const outcome = attempt.state.ending?.outcome
    if (!outcome || !isOpen(task)) return

    const missing = timeline
      .unansweredCalls(id)
      .slice(0, MAX_MISSING)
      .map(({ tool, text }) => `The result of ${tool}: ${truncate(firstLine(text), 200)}`)
    if (OBSERVATIONS[outcome] === 'missing') missing.unshift("The end of the agent's run")
    const end = (current: TaskRecord): Partial<TaskRecord> => ({
      ...describeEnd(attempt, outcome),
      ...withEvidence(current, evidenceOf(attempt)),
      missing_observations: missing,
    })
    finalizer.finish(profileId, id, end, attempt.state.work?.paths)
  }
}

function describeStart({ id, createdAt, spec: { job, number } }: StoredAttempt): TaskRecord {
  const workspace = job.project.repoPath && realPath(job.project.repoPath)
  const task_name = truncate(firstLine(job.item.title), 500)
  return {
    ...newTask({
      task_id: id,
      kind: 'attempt',
      task_name,
      workspace,
      folder: workspace,
      started_at: createdAt,
    }),
    item: { id: job.item.id, number: job.item.number },
    status: 'running',
    started_execution_at: createdAt,
    runtime_backend: job.selection.agent,
    isolation: job.selection.workspace === 'worktree' ? 'worktree' : 'none',
    delivery_mode: 'background',
    command_preview: `${job.item.number}, Attempt ${number}`,
  }
}

function describeEnd({ state, createdAt }: StoredAttempt, outcome: AttemptOutcome): Partial<TaskRecord> {
  const end = {
    observation: OBSERVATIONS[outcome],
    finished_at: state.finishedAt ?? createdAt,
    checkpoint_id: state.checkpoint?.id ?? null,
    ...(state.workspace && { folder: state.workspace.path }),
  }
  if (outcome !== 'succeeded') {
    const status = outcome === 'timed_out' ? 'timeout' : 'failed'
    return { ...end, status, failure_stage: 'execution', failure_reason: state.ending?.error ?? null }
  }
  const doubt = findDoubt(state.verification ?? noVerification())
  return { ...end, status: doubt ? 'needs_verification' : 'completed', failure_reason: doubt }
}

function findDoubt({ state, flags }: Verification): string | null {
  if (flags.length > 0) return flags.join(' ')
  return state === 'passed' ? null : 'No check was run on the work.'
}

function evidenceOf({ state, createdAt }: StoredAttempt): Evidence[] {
  const { checks, commit } = state.verification ?? noVerification()
  const recorded_at = state.finishedAt ?? createdAt
  return checks
    .filter(({ exitCode }) => exitCode === 0)
    .map(({ command }) => ({ kind: 'test', value: command, source: 'helm', commit, recorded_at }))
}
