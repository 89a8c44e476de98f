import { existsSync } from 'node:fs'
import type { WorkspaceMode } from '../protocol/values.ts'

export interface UserChanges {
  /** By path. */
  stamps: Record<string, string>
  snapshot: string | null
}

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
  /** From `copyFiles`, each with a hash of what Helm and set-up left in it. */
  copied: Record<string, string>
  /** The paths that set-up made or changed; a folder ends with a slash. */
  installed: string[]
  /** Untracked paths that checks made. */
  checkOutput: string[]
  /** When set-up or the checks last ended, in epoch milliseconds. What changed after that is not theirs. */
  ownUntil: number
  /** Main only: what was uncommitted there before the run. */
  userChanges: UserChanges | null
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
    copied: {},
    installed: [],
    checkOutput: [],
    ownUntil: 0,
    userChanges: null,
    snapshot: null,
    ...place,
  }
}

/** Checked out whole, and not deleted since. */
export function isOnDisk(workspace: Workspace): boolean {
  return workspace.state === 'ready' && existsSync(workspace.path)
}
