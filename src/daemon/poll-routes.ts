import { isReadFromTracker } from '../intake/task-reader.ts'
import type { ItemHandlers } from '../items/item-route.ts'
import { createRoutes, type Routes, readBody, reply } from '../platform/http.ts'
import type { PollReply } from '../protocol/daemon.ts'
import { emptyRequest, pollRequest } from '../protocol/requests.ts'
import type { Services } from './services.ts'

/** The routes that look at trackers and pull requests now, instead of at the next poll. */
export function pollRoutes({ poller, watcher, reader }: Services, handlers: ItemHandlers): Routes {
  const routes = createRoutes()

  /** Look at every tracker and pull request now. */
  routes.post('/poll/trigger', async (context) => {
    const { wait } = await readBody(context, pollRequest)
    const polling = Promise.all([poller.pollNow(), watcher.lookNow()])
    if (wait) await polling
    const polled: PollReply = {
      message: wait ? 'Polled.' : 'Polling.',
      sources: poller.status(context.get('profileId')),
      watches: watcher.status(context.get('profileId')),
    }
    return reply(context, polled)
  })

  /** Read the Item's task and pull request again. */
  routes.post(
    '/items/:id/refresh',
    handlers.command(emptyRequest, async (item) => {
      const rereads = isReadFromTracker(item) && item.status !== 'running'
      // The one failing doesn't keep the other from being brought up to date.
      const outcomes = await Promise.allSettled([rereads && reader.readNow(item), watcher.lookAt(item)])
      for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason
    }),
  )

  return routes
}
