import { existsSync } from 'node:fs'
import { SECOND } from '../platform/clock.ts'
import { findProgram } from '../platform/environment.ts'
import { type ProcessResult, runProcess } from '../platform/process.ts'
import { HelmError } from '../protocol/errors.ts'
import type { FleetHost } from '../protocol/fleet.ts'
import { LOCAL } from '../protocol/shells.ts'
import { listSome, shellLine } from '../protocol/text.ts'

const FINGERPRINT = /\b(SHA256|MD5):\S+/g
const TIME_LIMIT = { timeoutMs: 5 * SECOND }

export type AgentState = 'running' | 'unreachable' | 'no-ssh-add'

export interface KeyCheck {
  path: string
  /** `unlocked` is not loaded, but ssh can use it without asking. `locked` needs the agent. */
  state: 'loaded' | 'unlocked' | 'locked'
  /** The socket of the agent that is to hold it, if that is not the usual one. */
  agent: string | null
  aliases: string[]
}

export interface KeyReport {
  agent: AgentState
  keys: KeyCheck[]
  /** The hosts that have keys, all of them locked. */
  blocked: string[]
}

interface Agent {
  state: AgentState
  fingerprints: string[]
}

/** Helm opens no private key: ssh-add and ssh-keygen do all the looking. A key with no readable `.pub` is skipped. */
export async function checkKeys(hosts: readonly FleetHost[]): Promise<KeyReport> {
  const agents = new Map<string | null, Agent>()
  for (const socket of new Set([null, ...hosts.map((host) => host.identityAgent)])) {
    agents.set(socket, await askAgent(socket))
  }
  const checks = new Map<string, KeyCheck | null>()
  const blocked: string[] = []
  for (const { alias, identityFiles, identityAgent, usesKeychain } of hosts) {
    const states: (KeyCheck['state'] | 'unknown')[] = []
    for (const path of identityFiles) {
      const id = JSON.stringify([path, identityAgent])
      if (!checks.has(id)) checks.set(id, await checkKey(path, identityAgent, agents.get(identityAgent)))
      const check = checks.get(id)
      check?.aliases.push(alias)
      if (check || existsSync(path)) states.push(check?.state ?? 'unknown')
    }
    if (!usesKeychain && states.length > 0 && states.every((state) => state === 'locked')) blocked.push(alias)
  }
  const keys = [...checks.values()].filter((check) => check !== null)
  return { agent: agents.get(null)?.state ?? 'unreachable', keys, blocked }
}

/** Refuses if ssh could not log in to one of these without a passphrase. It starts nothing for hosts that name no key. */
export async function requireKeys(hosts: readonly FleetHost[]): Promise<void> {
  const keyed = hosts.filter(({ alias, identityFiles }) => alias !== LOCAL && identityFiles.length > 0)
  if (keyed.length === 0) return
  const report = await checkKeys(keyed)
  if (report.blocked.length > 0) throw new HelmError('unavailable', describeBlocked(report))
}

export function describeBlocked({ agent, keys, blocked }: KeyReport): string {
  const needed = keys.filter(({ aliases }) => aliases.some((alias) => blocked.includes(alias)))
  return [
    `The ssh key for ${listSome(blocked)} is not loaded.`,
    ...(agent === 'running' ? [] : [AGENT_PROBLEMS[agent]]),
    'Run `helm auth --load`, or:',
    ...needed.map((key) => `  ${loadCommand(key)}`),
  ].join('\n')
}

export const AGENT_PROBLEMS: Record<Exclude<AgentState, 'running'>, string> = {
  unreachable: 'No ssh-agent answers. Set SSH_AUTH_SOCK to yours, or start one: eval "$(ssh-agent -s)"',
  'no-ssh-add': 'ssh-add was not found on PATH. Install the OpenSSH client.',
}

export function loadCommand({ path, agent }: KeyCheck): string {
  return `${agent ? `SSH_AUTH_SOCK=${shellLine([agent])} ` : ''}${shellLine(['ssh-add', path])}`
}

async function askAgent(socket: string | null): Promise<Agent> {
  if (!findProgram('ssh-add')) return { state: 'no-ssh-add', fingerprints: [] }
  const env = socket === null ? undefined : { SSH_AUTH_SOCK: socket }
  const { exitCode, stdout } = await runProcess('ssh-add', ['-l'], { ...TIME_LIMIT, env })
  // 1 is an agent that holds nothing.
  const state = exitCode === 0 || exitCode === 1 ? 'running' : 'unreachable'
  return { state, fingerprints: stdout.match(FINGERPRINT) ?? [] }
}

async function checkKey(named: string, socket: string | null, agent?: Agent): Promise<KeyCheck | null> {
  // With `IdentityAgent none`, loading it would not help.
  if (socket === 'none') return null
  // An IdentityFile may be the public half, to pick one of an agent's keys.
  const path = named.replace(/\.pub$/, '')
  const [fingerprint] = (await keygen('-lf', `${path}.pub`))?.stdout.match(FINGERPRINT) ?? []
  if (!fingerprint) return null
  const check = { path, agent: socket, aliases: [] }
  if (agent?.fingerprints.includes(fingerprint)) return { ...check, state: 'loaded' }
  const isUnlocked = (await keygen('-y', '-P', '', '-f', named))?.exitCode === 0
  return { ...check, state: isUnlocked ? 'unlocked' : 'locked' }
}

async function keygen(...args: string[]): Promise<ProcessResult | null> {
  return findProgram('ssh-keygen') ? runProcess('ssh-keygen', args, TIME_LIMIT) : null
}
