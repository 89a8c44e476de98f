import type { ItemHandlers } from '../items/item-route.ts'
import type { ItemLocks } from '../items/locks.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { createRoutes, type Routes } from '../platform/http.ts'
import { HelmError } from '../protocol/errors.ts'
import { emptyRequest, mergeRequest } from '../protocol/requests.ts'
import type { Dispatcher } from './dispatcher.ts'
import { landLocally } from './land.ts'
import type { PullMerger } from './merge-pull.ts'
import type { PullRepairs } from './watch/repairs.ts'
import type { PullWatcher } from './watch/watcher.ts'

interface Dependencies {
  handlers: ItemHandlers
  dispatcher: Dispatcher
  locks: ItemLocks
  config: ConfigFile
  merger: PullMerger
  repairs: PullRepairs
  watcher: PullWatcher
}

export function deliveryRoutes(dependencies: Dependencies): Routes {
  const { handlers, dispatcher, locks, config, merger, repairs, watcher } = dependencies
  const routes = createRoutes()

  /** Push the branch and open a pull request. */
  routes.post(
    '/items/:id/open-pr',
    handlers.command(emptyRequest, (item) => dispatcher.openOnRequest(item)),
  )

  /** Merge the pull request, or with none land the branch locally. */
  routes.post(
    '/items/:id/merge',
    handlers.command(mergeRequest, (item, request, store) =>
      locks.hold(item, 'merged', () => {
        if (item.prUrl) return merger.merge(item, request)
        if (request.method || request.commit) {
          throw new HelmError(
            'invalid_input',
            'A method or a commit is for a pull request, and this Item has none.',
          )
        }
        return landLocally(item, request.force ?? false, store, config.current)
      }),
    ),
  )

  /** Have the agent repair the pull request. */
  routes.post(
    '/items/:id/repair',
    handlers.command(emptyRequest, (item) =>
      watcher.withPull(item, ({ item: seen, observation, forge }) =>
        repairs.repairOnRequest(seen, observation, forge),
      ),
    ),
  )

  return routes
}
