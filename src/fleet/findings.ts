import { describeMissingProgram, findProgram } from '../platform/environment.ts'
import type { Finding } from '../protocol/daemon.ts'
import { messageOf } from '../protocol/errors.ts'
import { plural } from '../protocol/text.ts'
import { loadFleet } from './config/hosts.ts'
import { checkKeys, describeBlocked } from './ssh-keys.ts'

/** For `helm doctor`. Nothing for someone without a config.toml, and never an error: the rest of Helm needs no fleet. */
export async function examineFleet(): Promise<Finding[]> {
  const warning = (text: string): Finding => ({ subject: 'fleet', level: 'warning', text })
  try {
    const { path, hosts, warnings } = loadFleet()
    if (!path) return []
    const report = await checkKeys(hosts)
    return [
      { subject: 'fleet', level: 'ok', text: `${plural(hosts.length, 'host')}, with ${path}` },
      ...warnings.map(warning),
      ...['ssh', 'tmux']
        .filter((name) => !findProgram(name))
        .map((name) => warning(describeMissingProgram(name))),
      ...(report.blocked.length > 0 ? [warning(describeBlocked(report))] : []),
    ]
  } catch (error) {
    return [warning(messageOf(error))]
  }
}
