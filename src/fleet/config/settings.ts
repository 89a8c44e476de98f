import { dirname } from 'node:path'
import { expandPath } from '../../platform/paths.ts'
import { HOST_PROVIDERS, HOST_SYSTEMS, type HostProvider, type HostSystem } from '../../protocol/fleet.ts'
import { isAlias } from '../../protocol/shells.ts'
import { countCodePoints } from '../../protocol/text.ts'
import type { Table } from './table.ts'

export interface ListedHost {
  alias: string
  name: string | null
  os: HostSystem | null
  provider: HostProvider | null
  hostname: string | null
  user: string | null
  notes: string | null
}

export interface Business {
  name: string
  primaryDomain: string
  /** An alias. */
  host: string
  repoPath: string | null
  deployCmd: string | null
  notes: string | null
  stripeAccountId: string | null
  mercuryAccountId: string | null
}

interface Keyed {
  key: string
  label: string
  /** Aliases. Empty means all. */
  hosts: string[]
}

export interface Shortcut extends Keyed {
  cmd: string
}

export interface LogFile extends Keyed {
  path: string
}

export interface Settings {
  autoDaemon: boolean
  tmuxFlags: string[]
  features: Record<'health' | 'vultr' | 'dns' | 'money', boolean>
  listedHosts: ListedHost[]
  sshConfig: { enabled: boolean; path: string; ignore: string[]; os: Map<string, HostSystem | null> }
  businesses: Business[]
  shortcuts: Shortcut[]
  logs: LogFile[]
}

export const USUAL_TMUX_FLAGS = ['-u']

export function usualSshConfig(): string {
  return expandPath('~/.ssh/config')
}

/** The shortcuts or logs that apply to a host. */
export function forHost<Entry extends Keyed>(alias: string, entries: readonly Entry[]): Entry[] {
  return entries.filter(({ hosts }) => hosts.length === 0 || hosts.includes(alias))
}

export function readSettings(file: Table, path: string): Settings {
  const aliases = new Set<string>()
  return {
    autoDaemon: file.flag('auto_daemon', true),
    tmuxFlags: file.texts('tmux_flags') ?? USUAL_TMUX_FLAGS,
    features: file.table('features', (features) => ({
      health: features.flag('health', false),
      vultr: features.flag('vultr', false),
      dns: features.flag('dns', false),
      money: features.flag('money', false),
    })),
    listedHosts: file.tables('hosts', (host) => readHost(host, aliases)),
    sshConfig: file.table('ssh_config', (ssh) => ({
      enabled: ssh.flag('enabled', true),
      path: expandPath(ssh.text('path') ?? usualSshConfig(), dirname(path)),
      ignore: ssh.texts('ignore') ?? [],
      os: ssh.table('os', (os) => new Map(os.keys.map((alias) => [alias, os.choice(alias, HOST_SYSTEMS)]))),
    })),
    businesses: file.tables('businesses', readBusiness),
    shortcuts: file.tables('shortcuts', (entry) => ({ ...readKeyed(entry), cmd: entry.required('cmd') })),
    logs: file.tables('logs', (entry) => ({ ...readKeyed(entry), path: entry.required('path') })),
  }
}

function readHost(host: Table, earlier: Set<string>): ListedHost {
  const alias = host.required('ssh_alias')
  if (!isAlias(alias))
    host.refuse('ssh_alias', `must be the name of a Host in your ssh config, not "${alias}".`)
  if (earlier.has(alias)) host.refuse('ssh_alias', `is "${alias}", which an earlier host has too.`)
  earlier.add(alias)
  return {
    alias,
    name: host.text('name'),
    os: host.choice('os', HOST_SYSTEMS),
    provider: host.choice('provider', HOST_PROVIDERS),
    hostname: host.text('hostname'),
    user: host.text('user'),
    notes: host.text('notes'),
  }
}

function readBusiness(business: Table): Business {
  return {
    name: business.required('name'),
    primaryDomain: readDomain(business),
    host: business.required('host'),
    repoPath: business.text('repo_path'),
    deployCmd: business.text('deploy_cmd'),
    notes: business.text('notes'),
    stripeAccountId: business.text('stripe_account_id'),
    mercuryAccountId: business.text('mercury_account_id'),
  }
}

/** People paste an address. What is left is an argument of `dig`, so it can't begin as an option does. */
function readDomain(business: Table): string {
  const domain = business.required('primary_domain').replace(/^https?:\/\/|\/$/gi, '')
  if (/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*(:\d+)?$/u.test(domain)) return domain
  return business.refuse('primary_domain', `must be a domain such as example.com, not "${domain}".`)
}

function readKeyed(entry: Table): Keyed {
  const key = entry.required('key')
  if (countCodePoints(key) !== 1) entry.refuse('key', `must be one character, not "${key}".`)
  return { key, label: entry.required('label'), hosts: entry.texts('hosts') ?? [] }
}
