import { type Call, itemPath } from './call.ts'

/** What "Open in Okena" would do for an Item. */
export interface OkenaWorkspace {
  state: 'open' | 'main' | 'register' | 'local' | 'remote' | 'create' | 'standalone' | 'unavailable'
  label: string
  detail: string
  branchName: string | null
  worktreePath?: string
  /** False on a machine without Okena, where a client has no reason to mention it. */
  isInstalled: boolean
}

export interface OpenedInOkena {
  worktreePath: string
  projectId: string
  terminalId: string
  /** Okena did not have the workspace before. */
  createdWorkspace: boolean
  focused: boolean
  /** Okena's window was brought to the front, which only macOS allows. */
  activated: boolean
  notified: false
  hint: string
}

export function openInOkena(call: Call, item: string): Promise<OpenedInOkena> {
  return call('POST', `${itemPath(item)}/open-okena`)
}
