import type { Activity, Usage } from '../protocol/attempts.ts'
import type { Effort, PermissionLevel } from '../protocol/values.ts'

export interface AgentRequest {
  model: string | null
  effort: Effort | null
  permissions: PermissionLevel
  /** Continues this session. Every other setting is passed again, since the CLIs forget them. */
  sessionId: string | null
  budgetUsd: number | null
  /** `solver.command`, for the command agent. */
  command: string | null
  /** Helm's MCP server. The agent's environment holds it too, with the token. Empty on a worker, which has none. */
  mcpUrl: string
  /** It runs in Helm's sandbox. */
  isSandboxed?: boolean
}

export interface UnattendedRequest extends Pick<AgentRequest, 'model' | 'effort' | 'permissions' | 'mcpUrl'> {
  /** The start of a shell command that it may run at any level, if it has a shell there. */
  allowedCommand?: string
  /** The terminal is not Helm's, so the arguments alone connect the agent to MCP. */
  isOutsideHelm?: boolean
}

export interface Invocation {
  /** Reads the prompt from stdin. */
  argv: string[]
  /** Where a setting could not be honoured as asked. */
  warnings: string[]
}

/** One question with no tools and no session, whose answer is JSON. */
export interface Question {
  model: string
  instructions: string
  text: string
  /** The answer's JSON Schema, and a file that holds it. */
  schema: { json: string; path: string }
  images: { path: string; mediaType: string }[]
}

export interface OneShot {
  /** A cheap model, for when the config names none. */
  model: string
  /** The output is a stream like any run's, and the answer is its closing message. */
  invoke(question: Question): { argv: string[]; stdin: string }
}

export interface ProcessEnd {
  /** Null when the code was lost. */
  exitCode: number | null
  stdoutTail: string
  stderrTail: string
}

/** How the agent's process ended. `completed` is only its claim: git and the checks decide the rest. */
export type AgentEnding =
  | { kind: 'completed'; message: string; deniedTools: string[] }
  | { kind: 'usage_limit'; message: string; resetsAt: string | null }
  | {
      kind: 'failed' | 'login_required' | 'budget_exceeded' | 'unknown_session' | 'interrupted'
      message: string
    }

/** Reads one run's stdout. It never throws, and the same lines always give the same activities. */
export interface StreamReader {
  readonly sessionId: string | null
  /** This run alone, even where the CLI reports totals for the session. */
  readonly usage: Usage | null
  read(line: string): Activity[]
  finish(end: ProcessEnd): AgentEnding
}

export interface Agent {
  label: string
  program: string
  installHint: string
  loginHint: string
  models: { id: string; label: string }[]
  /** Those that are offered with it. */
  efforts: Effort[]
  /** Who holds a run to its budget: the CLI, Helm from the costs in the stream, or nobody. */
  budgetKeeper: 'agent' | 'helm' | null
  invoke(request: AgentRequest): Invocation
  oneShot?: OneShot
  /** The command that opens the agent for a person, with a first message. It runs in a Helm terminal. */
  interactive?(model: string | null, message: string, mcpUrl?: string): string[]
  /** The same with a run's permissions, for a terminal that nobody watches yet. The first message is to follow it. */
  unattended?(request: UnattendedRequest): string[]
  /** The command that opens a run's session for a person. */
  resume?(model: string | null, sessionId: string, mcpUrl: string): string[]
  /** `earlier` is what the session had used before this run. */
  createReader(earlier: Usage | null): StreamReader
  /** For an agent with a login for each provider: the one that this model needs. */
  providerOf?(model: string | null): string | undefined
  /** True only when a run is sure to fail for want of a login. Spends no tokens. */
  isLoggedOut(model: string | null): Promise<boolean>
}
