import { existsSync } from 'node:fs'
import { MINUTE } from '../platform/clock.ts'
import type { Environment } from '../platform/environment.ts'
import { realPath } from '../platform/files.ts'
import { type ProcessOptions, type ProcessResult, runProcess } from '../platform/process.ts'
import { HelmError } from '../protocol/errors.ts'
import { lastLines } from '../protocol/text.ts'
import { INERT_GIT, wasSandboxed } from './confinement/mark.ts'
import { type GitFolders, readGitFolders } from './git-folders.ts'
import { readBranchIn, readLooseBranch, readLooseHead } from './loose-refs.ts'

export type GitOptions = Omit<ProcessOptions, 'cwd'>

/** Nobody is there to answer a prompt or an editor. */
export const UNATTENDED: Environment = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_EDITOR: 'true',
  GCM_INTERACTIVE: 'never',
}

/** With these, output reads the same in every locale and under every user's settings. */
const PLAIN_OUTPUT = ['-c', 'color.ui=false', '-c', 'core.quotePath=false', '-c', 'log.showSignature=false']
const PLAIN_ENVIRONMENT: Environment = { ...UNATTENDED, LANGUAGE: 'en', GIT_OPTIONAL_LOCKS: '0' }

/** Runs git and leaves the exit code to the caller. */
export function tryGit(
  cwd: string,
  args: readonly string[],
  options: GitOptions = {},
): Promise<ProcessResult> {
  const env = { ...PLAIN_ENVIRONMENT, ...options.env }
  const settings = wasSandboxed(cwd) ? [...PLAIN_OUTPUT, ...INERT_GIT] : PLAIN_OUTPUT
  return runProcess('git', [...settings, ...args], { timeoutMs: 10 * MINUTE, ...options, cwd, env })
}

/** Runs git and gives its output without the final line break. Throws with git's own words when it fails. */
export async function git(cwd: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const result = await tryGit(cwd, args, options)
  if (result.exitCode === 0) return result.stdout.replace(/\n$/, '')
  const reason = lastLines(result.stderr || result.stdout, 10)
  throw new HelmError('git_failed', `git ${args[0]} failed in ${cwd}: ${reason}`)
}

/** For questions that git answers with a failure when there is nothing to tell. */
export async function gitOrNull(
  cwd: string,
  args: readonly string[],
  options?: GitOptions,
): Promise<string | null> {
  const result = await tryGit(cwd, args, options)
  return result.exitCode === 0 ? result.stdout.replace(/\n$/, '') : null
}

/** For commands run with `-z`. */
export async function gitList(cwd: string, args: readonly string[], options?: GitOptions): Promise<string[]> {
  return (await git(cwd, args, options)).split('\0').filter(Boolean)
}

export function findCommit(cwd: string, ref: string): Promise<string | null> {
  return gitOrNull(cwd, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`])
}

export async function headCommit(cwd: string): Promise<string> {
  return readLooseHead(cwd)?.commit ?? git(cwd, ['rev-parse', '--verify', 'HEAD'])
}

export async function branchTip(cwd: string, branch: string): Promise<string | null> {
  return readLooseBranch(cwd, branch) ?? findCommit(cwd, `refs/heads/${branch}`)
}

/** By name. None for a branch or a repository that has gone. */
export async function branchTips(cwd: string, branches: string[]): Promise<Map<string, string>> {
  const folders = readGitFolders(cwd)
  const loose = new Map(branches.map((branch) => [branch, readBranchIn(folders, branch) ?? '']))
  if (![...loose.values()].includes('')) return loose

  const args = ['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads/']
  const listing = existsSync(cwd) ? await gitOrNull(cwd, args) : null
  return new Map(
    [...(listing ?? '').matchAll(/^(.+) (\w+)$/gm)].map(([, name = '', commit = '']) => [name, commit]),
  )
}

/** Null when HEAD is detached. */
export async function currentBranch(cwd: string): Promise<string | null> {
  const head = readLooseHead(cwd)
  if (head) return head.branch
  return (await gitOrNull(cwd, ['symbolic-ref', '--quiet', 'HEAD']))?.replace(/^refs\/heads\//, '') ?? null
}

export async function isAncestor(cwd: string, ancestor: string, descendant: string): Promise<boolean> {
  return (await gitOrNull(cwd, ['merge-base', '--is-ancestor', ancestor, descendant])) !== null
}

export async function isBareRepository(cwd: string): Promise<boolean> {
  return (await gitOrNull(cwd, ['rev-parse', '--is-bare-repository'])) === 'true'
}

/** Where git keeps its own files, whatever the repository's layout. */
export async function gitFolders(cwd: string): Promise<GitFolders> {
  const ask = async (flag: string): Promise<string> =>
    realPath(await git(cwd, ['rev-parse', '--path-format=absolute', flag]))
  return readGitFolders(cwd) ?? { own: await ask('--git-dir'), shared: await ask('--git-common-dir') }
}

/** Keeps a commit reachable under `refs/helm/`, whatever becomes of its branch. */
export async function keepCommit(cwd: string, name: string, commit: string): Promise<string> {
  const ref = `refs/helm/${name}`
  await git(cwd, ['update-ref', ref, commit])
  return ref
}

export const HELM_IDENTITY: Environment = {
  GIT_AUTHOR_NAME: 'Helm',
  GIT_AUTHOR_EMAIL: 'helm@localhost',
  GIT_COMMITTER_NAME: 'Helm',
  GIT_COMMITTER_EMAIL: 'helm@localhost',
}

/** Commits are the user's; only where git knows of no one does Helm sign with its own name. */
export async function fallbackIdentity(cwd: string): Promise<Environment> {
  return (await gitOrNull(cwd, ['var', 'GIT_COMMITTER_IDENT'])) ? {} : HELM_IDENTITY
}
