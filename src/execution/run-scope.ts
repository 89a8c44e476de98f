import { join } from 'node:path'
import { MINUTE } from '../platform/clock.ts'
import type { Environment } from '../platform/environment.ts'
import type { AttemptPhase } from '../protocol/attempts.ts'
import { keepCommit } from '../workspaces/git.ts'
import type { StepScope } from '../workspaces/git-step.ts'
import type { Workspace } from '../workspaces/workspace.ts'
import type { Run } from './job.ts'

export function stepScope(run: Run): StepScope {
  const { job, journal, signal } = run
  const timeoutMs = job.settings.commandTimeoutMinutes * MINUTE
  const sandbox = job.sandbox && {
    settings: job.sandbox,
    repoPath: job.project.repoPath,
    lender: journal.progress.workspace?.path,
    warn: (text: string) => tell(run, 'warning', text),
  }
  return { folderOf: (name) => join(journal.folder, name), timeoutMs, signal, sandbox }
}

/** Records a phase before anything of it is done. */
export function enterPhase({ journal }: Run, phase: AttemptPhase, text: string): void {
  if (journal.progress.phase !== phase) journal.record({ phase })
  journal.emit([[`phase:${phase}`, { type: 'phase', phase, text }]])
}

export function tell({ journal }: Run, type: 'notice' | 'warning', text: string): void {
  journal.emit([[`${type}:${text}`, { type, text }]])
}

/** For the phases after the workspace has been prepared. */
export function workspaceOf({ journal }: Run): Workspace & { baseCommit: string } {
  const { workspace } = journal.progress
  if (!workspace?.baseCommit) throw new Error('The Attempt has no workspace yet.')
  return { ...workspace, baseCommit: workspace.baseCommit }
}

export function changeWorkspace(run: Run, changes: Partial<Workspace>): void {
  run.journal.record({ workspace: { ...workspaceOf(run), ...changes } })
}

/** Keeps the commit that the Attempt has reached, whatever becomes of its branch. */
export async function keepHead(run: Run, commit: string): Promise<void> {
  const { repoPath, headCommit } = workspaceOf(run)
  await keepCommit(repoPath, `attempts/${run.job.attemptId}`, commit)
  if (headCommit !== commit) changeWorkspace(run, { headCommit: commit })
}

/** What the agent and the project's own commands are told about where they run. */
export function workspaceVariables(
  item: { id: string; number: string },
  place: Pick<Workspace, 'path' | 'port' | 'repoPath'>,
): Environment {
  return {
    HELM_ITEM_ID: item.id,
    HELM_ITEM_NUMBER: item.number,
    HELM_WORKSPACE: place.path,
    HELM_REPO_PATH: place.repoPath,
    ...(place.port === null ? {} : { HELM_PORT: String(place.port) }),
  }
}
