import { unescape as unescapeQuery } from 'node:querystring'
import type { MiddlewareHandler } from 'hono'
import { matchedRoutes } from 'hono/route'
import type { Items } from '../../items/store.ts'
import type { ConfigFile } from '../../platform/config/config-file.ts'
import type { Api, ApiContext, Caller } from '../../platform/http.ts'
import type { Profiles } from '../../profiles/profiles.ts'
import { requiresToken } from '../../protocol/config.ts'
import { HelmError } from '../../protocol/errors.ts'
import { PROFILE_HEADER } from '../../protocol/values.ts'
import type { Credentials } from './credentials.ts'
import { checkHost, checkOrigin, comesFromPage } from './origin.ts'
import { isOwnUser } from './peer.ts'

const HOW_TO_AUTHORIZE =
  'Send "Authorization: Bearer <token>"; the control token is in ~/.helm/local-api-token.'
const HOW_TO_CONNECT = '`helm mcp config` shows how to set up a client.'

const MCP_ROUTE = /^\w+ \/mcp$/
const ITEM_ROUTES = /^\w+ \/api\/items(\/|$)/
/** What agents are meant to call: MCP, checks of files and edits, and governed commands, whose routes narrow it further. */
const HARNESS_ROUTES = [
  MCP_ROUTE,
  /^POST \/api\/(edits\/[\w-]+|files\/(validate|diagnose))$/,
  /^POST \/api\/ledger\/(preflight|memory|tasks(\/[^/]+\/\w+)?)$/,
  /^GET \/api\/ledger\/(policies|tasks\/[^/]+|approvals\/[^/]+(\/answer)?)$/,
]
/**
 * The other routes have the daemon read files or run git in the workspace. A sandboxed agent could turn that against
 * it, with a link to a secret or a nested repository whose config names a command.
 */
const SANDBOXED_ROUTES = [MCP_ROUTE, /^POST \/api\/edits\/[\w-]+$/]
const OPEN_TO_ALL = /^(POST \/api\/access\/pair$|GET \/app(\/|$))/

/** What each caller may reach, matched against "METHOD /path". A new route is closed until it is listed. */
const PERMISSIONS: Record<Caller['kind'], RegExp[]> = {
  control: [/^/],
  app: [/^/],
  extension: [ITEM_ROUTES, /^GET \/api\/events$/],
  run: [/^GET \/api\/items\/[^/]+(\/|$)/],
  scheduled: [/^POST \/api\/scheduled-runs\/[^/]+\/report$/],
  terminal: [MCP_ROUTE],
  mcp: [MCP_ROUTE],
  local: [
    ITEM_ROUTES,
    /^GET \/(api\/(status|events|config|config\/full))?$/,
    /^POST \/api\/(queue\/\w+|poll\/trigger)$/,
  ],
  anonymous: [OPEN_TO_ALL],
}

interface Dependencies {
  config: ConfigFile
  credentials: Credentials
  profiles: Profiles
  items: Items
}

/** Runs before any route: who calls, whether they may, and which Profile they see. */
export function accessGuard(dependencies: Dependencies): MiddlewareHandler<Api> {
  return async (context, next) => {
    const { incoming, outgoing } = context.env
    checkHost(incoming, dependencies.config.current.server.host)
    checkOrigin(incoming)
    outgoing.setHeader('X-Content-Type-Options', 'nosniff')
    outgoing.setHeader('Cache-Control', 'no-store')
    if (incoming.headers.origin) {
      outgoing.setHeader('Access-Control-Allow-Origin', incoming.headers.origin)
      outgoing.setHeader('Vary', 'Origin')
    }
    if (context.req.method === 'OPTIONS') return preflight(context)

    const route = `${context.req.method.replace('HEAD', 'GET')} ${context.req.path}`
    const caller: Caller = OPEN_TO_ALL.test(route)
      ? { kind: 'anonymous' }
      : await identify(context, dependencies)
    // Where only this guard matches, no token would help.
    if (caller.kind === 'local' && matchedRoutes(context).length === 1) return context.notFound()
    authorize(caller, route, dependencies.items)
    context.set('caller', caller)
    context.set('profileId', profileFor(context, caller, dependencies.profiles))
    return next()
  }
}

function preflight(context: ApiContext): Response {
  return context.body(null, 204, {
    'Access-Control-Allow-Methods': 'GET, POST, PUT, DELETE',
    'Access-Control-Allow-Headers': `authorization, content-type, ${PROFILE_HEADER}`,
    'Access-Control-Allow-Private-Network': 'true',
  })
}

async function identify(context: ApiContext, { credentials, config }: Dependencies): Promise<Caller> {
  const { incoming } = context.env
  const { authorization } = incoming.headers
  if (authorization !== undefined) {
    const caller = credentials.identify(authorization.replace(/^Bearer\s+/i, ''))
    if (caller) return caller
    throw new HelmError(
      'unauthorized',
      `That token is wrong, revoked or expired. ${adviceFor(`${context.req.method} ${context.req.path}`)}`,
    )
  }
  const mayGoWithout = !requiresToken(config.current) && !comesFromPage(incoming)
  return { kind: mayGoWithout && (await isOwnUser(incoming.socket)) ? 'local' : 'anonymous' }
}

function authorize(caller: Caller, route: string, items: Items): void {
  const isListed = PERMISSIONS[caller.kind].some((pattern) => pattern.test(route))
  if (caller.kind === 'run') {
    if (caller.isSandboxed && !SANDBOXED_ROUTES.some((pattern) => pattern.test(route))) {
      throw new HelmError(
        'forbidden',
        "In the sandbox, a run's token is only for MCP and the edit policy. The tool item_get shows your Item, and checks_run runs its checks.",
      )
    }
    if (HARNESS_ROUTES.some((pattern) => pattern.test(route))) return
    const reference = route.split('/')[3] ?? ''
    if (isListed && items.of(caller.profileId).find(reference)?.id === caller.itemId) return
    throw new HelmError(
      'forbidden',
      "A run's token can only read its own Item and use the harness and MCP. Anything else is for a person to do.",
    )
  }
  if (isListed) return
  if (caller.kind === 'extension') {
    throw new HelmError('forbidden', "The extension's token is for Item routes only.")
  }
  if (caller.kind === 'scheduled') {
    throw new HelmError('forbidden', "A scheduled run's token can only send its report.")
  }
  if (caller.kind === 'terminal' || caller.kind === 'mcp') {
    throw new HelmError('forbidden', 'This token is for /mcp only. Anything else is for a person to do.')
  }
  throw new HelmError('unauthorized', `This request needs a token. ${adviceFor(route)}`)
}

function adviceFor(route: string): string {
  return MCP_ROUTE.test(route) ? HOW_TO_CONNECT : HOW_TO_AUTHORIZE
}

/** Naming the active Profile guards against a switch. Naming another is for looking on, with full rights only. */
function profileFor(context: ApiContext, caller: Caller, profiles: Profiles): string {
  if ('profileId' in caller) return caller.profileId
  const { active } = profiles
  const named = context.req.header(PROFILE_HEADER)
  if (named === undefined || named === active.id) return active.id
  const mayObserve = (caller.kind === 'control' || caller.kind === 'app') && context.req.method === 'GET'
  // A name is percent-encoded, since a header can't hold every letter.
  const profile = mayObserve ? profiles.find(unescapeQuery(named)) : undefined
  if (profile) return profile.id
  throw new HelmError(
    'profile_changed',
    `The active Profile is ${active.name}, not "${named}". \`helm profile list\` shows them.`,
  )
}
