import type { AttemptKind, AttemptOutcome, AttemptPhase, Selection } from './attempts.ts'
import type { Note } from './cards.ts'
import type { AgentName, SolverType, Verdict } from './values.ts'

export const AGENT_LABELS: Record<AgentName, string> = {
  claude: 'Claude Code',
  codex: 'Codex',
  pi: 'Pi',
  command: 'Command',
}

export const VERDICT_NOTES: Record<Verdict, Note> = {
  clear: { text: 'Clear', tone: 'green' },
  needs_clarification: { text: 'Needs clarification', tone: 'amber' },
  human_decision: { text: 'Needs a decision', tone: 'amber' },
  not_code: { text: 'Not code', tone: 'gray' },
  security: { text: 'Security concern', tone: 'red' },
}

export const PHASE_LABELS: Record<AttemptPhase, string> = {
  knowledge: 'Getting the knowledge brief',
  workspace: 'Preparing the workspace',
  setup: 'Setting up',
  agent: 'The agent is working',
  commit: 'Collecting the work',
  verify: 'Running the checks',
  worker: 'Waiting for its worker',
}

export const KIND_LABELS: Record<AttemptKind, string> = {
  solve: 'First run',
  retry: 'Retry',
  follow_up: 'Follow-up',
  repair: 'Repair',
  pr_repair: 'Pull request repair',
  update_base: 'Update from base',
  resume: 'Resumed',
  answer: 'After your answer',
  loop: 'Loop',
}

export const OUTCOME_NOTES: Record<AttemptOutcome, Note> = {
  succeeded: { text: 'Finished', tone: 'green' },
  checks_failed: { text: 'Checks failed', tone: 'red' },
  no_changes: { text: 'No changes', tone: 'amber' },
  agent_failed: { text: 'Agent failed', tone: 'red' },
  timed_out: { text: 'Timed out', tone: 'red' },
  budget_exceeded: { text: 'Over budget', tone: 'red' },
  usage_limit: { text: 'Usage limit', tone: 'amber' },
  login_required: { text: 'Login needed', tone: 'amber' },
  interrupted: { text: 'Interrupted', tone: 'amber' },
  asked: { text: 'Asked a question', tone: 'amber' },
  unfinished: { text: 'Loop unfinished', tone: 'amber' },
  cancelled: { text: 'Cancelled', tone: 'gray' },
  solver_unavailable: { text: 'Solver unavailable', tone: 'red' },
  knowledge_failed: { text: 'No knowledge brief', tone: 'red' },
  sandbox_failed: { text: 'No sandbox', tone: 'red' },
  workspace_failed: { text: 'Workspace failed', tone: 'red' },
  error: { text: 'Helm failed', tone: 'red' },
}

export const SOLVER_LABELS: Record<SolverType, string> = {
  default: 'This machine',
  okena: 'Okena',
  worker: 'A worker',
}

export function describeSelection(selection: Selection): string {
  const { agent, model, effort } = selection
  return [AGENT_LABELS[agent], model, effort, ...describePlace(selection)].filter(Boolean).join(' · ')
}

/** Nothing for a worktree on this machine. */
export function describePlace({ workspace, solver, worker, workerLabels }: Selection): string[] {
  const labels = workerLabels?.length ? ` (${workerLabels.join(', ')})` : ''
  return [
    workspace === 'main' && 'in Main',
    solver === 'okena' && 'in Okena',
    solver === 'worker' && `on ${worker ? `the worker ${worker.name}` : 'a worker'}${labels}`,
  ].filter((part) => part !== false)
}
