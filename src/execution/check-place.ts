import { listSome } from '../protocol/text.ts'
import { findEditedCopies } from '../workspaces/copy-files.ts'
import { gitList, headCommit } from '../workspaces/git.ts'
import { findIgnoredWork, findLaterPackages, isCache, isHelmsOwn } from '../workspaces/ownership.ts'
import { readChanges, readEmptyFolders, readOverlooked, readUnseenSubmodules } from '../workspaces/status.ts'
import type { Workspace } from '../workspaces/workspace.ts'
import type { Run } from './job.ts'
import { workspaceOf } from './run-scope.ts'

const MANIFESTS =
  /(^|\/)(package\.json|pyproject\.toml|requirements.*\.txt|Gemfile|composer\.json|\.gitmodules)$/
const LOCKFILES = /(^|\/)(package-lock\.json|pnpm-lock\.yaml)$|\.lock$/

/** Why checks in the workspace itself might say something else than the commit deserves; null if they would not. */
export async function findDoubtAboutWorkspace(run: Run, commit: string): Promise<string | null> {
  const workspace = workspaceOf(run)
  const { path, mode, baseCommit } = workspace
  const hasSetup = Boolean(run.journal.progress.commands?.setup.length)
  if (mode === 'main' && hasSetup) return 'Helm runs no set-up in Main'
  if ((await headCommit(path)) !== commit) return 'the workspace has moved on'

  const submodules = await readUnseenSubmodules(path)
  if (submodules.length > 0) return `Helm does not look into ${listSome(submodules, 3)} after the sandbox`

  const built = [...workspace.installed, ...workspace.checkOutput].filter((entry) => !isCache(path, entry))
  if (built.length > 0) return `${listSome(built, 3)} came from an earlier commit`

  const { tracked, untracked } = await readChanges(path)
  const loose = untracked.filter((file) => !isHelmsOwn(workspace, file))
  // With no set-up, a project in Main may need its ignored files, and they are the user's own.
  const unseen = mode === 'main' ? [] : await findUnseenByGit(workspace)
  const strays = [...tracked, ...loose, ...(await readOverlooked(path)), ...unseen]
  if (strays.length > 0) return `the commit lacks ${listSome(strays, 3)}`

  const changed = hasSetup
    ? await gitList(path, ['diff-tree', '-r', '-z', '--name-only', baseCommit, commit])
    : []
  const dependencyFiles = changed.filter((file) => MANIFESTS.test(file) || LOCKFILES.test(file))
  return dependencyFiles.length > 0 ? `${listSome(dependencyFiles, 3)} changed after the set-up` : null
}

async function findUnseenByGit(workspace: Workspace): Promise<string[]> {
  const [ignored, packages, empty] = await Promise.all([
    findIgnoredWork(workspace),
    findLaterPackages(workspace),
    readEmptyFolders(workspace.path),
  ])
  const emptyFolders = empty.filter((folder) => !isCache(workspace.path, folder))
  return [...ignored, ...packages, ...emptyFolders, ...findEditedCopies(workspace)]
}
