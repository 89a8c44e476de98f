import { randomBytes } from 'node:crypto'
import { rm } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { HelmError } from '../../protocol/errors.ts'
import { isInside, readIfExists, realPath, writePrivateFile } from '../files.ts'
import { GLOB_CHARACTER, type Launch, type Policy } from './policy.ts'
import { LAUNCHER } from './shipped.ts'

const LAUNCH_FILE = 'sandbox.json'
const BLOCKED_FILE = 'blocked'

/** The command line that runs `argv` under the policy which `writeLaunch` has put in the folder. */
export function launchArguments(folder: string, argv: readonly string[]): string[] {
  return [process.execPath, LAUNCHER, join(folder, LAUNCH_FILE), ...argv]
}

export function writeLaunch(folder: string, policy: Policy): void {
  assertEnforceable(policy)
  // Not the system's TMPDIR, which on macOS leaves too little room for the name of a socket.
  const temporaryFolder = join(realPath('/tmp'), `helm-sandbox-${randomBytes(8).toString('hex')}`)
  const launch: Launch = { policy, temporaryFolder, blockedFile: join(folder, BLOCKED_FILE) }
  writePrivateFile(join(folder, LAUNCH_FILE), JSON.stringify(launch, null, 2))
}

/** Once the command has ended, however it did. Gives the hosts and paths that it was refused. */
export async function clearLaunch(folder: string): Promise<string[]> {
  const launch: Launch | null = JSON.parse(readIfExists(join(folder, LAUNCH_FILE)) ?? 'null')
  if (launch) await removeTemporaryFolder(launch)
  return (readIfExists(join(folder, BLOCKED_FILE)) ?? '').split('\n').filter(Boolean)
}

/** What the command has made undeletable is left to the system. */
export function removeTemporaryFolder({ temporaryFolder }: Launch): Promise<void> {
  return rm(temporaryFolder, { recursive: true, force: true }).catch(() => {})
}

function assertEnforceable({ writable, readOnly, hidden, overlays }: Policy): void {
  const pattern = [...writable, ...readOnly, ...hidden, ...overlays.map(({ folder }) => folder)].find(
    (path) => GLOB_CHARACTER.test(path),
  )
  if (pattern) {
    throw new HelmError(
      'unsupported',
      `The sandbox can't take ${pattern}, which has one of * ? [ ]. Rename it.`,
    )
  }
  const overHome = hidden.find((path) => isInside(realPath(homedir()), path))
  if (overHome) {
    throw new HelmError(
      'unsupported',
      `The sandbox would have to hide all of ${overHome}, and the agent with it. Give Helm a data folder of its own, and keep your home out of sandbox.hiddenPaths.`,
    )
  }
}
