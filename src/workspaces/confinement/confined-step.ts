import { mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Environment } from '../../platform/environment.ts'
import { isInside, readIfExists, realPath, writePrivateFile } from '../../platform/files.ts'
import { expandPath, userFolder } from '../../platform/paths.ts'
import { describeBlocked } from '../../platform/sandbox/blocked.ts'
import { clearLaunch, launchArguments, writeLaunch } from '../../platform/sandbox/launch.ts'
import { cacheFolderOf, cacheVariables, REGISTRIES } from '../../platform/sandbox/packages.ts'
import type { Policy } from '../../platform/sandbox/policy.ts'
import { secretPaths } from '../../platform/sandbox/secrets.ts'
import { OWN_CACHE, OWN_FILES } from '../../platform/sandbox/shipped.ts'
import type { Step, StepResult } from '../../platform/steps/step.ts'
import { StepFiles } from '../../platform/steps/step-files.ts'
import { messageOf } from '../../protocol/errors.ts'
import type { SandboxSettings } from '../../protocol/sandbox-config.ts'
import { listSome } from '../../protocol/text.ts'
import { branchTip, currentBranch } from '../git.ts'
import { isDependencyFolder } from '../ownership.ts'
import { readIgnored } from '../status.ts'
import { grantGitAccess, removeLinksFromGitFolder } from './git-access.ts'
import { detachHead, reattachHead } from './head.ts'
import { findLocalSettings, setAsideLocalSettings } from './local-settings.ts'
import { packLooseObjects } from './loose-objects.ts'
import { markSandboxed } from './mark.ts'

const PENDING_FILE = 'confinement.json'

/** The sandbox of one piece of work. */
export interface Sandbox {
  settings: SandboxSettings
  repoPath: string
  /** The Item's worktree, from which a throwaway checkout may have borrowed its dependencies. */
  lender?: string | undefined
  warn?(text: string): void
}

/** What a program needs beyond its workspace. */
export interface Needs extends Partial<Pick<Policy, 'hosts' | 'writable' | 'overlays' | 'unreported'>> {
  env?: Environment
}

export interface Confinement {
  sandbox: Sandbox | undefined
  /** For a step that commits: the one branch that it may move. */
  branch?: string | null
  /** Is told the repository's cache folder. */
  needs?(cacheFolder: string): Needs
}

/** What is to be put right once the step has ended, also by a later daemon. */
interface Pending {
  /** The branch that HEAD was taken off. */
  branch: string | null
  tip: string | null
  localSettings: string[]
}

/** Has `run` run the step, whose `cwd` is a worktree, in the sandbox if there is one. Safe to repeat, as a step is. */
export async function runConfined(
  step: Step,
  confinement: Confinement,
  run: (step: Step) => Promise<StepResult>,
): Promise<StepResult> {
  const { sandbox } = confinement
  if (!sandbox) return run(step)
  const cacheFolder = realPath(cacheFolderOf(sandbox.repoPath))
  const needs = confinement.needs?.(cacheFolder) ?? {}
  const commits = confinement.branch !== undefined

  if (!new StepFiles(step.folder).isClaimed()) {
    markSandboxed(step.cwd)
    const { localSettings } = readPending(step) ?? (await notePending(step, confinement))
    mkdirSync(cacheFolder, { recursive: true, mode: 0o700 })
    const policy = await policyOf(step.cwd, sandbox, needs)
    policy.writable.push(cacheFolder)
    policy.readOnly.push(...localSettings.map((file) => join(step.cwd, file)))
    writeLaunch(step.folder, policy)
    await protectObjects(sandbox)
    if (commits) await detachHead(step.cwd)
  }
  const env = { ...step.env, ...cacheVariables(cacheFolder), ...needs.env }
  const result = await run({ ...step, env, argv: launchArguments(step.folder, step.argv) })
  await settle(step, sandbox, commits)
  return result
}

/** Puts all that the repository holds now beyond the reach of every sandboxed command. */
export function protectObjects({ repoPath, warn }: Sandbox): Promise<void> {
  return packLooseObjects(repoPath).catch((error) =>
    warn?.(`Git's loose objects are not packed, so a sandboxed command can damage them. ${messageOf(error)}`),
  )
}

async function policyOf(
  worktree: string,
  { settings, repoPath, lender }: Sandbox,
  needs: Needs,
): Promise<Policy> {
  const resolve = (path: string): string => realPath(expandPath(path))
  const git = await grantGitAccess(worktree)
  const secrets = secretPaths()
  const borrowed = lender && lender !== worktree ? await findDependencyFolders(lender) : []
  const asked = settings.writablePaths
    .map(resolve)
    .filter((path) => !secrets.some((to) => isInside(path, to)))
  return {
    cwd: worktree,
    writable: [worktree, ...borrowed, ...git.writable, ...(needs.writable ?? []), ...asked],
    readOnly: git.readOnly,
    hidden: [...secrets, ...settings.hiddenPaths.map(resolve)],
    readable: [...OWN_FILES, ...git.readable, userFolder('helix/skills')].map(realPath),
    overlays: [...git.overlays, ...(needs.overlays ?? [])],
    hosts: [...REGISTRIES, ...(needs.hosts ?? []), ...settings.allowedDomains],
    // The skill hooks try to note the session, which the daemon does too.
    unreported: [
      OWN_CACHE,
      realPath(join(repoPath, '.helix')),
      ...git.unreported,
      ...(needs.unreported ?? []),
    ],
  }
}

/** Tools keep caches there. A link among them gives nothing, wherever it leads. */
async function findDependencyFolders(worktree: string): Promise<string[]> {
  const folders = (await readIgnored(worktree)).filter(isDependencyFolder)
  return folders
    .map((entry) => join(worktree, entry.replace(/\/$/, '')))
    .filter((path) => realPath(path) === path)
}

function readPending({ folder }: Step): Pending | null {
  return JSON.parse(readIfExists(join(folder, PENDING_FILE)) ?? 'null')
}

async function notePending({ folder, cwd }: Step, { branch }: Confinement): Promise<Pending> {
  const pending = {
    branch: branch && (await currentBranch(cwd)) === branch ? branch : null,
    tip: branch ? await branchTip(cwd, branch) : null,
    localSettings: await findLocalSettings(cwd),
  }
  writePrivateFile(join(folder, PENDING_FILE), JSON.stringify(pending))
  return pending
}

/** Once only, since a step that is replayed after a restart may have a successor at work in the same place. */
async function settle(step: Step, sandbox: Sandbox, commits: boolean): Promise<void> {
  const { warn } = sandbox
  const { folder, cwd } = step
  const pending = readPending(step)
  if (!pending) return
  removeLinksFromGitFolder(cwd)
  if (commits) {
    await reattachHead(cwd, pending.branch, pending.tip)
    await protectObjects(sandbox)
  }
  const setAside = await setAsideLocalSettings(cwd, pending.localSettings, folder)
  if (setAside.length > 0) {
    warn?.(`Moved ${listSome(setAside)} to ${folder}, since an agent outside the sandbox would obey it.`)
  }
  for (const text of describeBlocked(await clearLaunch(folder))) warn?.(text)
  rmSync(join(folder, PENDING_FILE), { force: true })
}
