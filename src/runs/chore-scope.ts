import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import type { Item } from '../items/item.ts'
import { MINUTE } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { profileFolder } from '../platform/paths.ts'
import { findProject, sandboxOf } from '../protocol/config.ts'
import type { StepScope } from '../workspaces/git-step.ts'

/** Where the steps of work outside any Attempt, such as a teardown, keep their files. */
export function choreScope(
  item: Item,
  { dataFolder, config }: { dataFolder: string; config: ConfigFile },
): StepScope {
  const folder = join(profileFolder(dataFolder, item.profileId), 'chores', randomUUID())
  const settings = sandboxOf(config.current)
  const repoPath = item.workspace?.repoPath ?? findProject(config.current, item.projectSlug)?.repoPath ?? ''
  return {
    sandbox: settings && { settings, repoPath },
    folderOf: (name) => join(folder, name),
    timeoutMs: config.current.solver.commandTimeoutMinutes * MINUTE,
  }
}
