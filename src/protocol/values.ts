// Shared vocabulary. The CLI loads this file, so it must not import zod.

export const PROTOCOL_VERSION = 45
export const DEFAULT_PORT = 7474
export const PROFILE_HEADER = 'x-helm-profile-id'

export const STATUSES = [
  'inbox',
  'ready',
  'active',
  'running',
  'review',
  'done',
  'failed',
  'cancelled',
] as const
export type Status = (typeof STATUSES)[number]

export function isArchived({ status }: { status: Status }): boolean {
  return status === 'done' || status === 'cancelled'
}

export const CANCELLED_BY_USER = 'Cancelled by user'

export const STATUS_NAMES: Record<Status, string> = {
  inbox: 'Inbox',
  ready: 'Queue',
  active: 'Active',
  running: 'Running',
  review: 'Review',
  done: 'Done',
  failed: 'Failed',
  cancelled: 'Cancelled',
}

export const AGENT_NAMES = ['claude', 'codex', 'pi', 'command'] as const
export type AgentName = (typeof AGENT_NAMES)[number]

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const
export type Effort = (typeof EFFORTS)[number]

export const WORKSPACE_MODES = ['worktree', 'main'] as const
export type WorkspaceMode = (typeof WORKSPACE_MODES)[number]

/** Where an Attempt runs. `default` is this machine. */
export const SOLVER_TYPES = ['default', 'okena', 'worker'] as const
export type SolverType = (typeof SOLVER_TYPES)[number]

/** The name of a spawner or a provider. */
export const SLUG = /^[a-z][a-z0-9-]{0,63}$/
/** From the root or from the home folder. */
export const ABSOLUTE_PATH = /^(\/|~(\/|$))/

export const WORKER_LABEL = /^\w[\w.=-]{0,39}$/
export const WORKER_LABEL_RULE = 'must be up to 40 letters, digits, ".", "_", "=" or "-"'

export const PERMISSION_LEVELS = ['edits', 'commands', 'bypass'] as const
export type PermissionLevel = (typeof PERMISSION_LEVELS)[number]

export const AI_PASSES = ['display-name', 'branch-name', 'assess'] as const
export type AiPass = (typeof AI_PASSES)[number]

export const VERDICTS = ['clear', 'needs_clarification', 'human_decision', 'not_code', 'security'] as const
export type Verdict = (typeof VERDICTS)[number]

export type Lane = 'solve' | 'loop'
export type Tone = 'gray' | 'blue' | 'green' | 'amber' | 'red'

export const LIMITS = {
  bodyBytes: 4 * 1024 * 1024,
  runContextBytes: 1_250_000,
  titleCharacters: 2_000,
  promptCharacters: 500_000,
  parallelism: 10,
  blockers: 200,
  tickets: 200,
  graphItems: 500,
  questionCharacters: 10_000,
  pendingComments: 200,
  viewedFiles: 10_000,
  pageSize: 1_000,
  logPageBytes: 1024 * 1024,
  profiles: 100,
  projects: 500,
  providers: 20,
  ingestBytes: 40 * 1024 * 1024,
  workerSlots: 100,
  workerLabels: 20,
  attachments: 20,
  attachmentBytes: 25 * 1024 * 1024,
} as const

export function formatItemNumber(number: number): string {
  return `P-${String(number).padStart(4, '0')}`
}

/** Reads `P-0007`, `p7` or `7`. */
export function parseItemNumber(reference: string): number | null {
  const digits = /^(?:p-?)?(\d{1,9})$/i.exec(reference.trim())?.[1]
  return digits === undefined ? null : Number(digits)
}

/** In either letter case. */
export function isUuid(text: string): boolean {
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)
}

/** Whether it is safe to put in a link. */
export function isWebAddress(url: string): boolean {
  return /^https?:\/\//i.test(url)
}

export function isLoopbackHost(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host)
}

export function providerIdOf(provider: { id?: string | undefined; type: string }): string {
  return provider.id ?? provider.type
}
