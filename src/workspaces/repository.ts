import { SECOND } from '../platform/clock.ts'
import { isFolder, realPath } from '../platform/files.ts'
import { KeyedMutex } from '../platform/mutex.ts'
import type { ProcessResult } from '../platform/process.ts'
import { HelmError } from '../protocol/errors.ts'
import { firstLine } from '../protocol/text.ts'
import {
  branchTip,
  currentBranch,
  findCommit,
  git,
  gitOrNull,
  isAncestor,
  isBareRepository,
  tryGit,
} from './git.ts'
import { readGitFolders } from './git-folders.ts'

const USUAL_BASE_BRANCHES = ['main', 'master', 'trunk', 'develop']
const FETCH_TIMEOUT = 120 * SECOND

/** Git trips over its own half-made worktrees and ref locks, so Helm changes a repository one act at a time. */
export const repositoryLocks = new KeyedMutex()

/** The top of the checkout, or of the bare repository, that holds `path`. */
export async function findRepositoryRoot(path: string): Promise<string> {
  if (!isFolder(path)) {
    throw new HelmError('invalid_input', `${path} is not a folder. Give the path of a git repository.`)
  }
  const top = await tryGit(path, ['rev-parse', '--show-toplevel'])
  if (top.exitCode === 0) return top.stdout.replace(/\n$/, '')
  if (await isBareRepository(path)) return realPath(path)
  if (!/not a git repository/i.test(top.stderr)) throw new HelmError('invalid_input', top.stderr.trim())
  throw new HelmError(
    'invalid_input',
    `${path} is not a git repository. Run \`git init\` there and commit once.`,
  )
}

/** The same for a repository and all of its worktrees; null outside git. */
export async function findCommonFolder(path: string): Promise<string | null> {
  if (!isFolder(path)) return null
  const known = readGitFolders(path)
  if (known) return known.shared
  const common = await gitOrNull(path, ['rev-parse', '--path-format=absolute', '--git-common-dir'])
  return common && realPath(common)
}

/** `origin`, or else the only remote. */
export async function findRemote(repoPath: string): Promise<string | null> {
  const remotes = (await git(repoPath, ['remote'])).split('\n').filter(Boolean)
  if (remotes.includes('origin')) return 'origin'
  return remotes.length === 1 ? (remotes[0] ?? null) : null
}

