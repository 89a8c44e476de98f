import type * as z from 'zod'
import {
  type ApiContext,
  createRoutes,
  type Routes,
  readBody,
  readJson,
  readQuery,
  reply,
  validateBody,
} from '../platform/http.ts'
import { validate } from '../platform/validation.ts'
import type { Profiles } from '../profiles/profiles.ts'
import { HelmError } from '../protocol/errors.ts'
import { emptyRequest, forceRequest } from '../protocol/requests.ts'
import {
  createScheduleRequest,
  historyQuery,
  optionalRevisionRequest,
  previewRequest,
  profileReference,
  reportRequest,
  revisionQuery,
  revisionRequest,
  updateScheduleRequest,
} from '../protocol/schedule-requests.ts'
import type { CadencePreview } from '../protocol/schedules.ts'
import { resolveCadence } from './cadence.ts'
import { assertRevision, assertUnarchived, type ScheduleEdits } from './edits.ts'
import type { StoredRun } from './run.ts'
import type { RunCommands } from './run-commands.ts'
import type { HistoryScope, RunStore } from './run-store.ts'
import type { ScheduleStore, StoredSchedule } from './schedule-store.ts'
import type { Scheduler } from './scheduler.ts'
import type { Tidier } from './tidier.ts'
import { isoOf, timesAfter } from './timetable.ts'
import type { ScheduleViews } from './views.ts'

const REPORT_BODY_BYTES = 64 * 1024

interface Dependencies {
  profiles: Profiles
  schedules: ScheduleStore
  runs: RunStore
  scheduler: Scheduler
  edits: ScheduleEdits
  runCommands: RunCommands
  tidier: Tidier
  views: ScheduleViews
}

interface Request<Body> {
  context: ApiContext
  profileId: string
  body: Body
  /** The one that the path names. */
  schedule(): StoredSchedule
  run(): StoredRun
}

