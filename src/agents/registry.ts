import type { AgentName } from '../protocol/values.ts'
import type { Agent } from './agent.ts'
import { claude } from './claude.ts'
import { codex } from './codex.ts'
import { command } from './command.ts'
import { pi } from './pi.ts'

export const AGENTS: Record<AgentName, Agent> = { claude, codex, pi, command }
