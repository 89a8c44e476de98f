import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Command } from 'commander'
import { packagePath } from '../../platform/build-info.ts'
import { MINUTE } from '../../platform/clock.ts'
import { childEnvironment, type Environment } from '../../platform/environment.ts'
import { realPath, writePrivateFile } from '../../platform/files.ts'
import { readOwner } from '../../platform/owner.ts'
import { CONFIG_FILE } from '../../platform/paths.ts'
import { poll } from '../../platform/poll.ts'
import type { HelmClient } from '../../protocol/client.ts'
import { HelmError } from '../../protocol/errors.ts'
import { git } from '../../workspaces/git.ts'
import { ensureAddon } from '../addon.ts'
import { connect } from '../connection.ts'
import { followItem } from '../follow.ts'
import { color, print } from '../output.ts'
import { describeDiff } from '../views/diff.ts'

/** The sample must not depend on the user's signing keys, hooks or identity. */
const PLAIN_GIT: Environment = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' }

export function defineDemo(command: Command): void {
  command
    .option('--keep', 'leave the sample repository and its data in place')
    .action(async (options: { keep?: boolean }) => {
      ensureAddon()
      const folder = realPath(mkdtempSync(join(tmpdir(), 'helm-demo-')))
      print(
        `${color.bold('Helm demo.')} The agent here is a ${color.yellow('script, not a model')}: it needs no login and costs nothing.`,
        'Everything else is real: the daemon, the worktree, the checks, the repair and the merge.',
        color.dim(`The sample repository, whose test fails, is in ${folder}`),
      )
      const repoPath = await makeSampleRepository(folder)
      const daemon = await startDaemon(folder)
      const stop = async (): Promise<void> => {
        await daemon.stop()
        // A step whose folder is gone ends by itself.
        if (!options.keep) rmSync(folder, { recursive: true, force: true, maxRetries: 3 })
      }
      process.once('SIGINT', () => void stop().finally(() => process.exit(130)))
      try {
        await runStory(daemon.client, repoPath)
      } finally {
        await stop()
      }
    })
}

async function makeSampleRepository(folder: string): Promise<string> {
  const repoPath = join(folder, 'shop')
  cpSync(packagePath('demo/shop'), repoPath, { recursive: true })
  const steps = [
    ['init', '--quiet', '--initial-branch=main'],
    ['config', 'user.name', 'Helm demo'],
    ['config', 'user.email', 'demo@localhost'],
    ['add', '--all'],
    ['commit', '--quiet', '--message', 'Add the cart'],
  ]
  for (const args of steps) await git(repoPath, args, { env: PLAIN_GIT })
  return repoPath
}

/** A daemon of its own, with its own data, token and port, so that a running Helm is not touched. */
async function startDaemon(folder: string): Promise<{ client: HelmClient; stop(): Promise<void> }> {
  const dataFolder = join(folder, 'data')
  const tokenPath = join(dataFolder, 'token')
  const solver = { agent: 'command', command: '"$HELM_DEMO_NODE" "$HELM_DEMO_AGENT"', keepAwake: false }
  const config = { server: { port: 0 }, solver, notifications: { desktop: { enabled: false } } }
  writePrivateFile(join(dataFolder, CONFIG_FILE), JSON.stringify(config))

  const agent = { HELM_DEMO_NODE: process.execPath, HELM_DEMO_AGENT: packagePath('demo/scripted-agent.mjs') }
  const child = spawn(process.execPath, [packagePath('bin/helm.js'), 'serve'], {
    cwd: dataFolder,
    env: childEnvironment({ ...PLAIN_GIT, ...agent, HELM_HOME: dataFolder, HELM_AUTH_FILE: tokenPath }),
    stdio: ['ignore', 'ignore', 'inherit'],
  })
  const exited = once(child, 'exit')
  const hasExited = (): boolean => child.exitCode !== null || child.signalCode !== null
  await poll({ limitMs: MINUTE, intervalMs: 25 }, () => hasExited() || readOwner(dataFolder))
  const owner = readOwner(dataFolder)
  if (!owner) {
    child.kill()
    throw new HelmError('unavailable', "The demo's daemon did not start; the lines above say why.")
  }
  return {
    client: connect({ url: owner.url }, readFileSync(tokenPath, 'utf8').trim()),
    async stop() {
      child.kill()
      await exited
    },
  }
}

async function runStory(client: HelmClient, repoPath: string): Promise<void> {
  const announce = (command: string): void => print('', color.cyan(`$ ${command}`))
  const title = 'Fix the empty cart'
  const prompt = 'The total of an empty cart throws an error. Make the tests pass.'

  announce('helm project add shop')
  const project = await client.addProject({ repoPath })
  print(`Found the base branch ${project.baseBranch} and the check ${project.verify.join(', ')}.`)

  announce(`helm add --project shop --title "${title}" --prompt "..." --start --watch`)
  const [item] = await client.createItems({
    kind: 'solve',
    projectSlug: project.slug,
    title,
    prompt,
    run: 'now',
  })
  if (!item || (await followItem(client, item.id, {})) !== 0) {
    throw new HelmError(
      'internal',
      'The demo did not pass its checks; the timeline above shows where it stopped.',
    )
  }

  announce(`helm item diff ${item.number}`)
  print(...describeDiff(await client.diff(item.id), {}))

  announce(`helm item merge ${item.number}`)
  const merged = await client.command(item.id, 'merge')
  print(
    `${merged.delivery?.reason}. With a GitHub remote, Helm would have opened a pull request instead.`,
    '',
    'The scripted agent said that the tests passed. Helm ran them, sent the failure back, and checked the repair.',
    `Now with your own repository: ${color.cyan('helm start')}, then ${color.cyan('helm project add <path>')}.`,
  )
}
