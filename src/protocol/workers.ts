import { AGENT_LABELS } from './labels.ts'
import { sum } from './numbers.ts'
import { plural } from './text.ts'
import type { AgentName } from './values.ts'

export interface WorkerView {
  id: string
  name: string
  labels: string[]
  version: string
  concurrency: number
  /** The Attempts that it has been given, in all Profiles. */
  active: number
  /** Those that are installed and logged in there. */
  agents: AgentName[]
  /** The numbers of this Profile's Items on it. */
  items: string[]
  /** Why it is given no work. */
  problem: string | null
}

export interface WorkersStatus {
  /** The host and port, with no credentials. */
  redis: string
  /** Why Redis can't be reached. */
  problem: string | null
  list: WorkerView[]
}

export function describeWorkerLoad({ list }: WorkersStatus): string {
  if (list.length === 0) return 'No workers'
  const active = sum(list.map((worker) => worker.active))
  return `${plural(list.length, 'worker')} · ${active}/${countWorkerSlots(list)} running`
}

/** Every worker can run the "command" agent, so that says nothing of one. */
export function describeWorkerAgents(agents: AgentName[]): string {
  const named = agents.filter((agent) => agent !== 'command').map((agent) => AGENT_LABELS[agent])
  return named.join(', ') || 'No agent is logged in'
}

/** One that takes no work counts only for the runs that it still has. */
export function countWorkerSlots(workers: WorkerView[]): number {
  return sum(workers.map(({ problem, active, concurrency }) => (problem ? active : concurrency)))
}

/** Null for anything but a `redis://` or `rediss://` address, with at most a database number for a path. */
export function parseRedisUrl(text: string): URL | null {
  try {
    const url = new URL(text)
    decodeURIComponent(url.username + url.password)
    const isPlain = url.hostname !== '' && /^\/?\d*$/.test(url.pathname) && !url.search && !url.hash
    return /^rediss?:$/.test(url.protocol) && isPlain ? url : null
  } catch {
    return null
  }
}

export const REDIS_URL_RULE =
  'must look like redis://:password@host:6379, or rediss://… for TLS, with the password percent-encoded'

export function redisAddressOf(text: string): string {
  const url = parseRedisUrl(text)
  return `${url?.hostname}:${url?.port || 6379}`
}

/** The address and its password, if it has one. */
export function redisSecretsOf(text: string): string[] {
  const password = parseRedisUrl(text)?.password
  return password ? [text, password, decodeURIComponent(password)] : []
}
