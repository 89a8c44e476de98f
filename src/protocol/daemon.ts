import type { TimelineEntry } from './attempts.ts'
import type { ItemRow } from './items.ts'
import type { LedgerSummary } from './ledger/tasks.ts'
import type { NoticeView } from './notifications.ts'
import type { MergeMethod, RepairCause } from './pull-requests.ts'
import type { TerminalEvent } from './terminals.ts'
import type { AgentName, Effort, Lane } from './values.ts'
import type { WorkersStatus } from './workers.ts'

export interface LaneStatus {
  pending: number
  active: number
  maxConcurrency: number
}

/** An agent whose queued work waits. */
export interface AgentHold {
  agent: AgentName
  reason: 'usage_limit' | 'unavailable'
  message: string
  until: string | null
}

export interface QueueStatus extends LaneStatus {
  paused: boolean
  activeTasks: { taskId: string; number: string; title: string; startedAt: string | null }[]
  lanes: Record<Lane, LaneStatus>
  holds: AgentHold[]
  /** Absent without `workers.redis`. The totals count their runs and slots; `lanes` are this machine's. */
  workers?: WorkersStatus
}

export interface KnowledgeBinding {
  projectSlug: string
  providerId: string
  providerProjectId: string
  characterBudget: number
  allowSharedProject: boolean
}

export interface Profile {
  id: string
  name: string
  createdAt: string
  archivedAt: string | null
  enabledProjects: string[]
  knowledgeBindings: KnowledgeBinding[]
}

export interface ProfileReply {
  profile: Profile
  state: ProfileState
}

export interface ProfileState {
  version: 2
  generation: number
  activeProfileId: string
  profiles: Profile[]
}

export interface ProfileListing extends ProfileState {
  configuredProjects: string[]
  configuredKnowledgeProviders: { id: string; type: string }[]
  /** How many Items run in each Profile, by its id. */
  running: Record<string, number>
}

export type ServiceKind = 'launchd' | 'systemd' | 'detached'

export interface DaemonInfo {
  pid: number
  url: string
  version: string
  dataFolder: string
  configPath: string
  logFolder: string
  /** What Chrome loads as the extension. */
  extensionFolder: string
  /** Null for `helm serve`. */
  service: ServiceKind | null
}

/** One provider's watch over one project. */
export interface SourceStatus {
  providerId: string
  provider: string
  /** Null for a provider that serves none of the Profile's projects. */
  projectSlug: string | null
  /** The tracker's project, repository or team. */
  place: string | null
  /** The last poll that got through. */
  polledAt: string | null
  nextPollAt: string | null
  error: string | null
}

/** The watch over one repository's pull requests and deployments. */
export interface WatchStatus {
  repository: string
  items: number
  /** The last look that got through. */
  checkedAt: string | null
  nextCheckAt: string
  error: string | null
}

export interface PollReply {
  message: string
  sources: SourceStatus[]
  watches: WatchStatus[]
}

export interface DaemonStatus {
  protocolVersion: number
  buildId: string
  uptime: number
  queue: QueueStatus
  projects: string[]
  pollInterval: number
  sources: SourceStatus[]
  watches: WatchStatus[]
  ledger: LedgerSummary & { pending_approvals: number; unreviewed_operations: number }
  scheduledRuns: { running: number }
  profile: Profile
  profileGeneration: number
  daemon: DaemonInfo
  warnings: string[]
}

export interface ProjectView {
  slug: string
  repoPath: string
  color: string | null
  worktreeDir: string
  baseBranch: string | null
  setup: string[]
  verify: string[]
  copyFiles: string[]
  teardown: string[]
  autoRepair: RepairCause[]
  maxAutoRepairs: number
  mergeMethod: MergeMethod | null
  workerLabels: string[]
  /** `host/owner/name`, or null when finished work is merged locally. */
  forge: string | null
  /** Commands whose program is not on Helm's PATH. */
  warnings: string[]
  /** Why the repository can't be used as it is. */
  problem: string | null
}

export interface AgentView {
  name: AgentName
  label: string
  isDefault: boolean
  isInstalled: boolean
  /** The command that installs it. */
  installHint: string
  /** Why a run with it would fail, and what to do about it. */
  problem: string | null
  models: { id: string; label: string }[]
  efforts: Effort[]
}

export interface FolderView {
  path: string
  isRepository: boolean
}

export interface Finding {
  subject: string
  level: 'ok' | 'warning' | 'error'
  text: string
}

export interface ConfigSaved {
  message: string
  applied: true
  warnings: string[]
}

export interface PairedClient {
  id: string
  kind: 'app' | 'extension'
  name: string
  createdAt: string
}

export const FEATURE_EVENTS = [
  'schedules',
  'drafts',
  'prompt-templates',
  'recycle-bin',
  'terminal-overview',
  'terminal-previews',
  'notifications',
  'skills',
  'knowledge',
  'shells',
  'shell-activity',
  'exec-runs',
] as const

/** Says only that something of this kind has changed. `profileId` is null for what all Profiles share. */
export interface FeatureEvent {
  type: (typeof FEATURE_EVENTS)[number]
  profileId: string | null
}

/** What `GET /api/events` pushes. The SSE event name is `type`. */
export type PushedEvent =
  | { type: 'hello'; profileId: string }
  | { type: 'item'; item: ItemRow }
  | { type: 'timeline'; entry: TimelineEntry }
  | { type: 'queue'; queue: QueueStatus }
  | { type: 'profile'; activeProfileId: string; generation: number }
  | { type: 'config' }
  /** The status's `sources`, `watches` or `warnings` have gained or lost an error, or a source has first answered. */
  | { type: 'outside' }
  | { type: 'review'; itemId: string }
  /** The ledger has changed: a task, or else a memory operation, a resumable run or a specialist. */
  | { type: 'ledger'; taskId: string | null }
  | { type: 'approvals' }
  | TerminalEvent
  | FeatureEvent
  /** Offered to the app's windows, of which one may claim it. With `isListed`, they show its cause already. */
  | { type: 'notice'; notice: NoticeView; isListed: boolean }
  /** Asks the app's window to show a place, named as in its address after the `#`. */
  | { type: 'navigate'; route: string }
