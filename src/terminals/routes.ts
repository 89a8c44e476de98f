import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import type * as z from 'zod'
import { type ApiContext, createRoutes, type Routes, readBody, readQuery, reply } from '../platform/http.ts'
import type { Profiles } from '../profiles/profiles.ts'
import { HelmError } from '../protocol/errors.ts'
import {
  applyItemRequest,
  attachQuery,
  closeTerminalRequest,
  createGroupRequest,
  moveTerminalRequest,
  openTerminalRequest,
  readTerminalQuery,
  resumeTerminalRequest,
  sendRequest,
  sequenceRequest,
  takeOverRequest,
  updateGroupRequest,
  updateTerminalRequest,
} from '../protocol/terminal-requests.ts'
import { type ApplyDependencies, applyItem } from './apply-item.ts'
import { Attachments, type PairedClients } from './attachments.ts'
import { cliTypeRoutes } from './cli-types/routes.ts'
import type { Layout } from './layout.ts'
import { detectPiIntegration } from './pi-integration.ts'
import type { OwnedRecord } from './store.ts'
import { type TakeOverDependencies, takeOver } from './take-over.ts'

interface Dependencies extends TakeOverDependencies, ApplyDependencies {
  profiles: Profiles
  credentials: PairedClients
}

/** None lies under `/items`, which callers with fewer rights may reach: a terminal runs anything as the user. */
export function terminalRoutes(dependencies: Dependencies): Routes {
  const { terminals, profiles, credentials } = dependencies
  const routes = createRoutes()
  const attachments = new Attachments(terminals, credentials)

  const referenceOf = (context: ApiContext): string => context.req.param('id') ?? ''
  const recordOf = (context: ApiContext): OwnedRecord =>
    terminals.require(context.get('profileId'), referenceOf(context))
  const edit = <Result>(context: ApiContext, change: (layout: Layout) => Result): Result =>
    terminals.store.edit(context.get('profileId'), change)
  const command =
    <Schema extends z.ZodType>(
      schema: Schema,
      act: (record: OwnedRecord, request: z.output<Schema>) => unknown,
    ) =>
    async (context: ApiContext): Promise<Response> => {
      const request = await readBody(context, schema)
      return reply(context, await act(recordOf(context), request))
    }

  /** List the terminals and their groups. */
  routes.get('/terminals', async (context) => {
    await terminals.supervisor.settled()
    return reply(context, terminals.list(context.get('profileId')))
  })

  /** Open a terminal. */
  routes.post('/terminals', async (context) => {
    const request = await readBody(context, openTerminalRequest)
    return reply(context, await terminals.open(context.get('profileId'), request), 201)
  })

  /** Go on with an Item's agent session in a terminal. */
  routes.post('/terminals/take-over', async (context) => {
    const request = await readBody(context, takeOverRequest)
    return reply(context, await takeOver(dependencies, context.get('profileId'), request), 201)
  })

  /** Close every terminal of the Profile. */
  routes.post('/terminals/close', async (context) => {
    const { now = false } = await readBody(context, closeTerminalRequest)
    return reply(context, await terminals.closeAll(context.get('profileId'), now))
  })

  /** Read a terminal's state. */
  routes.get('/terminals/:id', async (context) => {
    await terminals.supervisor.settled()
    return reply(context, terminals.view(recordOf(context)))
  })

  /** Read a terminal's last lines. */
  routes.get('/terminals/:id/text', async (context) =>
    reply(context, await terminals.read(recordOf(context), readQuery(context, readTerminalQuery).lines)),
  )

  /**
   * Attach to a terminal.
   * @websocket
   */
  routes.get('/terminals/:id/attach', async (context) => {
    // As a GET it could name any Profile, but it types.
    if (context.get('profileId') !== profiles.active.id) {
      throw new HelmError(
        'profile_changed',
        `The active Profile is ${profiles.active.name}. Switch to attach.`,
      )
    }
    await attachments.accept(context, referenceOf(context), readQuery(context, attachQuery))
    return RESPONSE_ALREADY_SENT
  })

  /** Change a terminal. */
  routes.patch(
    '/terminals/:id',
    command(updateTerminalRequest, (record, request) => terminals.update(record, request)),
  )

  /** Send text to a terminal. */
  routes.post(
    '/terminals/:id/send',
    command(sendRequest, (record, request) => terminals.send(record, request)),
  )

  /** Type a sequence into a terminal. */
  routes.post(
    '/terminals/:id/sequence',
    command(sequenceRequest, (record, { sequence, mode = 'keys', writeId }) =>
      terminals.typist.type(record, sequence, { mode, writeId }),
    ),
  )

  /** Give an Item to a terminal's agent. */
  routes.post(
    '/terminals/:id/apply',
    command(applyItemRequest, (record, { item }) => applyItem(dependencies, record, item)),
  )

  /** Close a terminal. */
  routes.post(
    '/terminals/:id/close',
    command(closeTerminalRequest, (record, { now = false }) => terminals.close(record, now)),
  )

  /** Move a terminal to another Profile. */
  routes.post(
    '/terminals/:id/move',
    command(moveTerminalRequest, (record, { profile }) => terminals.move(record, profile)),
  )

  /** Resume a terminal's agent. */
  routes.post(
    '/terminals/:id/resume',
    command(resumeTerminalRequest, (record, { how = 'resume' }) => terminals.resume(record, how)),
  )

  /** Undo the closing of a terminal. */
  routes.post('/terminals/:id/undo', async (context) =>
    reply(context, await terminals.undoClose(recordOf(context))),
  )

  /** Restart a terminal. */
  routes.post('/terminals/:id/restart', async (context) =>
    reply(context, await terminals.restart(recordOf(context))),
  )

  /** Create a group of terminals. */
  routes.post('/terminal-groups', async (context) => {
    const request = await readBody(context, createGroupRequest)
    const group = edit(context, (layout) => layout.createGroup(request))
    return reply(context, group, 201)
  })

  /** Change a group. */
  routes.patch('/terminal-groups/:id', async (context) => {
    const request = await readBody(context, updateGroupRequest)
    const group = edit(context, (layout) =>
      layout.updateGroup(layout.requireGroup(referenceOf(context)), request),
    )
    return reply(context, group)
  })

  /** Remove a group. */
  routes.delete('/terminal-groups/:id', (context) => {
    const group = edit(context, (layout) => layout.removeGroup(layout.requireGroup(referenceOf(context))))
    return reply(context, group)
  })

  /** Tell whether Pi has the extension that reports its activity. */
  routes.get('/terminal-integrations', (context) => reply(context, { pi: detectPiIntegration() }))
  routes.route('/', cliTypeRoutes(terminals.cliTypes))

  return routes
}
