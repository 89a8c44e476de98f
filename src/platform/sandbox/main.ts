// The launcher: `sandbox.js <launch file> <command...>`. It stays beside the command, outside the sandbox, as its
// proxy. So the command keeps its network while no daemon is there.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { constants } from 'node:os'
import { join } from 'node:path'
import { SandboxManager } from '@anthropic-ai/sandbox-runtime'
import { messageOf } from '../../protocol/errors.ts'
import { realPath } from '../files.ts'
import { endSurvivors, STEP_VARIABLE } from '../steps/identity.ts'
import { describeBlocked, MAX_BLOCKED, readViolation } from './blocked.ts'
import { innerScript } from './inner-script.ts'
import { removeTemporaryFolder } from './launch.ts'
import { COULD_NOT_START, type Launch, type Policy, SANDBOX_VARIABLE } from './policy.ts'
import { commandTemporaryFolder, toRuntimeConfig } from './runtime-config.ts'
import { screenHiddenFiles } from './screens.ts'
import { JAVA_AGENT, SECCOMP_HELPER } from './shipped.ts'

const IS_LINUX = process.platform === 'linux'

async function main([launchFile = '', ...argv]: string[]): Promise<number> {
  const asked: Launch = JSON.parse(readFileSync(launchFile, 'utf8'))
  enterTemporaryFolder(asked)
  const launch = IS_LINUX ? withScreens(asked) : asked
  const config = toRuntimeConfig(launch, process.platform)
  const stepFolder = process.env[STEP_VARIABLE]
  if (stepFolder && !IS_LINUX) {
    // macOS judges an open file by its path too, and these lie in the hidden data folder.
    const streams = ['stdin', 'stdout', 'stderr'].map((name) => realPath(join(stepFolder, name)))
    config.filesystem.allowRead?.push(...streams)
    config.filesystem.allowWrite.push(...streams)
  }
  const shipped = { seccomp: { applyPath: SECCOMP_HELPER }, javaAgentJarPath: JAVA_AGENT }
  await SandboxManager.initialize({ ...config, ...shipped }, undefined, true)

  const blocked = recordBlocked(asked.blockedFile, { ...asked.policy, unreported: launch.policy.unreported })
  const script = innerScript(launch, argv, SandboxManager.getProxyAuthToken() ?? '')
  const exitCode = await run(await SandboxManager.wrapWithSandbox(script), launch)
  await SandboxManager.reset()
  await removeTemporaryFolder(launch)
  // Where whoever reads of the failure finds its likely cause, also the agent that is to repair it.
  if (exitCode !== 0) for (const line of describeBlocked([...blocked])) console.error(line)
  return exitCode
}

/**
 * The runtime guards names such as .bashrc and .mcp.json below its own working folder, on Linux with placeholder
 * files that git would see. So that folder is not the workspace.
 */
function enterTemporaryFolder(launch: Launch): void {
  const { temporaryFolder } = launch
  rmSync(temporaryFolder, { recursive: true, force: true })
  mkdirSync(temporaryFolder, { mode: 0o700 })
  mkdirSync(commandTemporaryFolder(launch))
  process.chdir(temporaryFolder)
  process.env.TMPDIR = temporaryFolder
  // The runtime makes this the command's TMPDIR.
  process.env.CLAUDE_CODE_TMPDIR = commandTemporaryFolder(launch)
}

function withScreens(launch: Launch): Launch {
  const writable = [...launch.policy.writable, commandTemporaryFolder(launch)]
  return { ...launch, policy: screenHiddenFiles({ ...launch.policy, writable }) }
}

function recordBlocked(blockedFile: string, policy: Policy): Set<string> {
  const blocked = new Set<string>()
  SandboxManager.getSandboxViolationStore().subscribe((violations) => {
    const entry = readViolation(violations.at(-1)?.line ?? '', policy)
    if (!entry || blocked.has(entry) || blocked.size >= MAX_BLOCKED) return
    blocked.add(entry)
    try {
      appendFileSync(blockedFile, `${entry}\n`)
    } catch {
      // A full disk must not cost the command its proxy.
    }
  })
  return blocked
}

/** bubblewrap kills the whole sandbox when it is signalled, so it gets a group of its own. It still dies with this process. */
async function run(wrapped: string, { policy, temporaryFolder }: Launch): Promise<number> {
  const child = spawn('/bin/sh', ['-c', `exec ${wrapped}`], { stdio: 'inherit', detached: IS_LINUX })
  async function stop(): Promise<void> {
    if (!IS_LINUX) return
    await endSurvivors({ variable: SANDBOX_VARIABLE, folder: temporaryFolder, group: null, cwd: policy.cwd })
    child.kill('SIGKILL')
  }
  for (const signal of ['SIGTERM', 'SIGHUP', 'SIGINT']) process.on(signal, stop)
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals]
  return code ?? 128 + constants.signals[signal]
}

main(process.argv.slice(2)).then(
  (exitCode) => process.exit(exitCode),
  (error) => {
    console.error(`Helm's sandbox could not start: ${messageOf(error)}`)
    process.exit(COULD_NOT_START)
  },
)
