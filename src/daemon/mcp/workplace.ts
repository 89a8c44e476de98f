import type { StoredAttempt } from '../../evidence/attempts.ts'
import type { Place } from '../../execution/project-command.ts'
import type { Item } from '../../items/item.ts'
import { requireFolder } from '../../items/workspace-folder.ts'
import type { OwnedRecord } from '../../terminals/store.ts'
import { findRepositoryRoot } from '../../workspaces/repository.ts'
import type { Services } from '../services.ts'
import { requireSession } from './find-session.ts'
import { requireOwnItem } from './holder.ts'
import { refuse } from './human-checkpoint.ts'
import type { Sender } from './tool.ts'

export type Workplace = { item: Item; place: Place } & (
  | { attempt: StoredAttempt; terminal?: undefined }
  | { attempt?: undefined; terminal: OwnedRecord }
)

/** Where the sender works on its Item. */
export async function requireWorkplace(services: Services, sender: Sender): Promise<Workplace> {
  const item = requireOwnItem(services, sender)
  if (sender.kind === 'run') {
    const attempt = services.attempts.current(item)
    if (!attempt?.state.workspace || attempt.state.agent) throw refuse(item, 'has no agent at work any more.')
    return { item, place: attempt.state.workspace, attempt }
  }

  const terminal = requireSession(services, sender, {})
  if (item.status === 'running') throw refuse(item, 'has a run under way in its workspace. Wait for its end.')
  if (item.workspace) return { item, place: { ...item.workspace, path: requireFolder(item) }, terminal }
  // A plan that is only claimed has no workspace, and is worked on in the terminal's checkout.
  const { repoPath } = services.profiles.requireProject(item.profileId, item.projectSlug ?? '')
  return { item, place: { path: await findRepositoryRoot(terminal.folder), port: null, repoPath }, terminal }
}