export function scheduleRoutes(dependencies: Dependencies): Routes {
  const { profiles, schedules, runs, scheduler, edits, runCommands, tidier, views } = dependencies
  const routes = createRoutes()

  /**
   * These routes name their Profile, in the query or the body, and it need not be the active one.
   * @query profileReference
   */
  function route<Schema extends z.ZodType>(
    endpoint: `${string} /${string}`,
    schema: Schema,
    act: (request: Request<z.output<Schema>>) => unknown,
    status: 200 | 201 = 200,
  ): void {
    const [method = '', path] = endpoint.split(' ')
    routes.on(method, `/scheduled-runs${path === '/' ? '' : path}`, async (context) => {
      const json = await readJson(context)
      const named = validate(profileReference, Object.assign(context.req.query(), json), 'The request')
      const profileId = profiles.require(named.profileId).id
      const data = await act({
        context,
        profileId,
        body: validateBody(schema, json),
        schedule: () => schedules.require(profileId, context.req.param('id') ?? ''),
        run: () => runs.require(profileId, context.req.param('runId') ?? ''),
      })
      return reply(context, data, status)
    })
  }

  function scopeOf({ context, profileId, schedule }: Request<unknown>): HistoryScope {
    return { profileId, scheduleId: context.req.param('id') ? schedule().id : undefined }
  }

  /** List the schedules that are not archived. */
  route('GET /', emptyRequest, ({ profileId }) =>
    views.overview(profileId).schedules.filter(({ archivedAt }) => !archivedAt),
  )

  /** Create a schedule. */
  route(
    'POST /',
    createScheduleRequest,
    async ({ profileId, body }) => views.schedule(await edits.create(profileId, body)),
    201,
  )

  /** Read every schedule, and the state of the scheduler. */
  route('GET /overview', emptyRequest, ({ profileId }) => views.overview(profileId))

  /** Show the next times of a cadence. */
  route('POST /preview', previewRequest, async ({ body }): Promise<CadencePreview> => {
    const { cadence, timetable } = await resolveCadence(body)
    return { cadence, times: timesAfter(timetable, Date.now(), body.count).map(isoOf) }
  })

  for (const path of ['/history', '/:id/history'] as const) {
    /**
     * - history: List the runs of every schedule.
     * - :id/history: List a schedule's runs.
     */
    route(`GET ${path}`, emptyRequest, (request) =>
      runs.history(scopeOf(request), readQuery(request.context, historyQuery)).map((run) => views.run(run)),
    )

    /**
     * - history: Clear the history of every schedule.
     * - :id/history: Clear a schedule's history.
     */
    route(`DELETE ${path}`, emptyRequest, (request) => runs.clear(scopeOf(request)))
  }

  /** Read a scheduled run. */
  route('GET /runs/:runId', emptyRequest, ({ run }) => views.run(run()))

  /** Read a scheduled run with its prompt. */
  route('GET /runs/:runId/editor', emptyRequest, ({ run }) =>
    withPrompt(views.run(run()), runs.promptOf(run())),
  )
  for (const command of ['cancel', 'resolve'] as const) {
    /**
     * - cancel: Cancel a scheduled run.
     * - resolve: Mark a run that needs attention as dealt with.
     */
    route(`POST /runs/:runId/${command}`, optionalRevisionRequest, async ({ run, body }) => {
      assertRevision('That run', run(), body.revision)
      return views.run(await runCommands[command](run()))
    })
  }

  /** Remove a scheduled run's workspace. */
  route('POST /runs/:runId/clean', forceRequest, async ({ run, body }) =>
    views.run(await tidier.clean(run(), body.force ?? false)),
  )

  /** Read a schedule. */
  route('GET /:id', emptyRequest, ({ schedule }) => views.schedule(schedule()))

  /** Read a schedule with its prompt. */
  route('GET /:id/editor', emptyRequest, ({ schedule }) =>
    withPrompt(views.schedule(schedule()), schedules.promptOf(schedule())),
  )

  /** Change a schedule. */
  route('PUT /:id', updateScheduleRequest, async ({ schedule, body }) =>
    views.schedule(await edits.update({ ...schedule(), revision: body.revision }, body)),
  )

  /** Delete a schedule. */
  route('DELETE /:id', emptyRequest, ({ schedule, context }) => {
    const removed = views.schedule(schedule())
    edits.remove({ ...removed, ...readQuery(context, revisionQuery) })
    return removed
  })
  for (const command of ['enable', 'disable', 'archive', 'restore'] as const) {
    /**
     * - enable: Let a schedule fire.
     * - disable: Keep a schedule from firing.
     * - archive: Archive a schedule.
     * - restore: Restore an archived schedule.
     */
    route(`POST /:id/${command}`, revisionRequest, async ({ schedule, body }) =>
      views.schedule(await edits[command]({ ...schedule(), revision: body.revision })),
    )
  }

  /** Run a schedule now. */
  route(
    'POST /:id/run',
    optionalRevisionRequest,
    (request) => {
      const schedule = request.schedule()
      assertRevision(`"${schedule.name}"`, schedule, request.body.revision)
      assertUnarchived(schedule)
      return views.run(scheduler.runNow(schedule))
    },
    201,
  )

  /** Report a scheduled run's result, with that run's own token. */
  routes.post('/scheduled-runs/:runId/report', async (context) => {
    const caller = context.get('caller')
    const runId = context.req.param('runId')
    if (caller.kind !== 'scheduled' || caller.runId !== runId) {
      throw new HelmError(
        'unauthorized',
        "A report needs that run's own token, $HELM_SCHEDULED_REPORT_CAPABILITY.",
      )
    }
    const request = await readBody(context, reportRequest, REPORT_BODY_BYTES)
    const run = runs.find(runId)
    if (!run) throw new HelmError('not_found', 'This run is no longer in the history, and takes no report.')
    const { id, state, reportKind, reportSummary, reportedAt } = runCommands.report(run, request)
    return reply(context, { id, state, reportKind, reportSummary, reportedAt })
  })

  return routes
}

function withPrompt<View extends { definition: object }>(view: View, prompt: string): View {
  return { ...view, definition: { ...view.definition, prompt } }
}
