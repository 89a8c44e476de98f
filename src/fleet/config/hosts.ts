import { existsSync } from 'node:fs'
import { BlockList, isIP } from 'node:net'
import { homedir } from 'node:os'
import { expandPath } from '../../platform/paths.ts'
import type { FleetHost } from '../../protocol/fleet.ts'
import { isAlias, LOCAL } from '../../protocol/shells.ts'
import { type FleetConfig, loadFleetConfig } from './config.ts'
import { usualSshConfig } from './settings.ts'
import { SshConfig } from './ssh-config.ts'

export interface Fleet extends FleetConfig {
  /** The `[[hosts]]` entries, then those that only the ssh config has. */
  hosts: FleetHost[]
}

/** config.toml with the hosts of the ssh config. */
export function loadFleet(folder: string | null = process.cwd()): Fleet {
  const config = loadFleetConfig(folder)
  const { enabled, path, ignore } = config.sshConfig
  const ssh = new SshConfig(path)
  const listed = config.listedHosts.map(({ alias }) => alias)
  const named = (enabled ? ssh.aliases : []).filter(
    (alias) => !isIP(alias) && ![LOCAL, ...ignore, ...listed].includes(alias),
  )
  const unusable = named
    .filter((alias) => !isAlias(alias))
    .map(
      (alias) =>
        `${path}: Host "${alias}" is left out. Helm takes only A-Z, a-z, 0-9 and _ . @ + - in an alias.`,
    )
  const hosts = [...listed, ...named.filter(isAlias)].map((alias) => describeHost(alias, config, ssh))
  const missing =
    path === usualSshConfig() || existsSync(path) ? [] : [`The ssh config ${path} does not exist.`]
  return { ...config, hosts, warnings: [...config.warnings, ...missing, ...unusable, ...ssh.warnings] }
}

/** Any alias as ssh will see it, be it in the fleet or not. */
export function resolveHost(alias: string, config: FleetConfig): FleetHost {
  return describeHost(alias, config, new SshConfig(config.sshConfigFile ?? usualSshConfig()))
}

function describeHost(alias: string, config: FleetConfig, ssh: SshConfig): FleetHost {
  const listed = config.listedHosts.find((host) => host.alias === alias)
  const first = (name: string): string | null => ssh.values(alias, name)[0] ?? null
  const hostname = first('hostname')?.replaceAll('%h', () => alias) ?? null
  const user = first('user')
  const tokens = { '%': '%', d: homedir(), h: hostname ?? alias, n: alias, r: user }
  const isNearby = !listed && isNearbyAddress(hostname ?? alias)
  const keys = ssh.values(alias, 'identityfile').filter((file) => file !== 'none')
  return {
    alias,
    name: listed?.name ?? alias,
    os: listed?.os ?? config.sshConfig.os.get(alias) ?? 'openbsd',
    provider: listed?.provider ?? (isNearby ? 'local' : 'unknown'),
    hostname: listed?.hostname ?? hostname,
    user: listed?.user ?? user,
    notes: listed?.notes ?? null,
    identityFiles: [...new Set(keys.map((file) => expandSshPath(file, tokens)))],
    identityAgent: agentOf(first('identityagent'), tokens),
    usesKeychain: process.platform === 'darwin' && first('usekeychain')?.toLowerCase() === 'yes',
  }
}

type Tokens = Record<string, string | null>

function agentOf(written: string | null, tokens: Tokens): string | null {
  if (written === null || /^\$?SSH_AUTH_SOCK$/.test(written)) return null
  if (/^\$\w+$/.test(written)) return process.env[written.slice(1)] ?? 'none'
  return written === 'none' ? written : expandSshPath(written, tokens)
}

function expandSshPath(path: string, tokens: Tokens): string {
  const expanded = path
    .replace(/%(.)/g, (whole, token: string) => tokens[token] ?? whole)
    .replace(/\$\{(\w+)\}/g, (whole, name: string) => process.env[name] ?? whole)
  return expandPath(expanded, homedir())
}

function isNearbyAddress(address: string): boolean {
  const family = isIP(address)
  if (family === 0) return /^localhost$|\.local\.?$/i.test(address)
  const nearby = new BlockList()
  nearby.addAddress('::1', 'ipv6')
  nearby.addSubnet('127.0.0.0', 8)
  nearby.addSubnet('10.0.0.0', 8)
  nearby.addSubnet('172.16.0.0', 12)
  nearby.addSubnet('192.168.0.0', 16)
  return nearby.check(address, family === 6 ? 'ipv6' : 'ipv4')
}
