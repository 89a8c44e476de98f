import { spawnSync } from 'node:child_process'
import type { Command } from 'commander'
import { loadFleet } from '../../fleet/config/hosts.ts'
import {
  AGENT_PROBLEMS,
  checkKeys,
  type KeyCheck,
  type KeyReport,
  loadCommand,
} from '../../fleet/ssh-keys.ts'
import { childEnvironment } from '../../platform/environment.ts'
import { listSome } from '../../protocol/text.ts'
import { present, printAside, printWarning, safe, table } from '../output.ts'
import { exitOnBadUsage } from '../usage.ts'
import { ATTENTION, FAILED, PASSED } from '../views/marks.ts'

const STATES: Record<KeyCheck['state'], [mark: string, text: string]> = {
  loaded: [PASSED, 'loaded'],
  unlocked: [ATTENTION, 'not loaded, but needs no passphrase'],
  locked: [FAILED, 'not loaded'],
}

export function defineAuth(command: Command): void {
  exitOnBadUsage(command)
    .option('--load', 'run ssh-add for each key that is not loaded')
    .option('--json', 'print the result as JSON')
    .action(async (options: { load?: boolean; json?: boolean }) => {
      const { path, hosts, warnings } = loadFleet()
      if (path) printAside(`Config: ${safe(path)}`)
      for (const warning of warnings) printWarning(warning)

      let report = await checkKeys(hosts)
      if (options.load) {
        const canLoad = (key: KeyCheck): boolean => key.agent !== null || report.agent === 'running'
        for (const key of missingKeys(report).filter(canLoad)) load(key)
        report = await checkKeys(hosts)
      }
      present(options, report, describeKeys)
      const advice = adviseOn(report)
      if (advice.length === 0) return
      printAside(...advice)
      process.exitCode = 1
    })
}

function missingKeys({ keys }: KeyReport): KeyCheck[] {
  return keys.filter(({ state }) => state !== 'loaded')
}

/** ssh-add asks for the passphrase itself, and says what went wrong. */
function load({ path, agent }: KeyCheck): void {
  const env = childEnvironment(agent ? { SSH_AUTH_SOCK: agent } : {})
  spawnSync('ssh-add', [path], { env, stdio: 'inherit' })
}

function describeKeys({ keys }: KeyReport): string[] {
  if (keys.length === 0) return ['No host names a key that can be checked.']
  return table(
    keys.map(({ path, state, aliases }) => {
      const [mark, text] = STATES[state]
      return [`${mark} ${safe(path)}`, text, listSome(aliases)]
    }),
  )
}

function adviseOn(report: KeyReport): string[] {
  const { agent, keys } = report
  const commands = missingKeys(report).map((key) => `  ${safe(loadCommand(key))}`)
  const needsUsualAgent = keys.length === 0 || keys.some((key) => key.agent === null)
  return [
    ...(agent !== 'running' && needsUsualAgent ? [AGENT_PROBLEMS[agent]] : []),
    ...(commands.length > 0 ? ['To load what is missing, run `helm auth --load`, or:', ...commands] : []),
  ]
}
