import type { Command } from 'commander'
import { mayHaveFleetConfig } from '../../fleet/config/locate.ts'
import type { Finding } from '../../protocol/daemon.ts'
import { messageOf } from '../../protocol/errors.ts'
import { type ClientOptions, connect, withClientOptions } from '../connection.ts'
import { present, safe, table } from '../output.ts'
import { ATTENTION, FAILED, PASSED } from '../views/marks.ts'

const MARKS: Record<Finding['level'], string> = { ok: PASSED, warning: ATTENTION, error: FAILED }

export function defineDoctor(command: Command): void {
  withClientOptions(command).action(async (options: ClientOptions) => {
    const findings = (await Promise.all([examine(options), examineOwnFleet()])).flat()
    present(options, findings, () =>
      table(findings.map(({ level, subject, text }) => [`${MARKS[level]} ${safe(subject)}`, safe(text)])),
    )
    if (findings.some(({ level }) => level === 'error')) process.exitCode = 1
  })
}

/** The fleet goes by the caller's folder and ssh-agent. */
async function examineOwnFleet(): Promise<Finding[]> {
  return mayHaveFleetConfig() ? (await import('../../fleet/findings.ts')).examineFleet() : []
}

/** The daemon does the looking, since its PATH and logins are the ones that runs get. */
async function examine(options: ClientOptions): Promise<Finding[]> {
  const client = connect(options)
  try {
    const { daemon, queue } = await client.status()
    const paused: Finding = {
      subject: 'queue',
      level: 'warning',
      text: 'Paused: only what you start runs. `helm queue resume` lets it take the rest.',
    }
    return [
      { subject: 'daemon', level: 'ok', text: `Helm ${daemon.version} at ${daemon.url}` },
      ...(queue.paused ? [paused] : []),
      ...queue.holds.map(
        ({ agent, message }): Finding => ({
          subject: 'queue',
          level: 'warning',
          text: `Work for ${agent} is held: ${message}`,
        }),
      ),
      ...(await client.doctor()),
    ]
  } catch (error) {
    return [
      {
        subject: 'daemon',
        level: 'error',
        text: `${messageOf(error)}\nIf it won't start, \`helm logs --err\` says why.`,
      },
    ]
  }
}
