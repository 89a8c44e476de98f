import type { Database } from '../../platform/database.ts'
import {
  type ApiContext,
  createRoutes,
  type Routes,
  readBody,
  readQuery,
  reply,
} from '../../platform/http.ts'
import type { Signal } from '../../platform/signal.ts'
import {
  approvalRequest,
  phaseRequest,
  riskyAction,
  runEnding,
  runRequest,
  scopeQuery,
  specialistRequest,
  workspaceQuery,
} from '../../protocol/ledger/requests.ts'
import type { ResumableRun } from '../../protocol/ledger/resumable.ts'
import { scopeOf } from '../tasks/scope.ts'
import { findWorkspace } from '../workspace.ts'
import type { ResumableRuns } from './runs.ts'
import { Specialists } from './specialists.ts'

export function resumableRunRoutes(runsOf: (profileId: string) => ResumableRuns): Routes {
  const routes = createRoutes()

  /** The run is read only once the body has come, so that nothing is decided on an old state of it. */
  function withRun(context: ApiContext, act: (runs: ResumableRuns, run: ResumableRun) => unknown): Response {
    const runs = runsOf(context.get('profileId'))
    return reply(context, act(runs, runs.require(context.req.param('id') ?? '')))
  }

  /** List resumable runs. */
  routes.get('/runs', (context) => {
    const { profileId, workspace } = scopeOf(context, readQuery(context, scopeQuery).folder)
    return reply(context, runsOf(profileId).list(workspace))
  })

  /** Create a resumable run. */
  routes.post('/runs', async (context) => {
    const request = await readBody(context, runRequest)
    return reply(context, runsOf(context.get('profileId')).create(request), 201)
  })

  /** Read a resumable run. */
  routes.get('/runs/:id', (context) => withRun(context, (runs, run) => runs.detail(run)))

  /** Start a resumable run. */
  routes.post('/runs/:id/start', (context) => withRun(context, (runs, run) => runs.move(run, 'running')))

  /** Pause a resumable run. */
  routes.post('/runs/:id/pause', (context) => withRun(context, (runs, run) => runs.move(run, 'paused')))

  /** Resume a run. */
  routes.post('/runs/:id/resume', (context) => withRun(context, (runs, run) => runs.resume(run)))

  /** End a resumable run. */
  routes.post('/runs/:id/end', async (context) => {
    const { status } = await readBody(context, runEnding)
    return withRun(context, (runs, run) => runs.move(run, status))
  })

  /** Record a phase checkpoint. */
  routes.post('/runs/:id/checkpoints', async (context) => {
    const phase = await readBody(context, phaseRequest)
    return withRun(context, (runs, run) => runs.checkpoint(run, phase))
  })

  /** Ask a person to approve a run's next step. */
  routes.post('/runs/:id/approvals', async (context) => {
    const request = await readBody(context, approvalRequest)
    return withRun(context, (runs, run) => runs.requestApproval(run, request))
  })

  /** Ask whether a run may take a risky action. */
  routes.post('/runs/:id/authorize', async (context) => {
    const action = await readBody(context, riskyAction)
    return withRun(context, (runs, run) => runs.authorize(run, action))
  })

  return routes
}

export function specialistRoutes(database: Database, changed: Signal<{ profileId: string }>): Routes {
  const routes = createRoutes()

  function specialistsOf(
    context: ApiContext,
    folder = readQuery(context, workspaceQuery).folder,
  ): Specialists {
    return new Specialists(database, context.get('profileId'), findWorkspace(folder))
  }

  /** List a workspace's specialists. */
  routes.get('/specialists', (context) => reply(context, specialistsOf(context).list()))

  /** Read a specialist. */
  routes.get('/specialists/:id', (context) =>
    reply(context, specialistsOf(context).require(context.req.param('id'))),
  )

  /** Remove a specialist. */
  routes.delete('/specialists/:id', (context) => {
    const removed = specialistsOf(context).remove(context.req.param('id'))
    changed.emit({ profileId: context.get('profileId') })
    return reply(context, removed)
  })

  /** Register a specialist. */
  routes.post('/specialists', async (context) => {
    const { folder, ...specialist } = await readBody(context, specialistRequest)
    const registered = specialistsOf(context, folder).register(specialist)
    changed.emit({ profileId: context.get('profileId') })
    return reply(context, registered, 201)
  })

  return routes
}
