import { lastLines, listSome } from '../protocol/text.ts'
import { branchTip, currentBranch, fallbackIdentity, gitList, headCommit, isAncestor, tryGit } from './git.ts'
import { gitStep, runCommitting, type StepScope } from './git-step.ts'
import { isHelmsOwn } from './ownership.ts'
import { findUnfinishedOperation, readChanges } from './status.ts'
import type { Workspace } from './workspace.ts'

/** What running a project leaves behind, where its .gitignore has not thought of it. */
const LITTER = /^node_modules\/|(^|\/)(__pycache__\/|\.DS_Store$)/

/** New files come on stdin. The arguments are the message, then paths to keep out even if they are staged. */
const COMMIT_SCRIPT = `
  message=$1; shift
  git add --update && git update-index --add --replace -z --stdin || exit
  [ $# -eq 0 ] || git --literal-pathspecs reset --quiet -- "$@" || exit
  git diff-index --cached --quiet HEAD -- || git commit --quiet --message "$message"
`

/** Commits what is uncommitted in a worktree, through the user's hooks. Gives the reason if it can't. */
export async function commitLeftovers(
  workspace: Workspace,
  message: string,
  scope: StepScope,
): Promise<string | null> {
  const { path } = workspace
  const changes = await readChanges(path)
  const operation = await findUnfinishedOperation(path)
  if (changes.conflicted.length > 0) {
    return `There are unresolved conflicts in ${listSome(changes.conflicted)}.`
  }
  if (operation) return `A git ${operation} was left unfinished.`

  const newFiles = changes.untracked.filter(
    (file) => !file.endsWith('/') && !LITTER.test(file) && !isHelmsOwn(workspace, file),
  )
  const keptOut = changes.tracked.filter((file) => isHelmsOwn(workspace, file))
  if (changes.tracked.length === keptOut.length && newFiles.length === 0) return null

  const step = gitStep(scope, 'commit', {
    argv: ['/bin/sh', '-c', COMMIT_SCRIPT, 'commit', message, ...keptOut],
    cwd: path,
    env: await fallbackIdentity(path),
    stdin: newFiles.map((file) => `${file}\0`).join(''),
  })
  const result = await runCommitting(step, scope, workspace.branch)
  if (result.exitCode === 0) return null
  return `git commit failed:\n${lastLines(result.files.tail('stdout'), 60) || 'It was ended before it finished.'}`
}

/**
 * The branch that holds the worktree's HEAD. An agent may rename the Item's branch, or wander off it: Helm
 * follows a rename, and otherwise brings the Item's branch along. Null when the two have diverged.
 */
export async function settleBranch(workspace: Workspace): Promise<string | null> {
  const { path } = workspace
  const branch = await followRename(workspace)
  if (branch === null || (await currentBranch(path)) === branch) return branch
  const tip = await branchTip(path, branch)
  if (tip && !(await isAncestor(path, tip, await headCommit(path)))) return null
  await tryGit(path, ['checkout', '--quiet', '--no-track', '-B', branch])
  return (await currentBranch(path)) === branch ? branch : null
}

/** The Item's branch, under the name that it has now. */
export async function followRename({ path, branch }: Workspace): Promise<string | null> {
  const current = await currentBranch(path)
  if (!branch || !current || current === branch || (await branchTip(path, branch))) return branch
  const { stdout } = await tryGit(path, ['reflog', 'show', '--format=%gs', `refs/heads/${current}`, '--'])
  return stdout.includes(`renamed refs/heads/${branch} to`) ? current : branch
}

/** Which of `paths` any commit in the range touches, even if a later one removes it again. */
export async function findInHistory(
  path: string,
  range: string,
  paths: readonly string[],
): Promise<string[]> {
  if (paths.length === 0) return []
  const touched = new Set(
    await gitList(path, ['log', '-z', '--name-only', '--no-renames', '--format=', range, '--']),
  )
  return paths.filter((file) => touched.has(file))
}
