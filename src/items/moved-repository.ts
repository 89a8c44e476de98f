import { existsSync } from 'node:fs'
import { type Config, findProject } from '../protocol/config.ts'
import type { Workspace } from '../workspaces/workspace.ts'
import { allWorkspaces, type Item } from './item.ts'
import type { ItemStore } from './store.ts'

/** Points an Item's workspaces at its project's repository, once the one that they name has been moved there. */
export function followMovedRepository(item: Item, store: ItemStore, config: Config): Item {
  const repoPath = findProject(config, item.projectSlug)?.repoPath
  const { workspace, formerWorkspaces } = item
  const isStranded = (record: Workspace): boolean =>
    record.repoPath !== repoPath && !existsSync(record.repoPath)
  const records = allWorkspaces(item)
  if (!repoPath || item.status === 'running' || !records.some(isStranded) || !existsSync(repoPath)) {
    return item
  }

  const follow = (record: Workspace): Workspace => (isStranded(record) ? { ...record, repoPath } : record)
  return store.update(item.id, {
    workspace: workspace && follow(workspace),
    formerWorkspaces: formerWorkspaces.map(follow),
  })
}
