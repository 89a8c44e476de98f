import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Shipment } from '../execution/job.ts'
import { git, gitList } from '../workspaces/git.ts'
import { findUncommittedWork } from '../workspaces/ownership.ts'
import { commitsOf, type WorkState } from '../workspaces/transfer.ts'
import type { Workspace } from '../workspaces/workspace.ts'

/** Names the agent's work that no pack carries. A local run would have left it in the user's repository. */
export async function findStrandedWork(
  workspace: Workspace,
  sent: Shipment,
  returned: WorkState,
): Promise<string[]> {
  const found = await Promise.all([
    findOtherBranches(workspace, [...sent.commits, ...commitsOf(returned)]),
    findInnerRepositories(workspace, sent.work.head, returned),
  ])
  return found.flat()
}

async function findOtherBranches({ path }: Workspace, carried: string[]): Promise<string[]> {
  const outside = carried.map((commit) => `--no-merged=${commit}`)
  const refs = await git(path, [
    'for-each-ref',
    '--format=%(refname)',
    ...outside,
    'refs/heads',
    'refs/stash',
  ])
  return (refs.match(/.+/g) ?? []).map((ref) =>
    ref === 'refs/stash' ? 'a stash' : ref.replace('refs/heads/', 'the branch '),
  )
}

/** Those that lie there untracked, and submodules that have been changed. */
async function findInnerRepositories(
  workspace: Workspace,
  sentHead: string,
  { head, loose }: WorkState,
): Promise<string[]> {
  const { path } = workspace
  const [committed, uncommitted] = await Promise.all([
    head === sentHead ? [] : gitList(path, ['diff-tree', '-r', '-z', '--name-only', sentHead, head]),
    loose ? findUncommittedWork(workspace) : [],
  ])
  return [...new Set([...committed, ...uncommitted])]
    .filter((file) => existsSync(join(path, file, '.git')))
    .map((file) => `the repository ${file}`)
}
