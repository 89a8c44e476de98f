import type { ItemHandlers } from '../items/item-route.ts'
import type { ItemLocks } from '../items/locks.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { createRoutes, type Routes } from '../platform/http.ts'
import { emptyRequest, forceRequest } from '../protocol/requests.ts'
import type { Dispatcher } from './dispatcher.ts'
import { diffOf } from './item-work.ts'
import { landLocally } from './land.ts'

interface Dependencies {
  handlers: ItemHandlers
  dispatcher: Dispatcher
  locks: ItemLocks
  config: ConfigFile
}

export function deliveryRoutes({ handlers, dispatcher, locks, config }: Dependencies): Routes {
  const routes = createRoutes()

  routes.get('/items/:id/diff', handlers.query(diffOf))

  routes.post(
    '/items/:id/open-pr',
    handlers.command(emptyRequest, (item) => dispatcher.openOnRequest(item)),
  )

  routes.post(
    '/items/:id/merge',
    handlers.command(forceRequest, (item, { force = false }, store) =>
      locks.hold(item, 'merged', () => landLocally(item, force, store, config.current)),
    ),
  )

  return routes
}
