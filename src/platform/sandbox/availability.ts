import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { messageOf } from '../../protocol/errors.ts'
import { lastLines } from '../../protocol/text.ts'
import { findProgram, isExecutable } from '../environment.ts'
import { realPath } from '../files.ts'
import { runProcess } from '../process.ts'
import { clearLaunch, launchArguments, writeLaunch } from './launch.ts'
import { secretPaths } from './secrets.ts'
import { OWN_FILES, SECCOMP_HELPER } from './shipped.ts'

/** Each program, with the package that brings it. */
const PROGRAMS: Partial<Record<NodeJS.Platform, Record<string, string>>> = {
  linux: { bwrap: 'bubblewrap', socat: 'socat', rg: 'ripgrep', bash: 'bash', which: 'which' },
  darwin: { bash: 'bash', which: 'which' },
}

const NAMESPACE_ADVICE =
  'It needs unprivileged user namespaces: on Ubuntu, set kernel.apparmor_restrict_unprivileged_userns to 0.'

let hasWorked = false

/** Why no sandbox can be had on this machine, and what to do about it; else null. */
export async function findSandboxProblem(): Promise<string | null> {
  const missing = findMissing()
  const problem = missing ?? (hasWorked ? null : await tryOut())
  hasWorked = problem === null
  return problem
}

function findMissing(): string | null {
  const missing = Object.entries(PROGRAMS[process.platform] ?? {}).filter(([name]) => !findProgram(name))
  if (missing.length > 0) {
    const programs = missing.map(([name]) => name).join(', ')
    const packages = missing.map(([, name]) => name).join(' ')
    return `The sandbox needs ${programs}, which Helm's PATH lacks. Install ${packages} with your package manager.`
  }
  if (process.platform !== 'linux' || isExecutable(SECCOMP_HELPER)) return null
  return `The sandbox needs ${SECCOMP_HELPER}, which Helm ships for x64 and arm64. On those, install Helm again.`
}

/** The programs alone prove nothing, since a system may forbid what they do. */
async function tryOut(): Promise<string | null> {
  const folder = mkdtempSync(join(tmpdir(), 'helm-probe-'))
  try {
    const nothing = { writable: [], readOnly: [], overlays: [], hosts: [], unreported: [] }
    writeLaunch(folder, { ...nothing, cwd: '/', hidden: secretPaths(), readable: OWN_FILES.map(realPath) })
    const [program = '', ...args] = launchArguments(folder, ['/bin/sh', '-c', ':'])
    const { exitCode, stderr } = await runProcess(program, args)
    if (exitCode === 0) return null
    const advice = /namespace|uid map|not permitted/i.test(stderr) && process.platform === 'linux'
    return `The sandbox does not start here: ${lastLines(stderr, 3)} ${advice ? NAMESPACE_ADVICE : ''}`.trim()
  } catch (error) {
    return messageOf(error)
  } finally {
    await clearLaunch(folder)
    rmSync(folder, { recursive: true, force: true })
  }
}
