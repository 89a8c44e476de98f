import type * as z from 'zod'
import { diffOf } from '../delivery/item-diff.ts'
import type { Attempts } from '../evidence/attempts.ts'
import type { Item } from '../items/item.ts'
import type { ItemHandlers } from '../items/item-route.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { type ApiContext, createRoutes, type Routes, readBody, readQuery } from '../platform/http.ts'
import { HelmError } from '../protocol/errors.ts'
import {
  addCommentRequest,
  diffQuery,
  editCommentRequest,
  emptyRequest,
  fileQuery,
  finishReviewRequest,
  markViewedRequest,
  openEditorRequest,
  sendReviewRequest,
} from '../protocol/requests.ts'
import type { RunCommands } from '../runs/commands.ts'
import { planBaseUpdate } from './base-update.ts'
import { draftComment } from './comment.ts'
import { openInEditor } from './editor.ts'
import type { SiblingKeeper } from './keeper.ts'
import type { Reviews } from './reviews.ts'
import { rankSiblings } from './standings.ts'
import type { ReviewStore } from './store.ts'
import { readFileOf } from './work.ts'

interface Dependencies {
  handlers: ItemHandlers
  reviews: Reviews
  reviewStore: ReviewStore
  keeper: SiblingKeeper
  commands: RunCommands
  attempts: Attempts
  config: ConfigFile
}

export function reviewRoutes(dependencies: Dependencies): Routes {
  const { handlers, reviews, reviewStore, keeper, commands, attempts, config } = dependencies
  const routes = createRoutes()

  /** Replies with the Review as it stands after `act`. */
  function change<Schema extends z.ZodType>(
    schema: Schema,
    act: (item: Item, request: z.output<Schema>, context: ApiContext) => unknown,
  ): (context: ApiContext) => Promise<Response> {
    return handlers.query(async (item, _, context) => {
      await act(item, await readBody(context, schema), context)
      return reviews.of(item)
    })
  }
  const commentId = (context: ApiContext): string => context.req.param('comment') ?? ''

  /** Read the Item's viewed marks and pending comments. */
  routes.get(
    '/items/:id/review',
    handlers.query((item) => reviews.of(item)),
  )

  /** Mark a file as viewed. A null fingerprint takes the mark away. */
  routes.put(
    '/items/:id/review/viewed',
    change(markViewedRequest, (item, { path, fingerprint }) =>
      fingerprint === null ? reviewStore.unmark(item, path) : reviewStore.mark(item, path, fingerprint),
    ),
  )

  /** Add a line comment. */
  routes.post(
    '/items/:id/review/comments',
    change(addCommentRequest, async (item, request) =>
      reviewStore.addComment(item, await draftComment(item, request)),
    ),
  )

  /** Edit a pending comment. */
  routes.put(
    '/items/:id/review/comments/:comment',
    change(editCommentRequest, (item, { body }, context) =>
      reviewStore.editComment(item, commentId(context), body),
    ),
  )

  /** Delete a pending comment. */
  routes.delete(
    '/items/:id/review/comments/:comment',
    change(emptyRequest, (item, _, context) => reviewStore.removeComment(item, commentId(context))),
  )

  /** Record the commit that has been reviewed. */
  routes.post(
    '/items/:id/review/finish',
    change(finishReviewRequest, (item, { commit }) => reviews.finish(item, commit)),
  )

  /** Send the pending comments to the agent. */
  routes.post(
    '/items/:id/review/send',
    handlers.command(sendReviewRequest, (item, request, store) => reviews.send(item, request, store)),
  )

  /** Read the Item's changes. */
  routes.get(
    '/items/:id/diff',
    handlers.query((item, _, context) =>
      readQuery(context, diffQuery).since ? reviews.diffSinceReview(item) : diffOf(item),
    ),
  )

  /** Read a file at a commit. The text is null if it is absent, binary or too large. */
  routes.get(
    '/items/:id/file',
    handlers.query(async (item, _, context) => {
      const { commit, path } = readQuery(context, fileQuery)
      return { text: await readFileOf(item, commit, path) }
    }),
  )

  /** Merge the base into the Item's branch. */
  routes.post(
    '/items/:id/update-base',
    handlers.command(emptyRequest, async (item, _, store) =>
      commands.updateBase(item, await planBaseUpdate(item), store),
    ),
  )

  /** Rank the Item and its siblings, best first. */
  routes.get(
    '/items/:id/siblings',
    handlers.query((item, store) => rankSiblings(item, store, attempts)),
  )

  /** Keep this sibling, and cancel the others. */
  routes.post(
    '/items/:id/keep',
    handlers.command(emptyRequest, (item, _, store) => keeper.keep(item, store)),
  )

  const openEditor = handlers.command(openEditorRequest, (item, request) =>
    openInEditor(item, request, config.current.app.editor),
  )

  /** Open the workspace in an editor. */
  routes.post('/items/:id/open-editor', (context) => {
    if (context.get('caller').kind !== 'extension') return openEditor(context)
    throw new HelmError(
      'forbidden',
      "The extension's token can't open an editor. Use the app or `helm item edit`.",
    )
  })

  return routes
}
