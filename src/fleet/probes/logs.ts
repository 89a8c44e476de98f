import { homedir } from 'node:os'
import { explainSpawnError } from '../../platform/process.ts'
import type { FleetHost, HostSystem } from '../../protocol/fleet.ts'
import { shellLine, truncate } from '../../protocol/text.ts'
import { forHost, type LogFile } from '../config/settings.ts'
import type { Reach } from '../hosts/invocation.ts'
import { hostFailure, spawnOnHost } from '../hosts/run.ts'

export type Log = Omit<LogFile, 'hosts'>

/** By key, in /var/log. */
const BUILT_IN: Record<HostSystem, Record<string, string>> = {
  openbsd: { m: 'messages', d: 'daemon', a: 'authlog' },
  linux: { s: 'syslog', a: 'auth.log', k: 'kern.log' },
  macos: { s: 'system.log', i: 'install.log', w: 'wifi.log' },
}

const MAX_LINE_LENGTH = 4_000

/** The built-in logs of the host's system, then its configured ones, each of which replaces one with its key. */
export function logsOf(host: FleetHost, configured: readonly LogFile[]): Log[] {
  const logs = [
    ...Object.entries(BUILT_IN[host.os]).map(([key, label]) => ({ key, label, path: `/var/log/${label}` })),
    ...forHost(host.alias, configured),
  ]
  return [...new Map(logs.map((log) => [log.key, log])).values()]
}

/**
 * Follows a file until the signal, and rejects if the tail ends before that. ssh's own limits end it when the host
 * does not answer. The lines are as the host sent them, escape sequences included.
 */
export function tailLog(
  alias: string,
  path: string,
  options: Reach & { signal: AbortSignal },
  onLines: (lines: string[]) => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    // With a terminal, the remote tail ends when the connection does.
    const child = spawnOnHost(alias, tailScript(path), { ...options, terminal: 'pty' })
    let unfinished = ''
    let stderr = ''
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      const lines = (unfinished + text).split('\n').map((line) => truncate(line, MAX_LINE_LENGTH))
      unfinished = lines.pop() ?? ''
      if (lines.length > 0) onLines(lines)
    })
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-MAX_LINE_LENGTH)
    })
    child.on('error', (error) => reject(explainSpawnError(error, child.spawnfile, homedir())))
    child.on('close', (exitCode) => {
      if (options.signal.aborted) return resolve()
      if (unfinished) onLines([unfinished])
      reject(hostFailure(alias, { exitCode, stdout: '', stderr }))
    })
  })
}

/** OpenBSD's tail has no -F, and its -f follows a rotated file. */
function tailScript(path: string): string {
  const file = path.startsWith('~/') ? `"$HOME"/${shellLine([path.slice(2)])}` : shellLine([path])
  return `follow=-F; [ "$(uname)" = OpenBSD ] && follow=-f; exec tail -n 200 $follow -- ${file} 2>&1`
}
