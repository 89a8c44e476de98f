import { createRoutes, type Routes, readBody, readQuery, reply, replyInSlices } from '../platform/http.ts'
import type { Profiles } from '../profiles/profiles.ts'
import { HelmError } from '../protocol/errors.ts'
import {
  assignRequest,
  emptyRequest,
  listItemsQuery,
  resetRunContextRequest,
  saveRunContextRequest,
  selectionRequest,
  setStatusRequest,
} from '../protocol/requests.ts'
import { LIMITS } from '../protocol/values.ts'
import { serveAttachment } from './attachments.ts'
import { assignItem } from './create.ts'
import { applySelection, labelOf } from './item.ts'
import type { ItemHandlers, PresentItem } from './item-route.ts'
import { toRow } from './row.ts'
import { readRunContext, writeRunContext } from './run-context.ts'
import { noteMovedBranches } from './stale.ts'

interface Dependencies {
  handlers: ItemHandlers
  present: PresentItem
  profiles: Profiles
  dataFolder: string
}

/** The routes that need no run. */
export function itemRoutes({ handlers, present, profiles, dataFolder }: Dependencies): Routes {
  const routes = createRoutes()

  /** List Items. With no parameter: every open one, then the latest 50 Done or Cancelled. */
  routes.get('/items', (context) => {
    const store = handlers.storeOf(context)
    const items = store.list(readQuery(context, listItemsQuery))
    return replyInSlices(context, items, async (slice) => (await noteMovedBranches(slice, store)).map(toRow))
  })

  /** Find the Item of a tracker's task. */
  routes.get('/items/by-source/:externalId', async (context) => {
    const store = handlers.storeOf(context)
    const found = store.findBySource(context.req.param('externalId'))
    const [item] = found ? await noteMovedBranches([found], store) : []
    return reply(context, item ? present(item, context) : null)
  })

  /** List the Item's latest status changes and other events. */
  routes.get(
    '/items/:id/events',
    handlers.query((item, store) => store.events(item)),
  )

  /**
   * Download an attachment.
   * @file
   */
  routes.get('/items/:id/attachments/:name', (context) => {
    const item = handlers.itemOf(context)
    const known = handlers.storeOf(context).texts(item).sourceTask?.attachments ?? []
    return serveAttachment(dataFolder, item, known, context.req.param('name'))
  })

  /** Approve an Item in Inbox. */
  routes.post(
    '/items/:id/approve',
    handlers.command(selectionRequest, (item, request, store) =>
      store.transition(item.id, 'approve', {
        changes: { selection: applySelection(item.selection, request) },
      }),
    ),
  )

  /** Reject an Item in Inbox. */
  routes.post(
    '/items/:id/reject',
    handlers.command(emptyRequest, (item, _, store) => store.transition(item.id, 'reject')),
  )

  /** Put a failed Item back in Review. */
  routes.post(
    '/items/:id/reopen',
    handlers.command(emptyRequest, (item, _, store) => {
      if (item.kind === 'loop') {
        throw new HelmError('wrong_state', `${labelOf(item)} is a loop. Retry it instead.`)
      }
      store.transition(item.id, 'reopen')
    }),
  )

  /** Set the Item's status by hand. */
  routes.post(
    '/items/:id/status',
    handlers.command(setStatusRequest, (item, { status }, store) =>
      store.transition(item.id, 'setStatus', { to: status }),
    ),
  )

  /** Give a draft its project. */
  routes.post(
    '/items/:id/assign',
    handlers.command(assignRequest, (item, request, store) => assignItem(item.id, request, store, profiles)),
  )

  /** Read the Item's Run Context. */
  routes.get('/items/:id/run-context', handlers.query(readRunContext))

  /** List the earlier revisions of Run Context. */
  routes.get(
    '/items/:id/run-context/revisions',
    handlers.query((item, store) => store.revisions(item)),
  )

  /** Save Run Context. */
  routes.put('/items/:id/run-context', async (context) => {
    const request = await readBody(context, saveRunContextRequest, LIMITS.runContextBytes)
    const store = handlers.storeOf(context)
    const { document, revision } = writeRunContext(
      handlers.itemOf(context),
      request.revision,
      request.document,
      store,
    )
    return reply(context, { document, revision })
  })

  /** Reset Run Context to its source. */
  routes.post('/items/:id/run-context/reset', async (context) => {
    const request = await readBody(context, resetRunContextRequest)
    const store = handlers.storeOf(context)
    const { source, document, revision } = writeRunContext(
      handlers.itemOf(context),
      request.revision,
      null,
      store,
    )
    return reply(context, { source, document, revision })
  })

  return routes
}
