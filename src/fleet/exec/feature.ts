import { isAbsolute } from 'node:path'
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import * as z from 'zod'
import type { Database } from '../../platform/database.ts'
import type { Feature } from '../../platform/feature.ts'
import { type ApiContext, createRoutes, readBody, readQuery, reply } from '../../platform/http.ts'
import type { Log } from '../../platform/log.ts'
import type { FeatureEvent } from '../../protocol/daemon.ts'
import { EXEC_LIMITS, EXEC_SOURCES, EXEC_STATES, type ExecRun } from '../../protocol/exec.ts'
import { isAlias } from '../../protocol/shells.ts'
import { revealControls } from '../../protocol/text.ts'
import { History } from './history.ts'
import type { Runs } from './runs.ts'

const argument = z.string().refine((text) => !text.includes('\0'), 'must not hold a NUL')
const path = argument.refine(isAbsolute, 'must be an absolute path')

const runRequest = z
  .strictObject({
    alias: z.string().refine(isAlias, 'must be "local" or a Host of the ssh config'),
    cmd: argument.max(EXEC_LIMITS.commandCharacters).refine((cmd) => cmd.trim(), 'must not be empty'),
    source: z.enum(EXEC_SOURCES).default('agent'),
    raw: z.boolean().optional(),
    detach: z.boolean().optional(),
    caller: z
      .strictObject({
        pid: z.int(),
        ppid: z.int(),
        folder: path,
        env: z.record(argument, argument),
        sshConfigFile: path.nullable(),
        auditFile: path,
      })
      .optional(),
  })
  // Bytes would carry an echoed password past the redactor.
  .refine(({ raw, source }) => !raw || source === 'agent', { path: ['raw'], error: 'is for "agent" only' })

const passwordRequest = z.strictObject({
  password: z
    .string()
    // A terminal on macOS takes no longer line.
    .max(250)
    .refine(
      (text) => !text.includes('\n') && revealControls(text) === text,
      'must be one line of plain text',
    ),
})

const historyQuery = z.object({
  alias: z.string().optional(),
  state: z.enum(EXEC_STATES).optional(),
  limit: z.coerce.number().int().min(1).optional(),
})

interface Dependencies {
  database: Database
  log: Log
  announce(event: FeatureEvent): void
}

/** These routes run any command, so the access guard lists them for no caller but the control token and the app. */
export function createExec({ database, log, announce }: Dependencies): Feature {
  const history = new History(database)
  let loading: Promise<Runs> | undefined
  function runs(): Promise<Runs> {
    loading ??= import('./runs.ts').then(
      ({ Runs }) => new Runs(history, log, () => announce({ type: 'exec-runs', profileId: null })),
    )
    return loading
  }
  async function withPrompt<Run extends ExecRun>(run: Run): Promise<Run> {
    return { ...run, prompt: (await loading)?.promptOf(run.id) }
  }
  const idOf = (context: ApiContext): number => Number(context.req.param('id'))
  const routes = createRoutes()

  /**
   * Run a command on a host, and follow its output. With `detach`, the reply is the run as JSON.
   * @events ExecEvent
   */
  routes.post('/exec/runs', async (context) => {
    const { detach, ...request } = await readBody(context, runRequest)
    if (detach) return reply(context, await (await runs()).startDetached(request))
    await (await runs()).stream(request, context.env.outgoing)
    return RESPONSE_ALREADY_SENT
  })

  /** List the commands that were run on hosts. */
  routes.get('/exec/runs', async (context) => {
    const listed = history.list(readQuery(context, historyQuery))
    return reply(context, await Promise.all(listed.map(withPrompt)))
  })

  /** Read a run with its output. */
  routes.get('/exec/runs/:id{\\d+}', async (context) =>
    reply(context, await withPrompt(history.detail(idOf(context)))),
  )

  /** Answer a run's password prompt. */
  routes.post('/exec/runs/:id{\\d+}/password', async (context) => {
    const { password } = await readBody(context, passwordRequest)
    return reply(context, (await runs()).answerPassword(idOf(context), password))
  })

  /** Cancel a command on a host. */
  routes.post('/exec/runs/:id{\\d+}/cancel', async (context) =>
    reply(context, await (await runs()).cancel(idOf(context))),
  )
  return { routes, start: () => history.interruptAll() }
}
