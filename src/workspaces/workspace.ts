import type { WorkspaceMode } from '../protocol/values.ts'

/** Helm's record of where an Item is worked on. Helm removes only worktrees that such a record names. */
export interface Workspace {
  mode: WorkspaceMode
  repoPath: string
  /** A real path. */
  path: string
  /** In Main, null until the agent has made a branch. */
  branch: string | null
  /** Where the Item's own commits begin. Null only in a record taken over from earlier Helm. */
  baseCommit: string | null
  /** The last commit that an Attempt ended on. */
  headCommit: string | null
  /** `creating` and `removing` are recorded first, so that the remains of a crash can be told from work. */
  state: 'creating' | 'ready' | 'removing' | 'removed'
  port: number | null
  isSetUp: boolean
  /** From `copyFiles`. */
  copied: string[]
  /** Untracked paths that set-up made; a folder ends with a slash. */
  installed: string[]
  /** Untracked paths that checks made. */
  checkOutput: string[]
  /** The ref that holds what was uncommitted when the worktree was cleaned. */
  snapshot: string | null
}

export function newWorkspace(
  place: Pick<Workspace, 'mode' | 'repoPath' | 'path'> & Partial<Workspace>,
): Workspace {
  return {
    branch: null,
    baseCommit: null,
    headCommit: null,
    state: 'ready',
    port: null,
    isSetUp: false,
    copied: [],
    installed: [],
    checkOutput: [],
    snapshot: null,
    ...place,
  }
}

/** Whether `path` is one of `entries`, or lies in one that is a folder. */
export function isAmong(path: string, entries: readonly string[]): boolean {
  return entries.some((entry) => entry === path || (entry.endsWith('/') && path.startsWith(entry)))
}

/** The untracked paths that Helm itself brought about. */
export function helmsOwnPaths(workspace: Workspace): string[] {
  return [...workspace.copied, ...workspace.installed, ...workspace.checkOutput]
}
