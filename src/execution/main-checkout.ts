import { currentBranch, git, headCommit, isAncestor } from '../workspaces/git.ts'
import { branchNameOf, findRemote, resolveBase } from '../workspaces/repository.ts'
import { fingerprintChanges } from '../workspaces/status.ts'
import type { Run, Start, Work } from './job.ts'
import { changeWorkspace, keepHead, workspaceOf } from './run-scope.ts'

// Main is shared with its owner, who may switch, pull and edit at any time. Only what is new can be the agent's.

export async function observeMain(run: Run): Promise<Pick<Start, 'refs'>> {
  const { path, fingerprint } = workspaceOf(run)
  // A repair or a resumed run answers for what the run before it left uncommitted.
  const continues = fingerprint !== null && ['repair', 'resume'].includes(run.job.kind)
  if (!continues) changeWorkspace(run, { fingerprint: await fingerprintChanges(path) })
  const listing = await git(path, [
    'for-each-ref',
    '--format=%(refname) %(objectname)',
    'refs/heads/',
    'refs/remotes/',
  ])
  return { refs: Object.fromEntries(listing.split('\n').map((line) => line.split(' '))) }
}

/** Adopts the branch that the agent made, and the commits that no ref held when it began. */
export async function noteWorkInMain(run: Run): Promise<void> {
  const { path, headCommit: knownHead } = workspaceOf(run)
  const { commit: startCommit, refs = {} } = run.journal.progress.start ?? {}
  const [commit, branch] = await Promise.all([headCommit(path), currentBranch(path)])

  const old = [startCommit, ...Object.values(refs)].map((tip) => `^${tip}\n`).join('')
  const pulled = `--remotes=*/${branchNameOf(run.job.baseRef, await findRemote(path))}`
  const listing = await git(
    path,
    ['rev-list', '--boundary', '--topo-order', commit, '--stdin', '--not', pulled],
    { input: old },
  )
  const beganAt = /^-(\w+)$/m.exec(listing)?.[1]

  const hasNewCommits = listing !== ''
  if (hasNewCommits && knownHead === null && beganAt) changeWorkspace(run, { baseCommit: beganAt })
  if (hasNewCommits) await keepHead(run, commit)
  const isAgentsPlace = hasNewCommits || commit === startCommit || commit === knownHead
  if (branch !== null && refs[`refs/heads/${branch}`] === undefined && isAgentsPlace)
    changeWorkspace(run, { branch })
}

export async function inspectMain(run: Run): Promise<Work> {
  const workspace = workspaceOf(run)
  const { path, baseCommit } = workspace
  const [commit, branch, fingerprint] = await Promise.all([
    headCommit(path),
    currentBranch(path),
    fingerprintChanges(path),
  ])
  const hasCommits = commit === workspace.headCommit
  const hasUncommitted = fingerprint !== '' && fingerprint !== workspace.fingerprint

  const flags: string[] = []
  if (hasUncommitted) flags.push('The agent left uncommitted changes in Main, where Helm commits nothing.')
  if (hasCommits && (branch === null || branch !== workspace.branch)) {
    const place = branch ?? 'a detached HEAD'
    flags.push(
      `The agent committed on ${place} instead of a branch of its own. A follow-up can ask it to make one.`,
    )
  } else if (hasCommits) {
    const base = await resolveBase(path, run.job.baseRef, { fetch: false })
    if (!(await isAncestor(path, baseCommit, base.commit))) {
      flags.push(`The branch also carries commits from your checkout that ${run.job.baseRef} lacks.`)
    }
  }
  return { commit, hasCommits, hasUncommitted, commitError: null, flags }
}
