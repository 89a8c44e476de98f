import { COMMAND_NOT_FOUND, type ProcessResult } from '../../platform/process.ts'
import type { FleetHost, HostSystem } from '../../protocol/fleet.ts'
import { hostFailure, type RunOptions, runOnHost } from '../hosts/run.ts'
import { linesOf } from './replies.ts'

/** In the order in which they are listed. */
export const SERVICE_STATES = ['FAIL', 'TRANS', 'UP', 'DOWN'] as const
export type ServiceState = (typeof SERVICE_STATES)[number]

export interface Service {
  name: string
  state: ServiceState
  detail: string
}

/** Gives the lines that a command printed on the host. */
type Ask = (command: string, succeeded?: (result: ProcessResult) => boolean) => Promise<string[]>

const LISTERS: Record<HostSystem, (ask: Ask) => Promise<Service[]>> = {
  openbsd: askRcctl,
  linux: askSystemctl,
  macos: askLaunchctl,
}

const SYSTEMD_STATES: Record<string, ServiceState> = { active: 'UP', inactive: 'DOWN', failed: 'FAIL' }
const RCCTL_LISTS = ['on', 'started', 'failed']

export async function listServices(host: FleetHost, options: RunOptions): Promise<Service[]> {
  const services = await LISTERS[host.os](async (command, succeeded) => {
    const result = await runOnHost(host.alias, command, options)
    if (result.exitCode === 0 || succeeded?.(result)) return linesOf(result.stdout)
    throw new Error([hostFailure(host.alias, result).message, ...adviceOn(host, result)].join('\n'))
  })
  const rank = ({ state }: Service): number => SERVICE_STATES.indexOf(state)
  return services.sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name))
}

function adviceOn({ alias, os, user }: FleetHost, { exitCode, stderr }: ProcessResult): string[] {
  if (exitCode === COMMAND_NOT_FOUND) {
    return [`Helm takes ${alias} for ${os}. If it runs another system, set its os in config.toml.`]
  }
  if (!stderr.includes('doas')) return []
  const rules = RCCTL_LISTS.map((list) => `  permit nopass ${user ?? '<user>'} cmd rcctl args ls ${list}`)
  return [`Add these lines to /etc/doas.conf on ${alias}:`, ...rules]
}

async function askRcctl(ask: Ask): Promise<Service[]> {
  // `rcctl ls failed` exits with 1 when it has something to list.
  const listed = ({ exitCode, stdout }: ProcessResult): boolean => exitCode === 1 && stdout.trim() !== ''
  const [on = [], started = [], failed = []] = await Promise.all(
    RCCTL_LISTS.map((list) => ask(`doas -n rcctl ls ${list}`, listed)),
  )
  return [...new Set([...on, ...started, ...failed])].map((name) => {
    if (failed.includes(name)) return { name, state: 'FAIL', detail: '' }
    if (!on.includes(name)) return { name, state: 'TRANS', detail: 'started, but not enabled' }
    if (started.includes(name)) return { name, state: 'UP', detail: '' }
    // An enabled daemon that is stopped is among the failed, so this is a setting such as pf.
    return { name, state: 'DOWN', detail: 'enabled, but no daemon, so it may well be in effect' }
  })
}

async function askSystemctl(ask: Ask): Promise<Service[]> {
  const lines = await ask('systemctl list-units --type=service --all --no-legend --plain --no-pager')
  return lines.flatMap((line) => {
    // Some versions mark a failed unit with a bullet despite --plain.
    const [, name, active = '', detail = ''] =
      /^(?:\S )?(\S+)\.service +\S+ +(\S+) +\S+ *(.*)/.exec(line) ?? []
    return name ? [{ name, state: SYSTEMD_STATES[active] ?? 'TRANS', detail }] : []
  })
}

async function askLaunchctl(ask: Ask): Promise<Service[]> {
  return (await ask('launchctl list')).flatMap((line): Service[] => {
    const [, pid, status, name] = /^(-|\d+)\s+(-|-?\d+)\s+(.+)/.exec(line) ?? []
    if (!name) return []
    const running = pid === '-' ? [] : [`pid ${pid}`]
    if (status === '0' || status === '-')
      return [{ name, state: pid === '-' ? 'DOWN' : 'UP', detail: running.join() }]
    return [{ name, state: 'FAIL', detail: [...running, `last status ${status}`].join(', ') }]
  })
}
