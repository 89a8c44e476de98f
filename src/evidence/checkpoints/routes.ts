import { createRoutes, type Routes, readBody, readQuery, reply } from '../../platform/http.ts'
import {
  checkpointsQuery,
  createCheckpointRequest,
  previewQuery,
  restoreRequest,
} from '../../protocol/ledger/checkpoint-requests.ts'
import { findWorkspace } from '../workspace.ts'
import type { Checkpoints } from './checkpoints.ts'

export function checkpointRoutes({ checkpoints }: { checkpoints: Checkpoints }): Routes {
  const routes = createRoutes()

  /** Save a checkpoint of a workspace. */
  routes.post('/checkpoints', async (context) => {
    const { path, label, include } = await readBody(context, createCheckpointRequest)
    const request = {
      profileId: context.get('profileId'),
      workspace: findWorkspace(path),
      label,
      paths: include,
    }
    return reply(context, await checkpoints.create(request), 201)
  })

  /** List checkpoints. */
  routes.get('/checkpoints', (context) => {
    const { path, limit } = readQuery(context, checkpointsQuery)
    return reply(context, checkpoints.list(context.get('profileId'), path && findWorkspace(path), limit))
  })

  /** Read a checkpoint. */
  routes.get('/checkpoints/:id', (context) =>
    reply(context, checkpoints.require(context.get('profileId'), context.req.param('id'))),
  )

  /** Show what restoring a checkpoint would change. */
  routes.get('/checkpoints/:id/preview', async (context) => {
    const options = readQuery(context, previewQuery)
    return reply(
      context,
      await checkpoints.preview(context.get('profileId'), context.req.param('id'), options),
    )
  })

  /** Restore a checkpoint. */
  routes.post('/checkpoints/:id/restore', async (context) => {
    const options = await readBody(context, restoreRequest)
    return reply(
      context,
      await checkpoints.restore(context.get('profileId'), context.req.param('id'), options),
    )
  })

  return routes
}
