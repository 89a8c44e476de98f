import type { Config } from '../../protocol/config.ts'
import type { AgentName } from '../../protocol/values.ts'

/** A conversation that is ready to begin: the workspace and the plan folder exist. */
export interface PlanningSession {
  item: { id: string; number: string; title: string }
  /** The workspace. */
  folder: string
  repoPath: string
  /** Null in Main. */
  branch: string | null
  planDirName: string
  agent: AgentName
  model: string | null
  /** Opens the agent with its first message, when it is run in `folder`. */
  argv: string[]
  /** Runs the agent, connected to MCP, or another command in a Helm terminal; or finds the one that still does. */
  openTerminal(argv?: string[]): Promise<{ id: string; number: number }>
}

export interface OpenedSession {
  /** How a person gets to the session: a shell command, or a sentence. */
  hint: string
  terminalId?: string | undefined
}

/** Puts a planning session in front of a person. It has no part in how the Item is run later. */
export interface Spawner {
  label?: string
  /** Why it could not open any session now. Asked when spawners are listed. */
  findProblem?(): string | null
  /** Resolves once the session is open, and does not wait for its end. */
  open(session: PlanningSession): OpenedSession | Promise<OpenedSession>
}

/** What an adapter's folder exports. */
export interface SpawnerModule {
  createSpawner(config: Config): Spawner | Promise<Spawner>
}
