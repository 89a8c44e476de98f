import type { ServerResponse } from 'node:http'
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import { toRow } from '../items/row.ts'
import { SECOND } from '../platform/clock.ts'
import { type ApiContext, createRoutes, type Routes, readBody, readQuery, reply } from '../platform/http.ts'
import { requiresToken } from '../protocol/config.ts'
import type { PushedEvent } from '../protocol/daemon.ts'
import { HelmError } from '../protocol/errors.ts'
import { eventsQuery, navigateRequest } from '../protocol/requests.ts'
import { PROFILE_HEADER } from '../protocol/values.ts'
import type { Services } from './services.ts'

const MAX_STREAMS = 200
/** A browser opens six connections to a server at most. With a stream on each, no request would get through. */
const MAX_WINDOWS_OF_A_BROWSER = 4
const MAX_BACKLOG_BYTES = 8 * 1024 * 1024
const HEARTBEAT = 25 * SECOND
const PROBLEM_CHECK = 2 * SECOND
const EXTENSION_EVENTS: PushedEvent['type'][] = ['hello', 'item', 'queue', 'profile']

/** `GET /events`. Events are not replayed: a client subscribes, then reads what it has missed. */
export function eventRoutes(services: Services): Routes {
  const routes = createRoutes()
  /** With the paired client of each. */
  const appStreams = new Map<ServerResponse, string>()
  let openStreams = 0

  /**
   * Follow changes as they happen.
   * @events PushedEvent
   */
  routes.get('/events', (context) => {
    const reference = readQuery(context, eventsQuery).item
    const itemId = reference ? services.items.of(context.get('profileId')).require(reference).id : null
    if (openStreams >= MAX_STREAMS) {
      throw new HelmError('unavailable', `${MAX_STREAMS} event streams are open. Close one.`)
    }
    const caller = context.get('caller')
    if (caller.kind === 'app') assertRoomForWindow([...appStreams.values()], caller.clientId)

    const { outgoing } = context.env
    if (outgoing.destroyed) return RESPONSE_ALREADY_SENT
    outgoing.writeHead(200, { 'Content-Type': 'text/event-stream' })
    const subscriptions = subscribe(context, itemId, services)
    const heartbeat = setInterval(() => write(outgoing, ':\n\n'), HEARTBEAT)
    openStreams++
    if (caller.kind === 'app') appStreams.set(outgoing, caller.clientId)
    outgoing.on('close', () => {
      openStreams--
      appStreams.delete(outgoing)
      clearInterval(heartbeat)
      for (const unsubscribe of subscriptions) unsubscribe()
    })
    return RESPONSE_ALREADY_SENT
  })

  /** Send the app's windows to a route, and count them. */
  routes.post('/app/navigate', async (context) => {
    if (context.get('caller').kind !== 'control') {
      throw new HelmError('forbidden', "Only the control token can move the app's windows. Use `helm app`.")
    }
    const { route } = await readBody(context, navigateRequest)
    if (route) for (const stream of appStreams.keys()) push(stream, { type: 'navigate', route })
    return reply(context, { windows: appStreams.size })
  })

  return routes
}

function assertRoomForWindow(openFor: string[], clientId: string): void {
  if (openFor.filter((id) => id === clientId).length < MAX_WINDOWS_OF_A_BROWSER) return
  throw new HelmError(
    'unavailable',
    `This browser has ${MAX_WINDOWS_OF_A_BROWSER} other windows of Helm open, which is all that it can keep up to date. Close one.`,
  )
}

function subscribe(context: ApiContext, itemId: string | null, services: Services): (() => void)[] {
  const { items, timeline, queue, profiles, config, credentials, reviewStore, governance } = services
  const { outgoing } = context.env
  const caller = context.get('caller')
  function send(event: PushedEvent): void {
    if (caller.kind === 'extension' && !EXTENSION_EVENTS.includes(event.type)) return
    push(outgoing, event)
  }

  // A stream follows the active Profile, unless a caller with a token has named one.
  const isPinned = caller.kind !== 'local' && context.req.header(PROFILE_HEADER) !== undefined
  const profileId = (): string => (isPinned ? context.get('profileId') : profiles.active.id)
  const isWanted = (owner: string, id: string): boolean => owner === profileId() && (itemId ?? id) === id

  let lastQueue = ''
  function sendQueue(): void {
    const status = queue.status(profileId())
    if (JSON.stringify(status) === lastQueue) return
    lastQueue = JSON.stringify(status)
    send({ type: 'queue', queue: status })
  }

  // These have no signal of their own, and reading them costs no query.
  const readProblems = (): string => {
    const sources = services.poller.status(profileId())
    const errors = [...sources, ...services.watcher.status(profileId())].flatMap(({ error }) => error ?? [])
    const reached = sources.flatMap(({ place, polledAt }) => (polledAt ? [place] : []))
    return JSON.stringify([errors, reached, services.warnings()])
  }
  let lastProblems = readProblems()
  function checkProblems(): void {
    const problems = readProblems()
    if (problems !== lastProblems) send({ type: 'outside' })
    lastProblems = problems
  }
  const problemCheck = setInterval(checkProblems, PROBLEM_CHECK)

  send({ type: 'hello', profileId: profileId() })
  return [
    () => clearInterval(problemCheck),
    items.changed.on(
      (item) => isWanted(item.profileId, item.id) && send({ type: 'item', item: toRow(item) }),
    ),
    timeline.appended.on(
      ({ profileId: owner, entry }) => isWanted(owner, entry.itemId) && send({ type: 'timeline', entry }),
    ),
    reviewStore.changed.on(
      (item) => isWanted(item.profileId, item.id) && send({ type: 'review', itemId: item.id }),
    ),
    governance.records.changed.on(
      ({ profileId: owner, task }) =>
        isWanted(owner, task.item?.id ?? '') && send({ type: 'ledger', taskId: task.task_id }),
    ),
    governance.changed.on(
      ({ profileId: owner }) => isWanted(owner, '') && send({ type: 'ledger', taskId: null }),
    ),
    governance.approvals.changed.on(
      ({ profileId: owner }) => isWanted(owner, '') && send({ type: 'approvals' }),
    ),
    // A title may hold a command line, which a caller without a token is not to see.
    services.terminals.changed.on(
      (event) => caller.kind !== 'local' && !itemId && event.profileId === profileId() && send(event),
    ),
    services.announced.on(
      (event) => caller.kind !== 'local' && isWanted(event.profileId ?? profileId(), '') && send(event),
    ),
    ...(caller.kind === 'app' ? [services.toWindows.on(send)] : []),
    queue.changed.on(sendQueue),
    profiles.changed.on(({ activeProfileId, generation }) =>
      send({ type: 'profile', activeProfileId, generation }),
    ),
    config.changed.on((changed) =>
      requiresToken(changed) && caller.kind === 'local' ? outgoing.destroy() : send({ type: 'config' }),
    ),
    // A client may see a problem that comes and goes between two checks, and must then hear of its end.
    services.statusRead.on(checkProblems),
    credentials.revoked.on((id) => 'clientId' in caller && caller.clientId === id && outgoing.destroy()),
  ]
}

function push(outgoing: ServerResponse, event: PushedEvent): void {
  write(outgoing, `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
}

/** A client that has stopped reading is dropped rather than buffered for without end. */
function write(outgoing: ServerResponse, text: string): void {
  if (outgoing.writableLength > MAX_BACKLOG_BYTES) outgoing.destroy()
  else if (!outgoing.destroyed) outgoing.write(text)
}
