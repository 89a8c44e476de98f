import { findForge } from '../delivery/forges.ts'
import { resolveCommands } from '../execution/infer.ts'
import { findMissingProgram } from '../execution/project-command.ts'
import { baseBranchOf } from '../items/create.ts'
import { type ProjectConfig, repairSettingsOf } from '../protocol/config.ts'
import type { ProjectView } from '../protocol/daemon.ts'
import { messageOf } from '../protocol/errors.ts'
import { worktreeFolderOf } from '../workspaces/names.ts'
import { findBase, findRepositoryRoot } from '../workspaces/repository.ts'

function asConfigured(project: ProjectConfig): ProjectView {
  const {
    slug,
    repoPath,
    baseBranch = null,
    setup = [],
    verify = [],
    copyFiles = [],
    teardown = [],
  } = project
  const worktreeDir = worktreeFolderOf(project)
  return {
    slug,
    repoPath,
    worktreeDir,
    baseBranch,
    setup,
    verify,
    copyFiles,
    teardown,
    ...repairSettingsOf(project),
    mergeMethod: project.mergeMethod ?? null,
    workerLabels: project.workerLabels ?? [],
    color: project.color ?? null,
    forge: null,
    warnings: [],
    problem: null,
  }
}

/** The project as a run would find it, with whatever is not configured detected. Throws if it can't be used. */
export async function inspectProject(project: ProjectConfig): Promise<ProjectView> {
  const { repoPath } = project
  await findRepositoryRoot(repoPath)
  const baseBranch = await baseBranchOf(project)
  const { commit } = await findBase(repoPath, baseBranch)
  const [commands, forge] = await Promise.all([
    resolveCommands(repoPath, commit, project),
    findForge(repoPath),
  ])
  const missing = [...commands.setup, ...commands.verify].flatMap(
    (command) => findMissingProgram(command) ?? [],
  )
  return {
    ...asConfigured(project),
    baseBranch,
    ...commands,
    forge: forge?.name ?? null,
    warnings: [...new Set(missing)],
  }
}

/** The same, with a failure as the view's `problem`. */
export async function viewProjects(projects: readonly ProjectConfig[]): Promise<ProjectView[]> {
  const views: ProjectView[] = []
  for (const project of projects) {
    views.push(
      await inspectProject(project).catch((error) => ({
        ...asConfigured(project),
        problem: messageOf(error),
      })),
    )
  }
  return views
}
