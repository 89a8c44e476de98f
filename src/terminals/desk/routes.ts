import {
  type ApiContext,
  createRoutes,
  type Routes,
  readBody,
  readQuery,
  reply,
} from '../../platform/http.ts'
import { matchesSearch } from '../../protocol/terminal-desk.ts'
import {
  binQuery,
  pasteRequest,
  previewsQuery,
  restoreRequest,
  updateDirectoryGroupRequest,
  updateOverviewRequest,
} from '../../protocol/terminal-desk-requests.ts'
import type { Terminals } from '../terminals.ts'
import type { OverviewStore } from './overview-store.ts'
import { pasteIntoAgent } from './paste.ts'
import type { Previews } from './previews.ts'
import type { RecycleBin } from './recycle-bin.ts'

interface Dependencies {
  terminals: Terminals
  bin: RecycleBin
  previews: Previews
  overviewOf(profileId: string): OverviewStore
}

export function deskRoutes({ terminals, bin, previews, overviewOf }: Dependencies): Routes {
  const routes = createRoutes()
  const profileOf = (context: ApiContext): string => context.get('profileId')

  /** Read the overview's settings. */
  routes.get('/terminal-overview', (context) => reply(context, overviewOf(profileOf(context)).get()))

  /** Change the overview's settings. */
  routes.patch('/terminal-overview', async (context) => {
    const request = await readBody(context, updateOverviewRequest)
    return reply(context, overviewOf(profileOf(context)).update(request))
  })

  /** Change a directory's group in the overview. */
  routes.patch('/terminal-overview/directories', async (context) => {
    const request = await readBody(context, updateDirectoryGroupRequest)
    return reply(context, overviewOf(profileOf(context)).updateDirectory(request))
  })

  /** Read the last lines of some terminals. */
  routes.get('/terminal-overview/previews', async (context) => {
    const { ids } = readQuery(context, previewsQuery)
    return reply(context, await previews.read(profileOf(context), ids))
  })

  /** Paste text into a terminal's agent. */
  routes.post('/terminals/:id/paste', async (context) => {
    const { text } = await readBody(context, pasteRequest)
    const record = terminals.require(profileOf(context), context.req.param('id'))
    return reply(context, await pasteIntoAgent(terminals, record, text, context.req.raw.signal))
  })

  /** List the recycle bin. */
  routes.get('/terminal-bin', (context) => {
    const { search = '' } = readQuery(context, binQuery)
    const entries = bin.list(profileOf(context)).filter((entry) => matchesSearch(entry, search))
    return reply(context, entries)
  })

  /** Open a closed terminal again. */
  routes.post('/terminal-bin/:entry/restore', async (context) => {
    const request = await readBody(context, restoreRequest)
    return reply(context, await bin.restore(profileOf(context), context.req.param('entry'), request), 201)
  })

  /** Forget a closed terminal. */
  routes.delete('/terminal-bin/:entry', async (context) =>
    reply(context, await bin.forget(profileOf(context), context.req.param('entry'))),
  )
  // A path of its own, so that forgetting an entry with an empty name can't come to this.
  /** Empty the recycle bin. */
  routes.post('/terminal-bin/empty', async (context) =>
    reply(context, { forgotten: await bin.empty(profileOf(context)) }),
  )

  return routes
}