/** Throws when there is no telling, and says why. */
export async function detectBaseBranch(repoPath: string): Promise<string> {
  const remote = await findRemote(repoPath)
  const prefix = `refs/remotes/${remote}/`
  const remoteHead = remote && (await gitOrNull(repoPath, ['symbolic-ref', '--quiet', `${prefix}HEAD`]))
  if (remoteHead && (await findCommit(repoPath, remoteHead))) return remoteHead.slice(prefix.length)

  const refs = await git(repoPath, ['for-each-ref', '--format=%(refname)', 'refs/heads/', prefix])
  const names = refs.split('\n').map((ref) => ref.replace(prefix, '').replace(/^refs\/heads\//, ''))
  const branches = [...new Set(names)].filter((name) => name && !name.startsWith('helm/'))
  const usual = USUAL_BASE_BRANCHES.filter((name) => branches.includes(name))
  const candidates = usual.length > 0 ? usual : branches
  if (candidates.length === 1) return candidates[0] as string
  if (candidates.length === 0) {
    throw new HelmError(
      'invalid_input',
      `${repoPath} has no commits yet. Commit once, so that there is a base.`,
    )
  }

  const declared = remote && (await askRemoteForHead(repoPath, remote))
  if (declared) return declared
  const current = await currentBranch(repoPath)
  throw new HelmError(
    'invalid_input',
    `The base branch of ${repoPath} is ambiguous: it has ${candidates.slice(0, 5).join(' and ')}, and no remote ` +
      `says which is the default. Name one, such as --base-branch ${current ?? candidates[0]} (the setting baseBranch).`,
  )
}

async function askRemoteForHead(repoPath: string, remote: string): Promise<string | undefined> {
  const listing = await gitOrNull(repoPath, ['ls-remote', '--symref', remote, 'HEAD'], {
    timeoutMs: 10 * SECOND,
  })
  return /^ref: refs\/heads\/(\S+)/.exec(listing ?? '')?.[1]
}

/** `origin/main` and `refs/heads/main` both mean the branch `main`. */
export function branchNameOf(ref: string, remote: string | null): string {
  const name = ref.replace(/^refs\/(heads|remotes)\//, '')
  return remote && name.startsWith(`${remote}/`) ? name.slice(remote.length + 1) : name
}

export interface Base {
  commit: string
  notice: string | null
}

export interface BaseOptions {
  fetch: boolean
  /** For a fork, whose base is another Item's branch and may not be pushed. */
  preferLocal?: boolean
  signal?: AbortSignal | undefined
}

/** The remote's branch, after a fetch if asked; else the local branch, tag or commit of that name. */
export async function resolveBase(repoPath: string, ref: string, options: BaseOptions): Promise<Base> {
  const remote = await findRemote(repoPath)
  const branch = branchNameOf(ref, remote)
  const local = await branchTip(repoPath, branch)
  if (local && (options.preferLocal || !remote)) return { commit: local, notice: null }

  const tracking = `refs/remotes/${remote}/${branch}`
  let notice = remote && options.fetch ? await fetchBranch(repoPath, remote, branch, options.signal) : null
  const fetched = remote && (await findCommit(repoPath, tracking))
  if (fetched && local && local !== fetched && !(await isAncestor(repoPath, local, fetched))) {
    notice ??= `Your local ${branch} has commits that ${remote}/${branch} lacks. The work starts without them.`
  }
  const commit = fetched || local || (await findCommit(repoPath, ref))
  if (commit) return { commit, notice }
  throw new HelmError(
    'unknown_ref',
    `${repoPath} has no branch, tag or commit "${ref}". \`git branch -a\` lists them.`,
  )
}

/** Like `resolveBase`, but goes to the network only for a name that the repository does not know yet. */
export function findBase(repoPath: string, ref: string): Promise<Base> {
  return resolveBase(repoPath, ref, { fetch: false }).catch(() => resolveBase(repoPath, ref, { fetch: true }))
}

/** The latest commit that `head` has in common with the base as it is known here. */
export async function findSharedWithBase(
  repoPath: string,
  ref: string,
  preferLocal: boolean,
  head: string,
): Promise<string | null> {
  const base = await resolveBase(repoPath, ref, { fetch: false, preferLocal }).catch(() => null)
  return base && gitOrNull(repoPath, ['merge-base', base.commit, head])
}

function fetchQuietly(
  repoPath: string,
  remote: string,
  wanted: string[],
  signal?: AbortSignal,
): Promise<ProcessResult> {
  const quietly = ['--no-tags', '--no-recurse-submodules', '--no-auto-gc', '--no-write-fetch-head']
  const fetch = (): Promise<ProcessResult> =>
    tryGit(repoPath, ['fetch', ...quietly, remote, ...wanted], { timeoutMs: FETCH_TIMEOUT, signal })
  return repositoryLocks.run(repoPath, fetch, signal)
}

/** Brings in commits by their ids, and moves no ref. One that the remote no longer has is left out. */
export async function fetchCommits(repoPath: string, commits: string[]): Promise<void> {
  const input = commits.map((commit) => `${commit}\n`).join('')
  const listing = await git(repoPath, ['cat-file', '--batch-check'], { input })
  const missing = listing.match(/^[0-9a-f]{40,64}(?= missing$)/gm) ?? []
  const remote = missing.length > 0 && (await findRemote(repoPath))
  if (!remote) return
  const { exitCode, stderr } = await fetchQuietly(repoPath, remote, [...missing])
  if (exitCode === 0) return
  const gone = /(?:not our ref|unadvertised object) (\w+)/.exec(stderr)?.[1]
  const rest = missing.filter((commit) => commit !== gone)
  if (rest.length === missing.length)
    throw new HelmError('git_failed', `${remote} could not be fetched: ${firstLine(stderr)}`)
  if (rest.length > 0) await fetchCommits(repoPath, rest)
}

/** Gives a notice when the remote can't be reached. */
export async function fetchBranch(
  repoPath: string,
  remote: string,
  branch: string,
  signal: AbortSignal | undefined,
): Promise<string | null> {
  // A glob would fetch every branch, and a name like `main~2` is no branch at all.
  if (/[*:~^?[\s\\]/.test(branch)) return null
  const refspec = `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`
  const { exitCode, stderr } = await fetchQuietly(repoPath, remote, [refspec], signal)
  if (exitCode === 0 || /couldn't find remote ref/i.test(stderr)) return null
  return `${remote} could not be fetched, so the work starts from what is here: ${firstLine(stderr)}`
}

/** A file's text, or a folder's names, at a commit, whatever the checkout holds now. */
export function readCommittedFile(repoPath: string, commit: string, path: string): Promise<string | null> {
  return gitOrNull(repoPath, ['show', '--no-textconv', `${commit}:${path}`])
}
