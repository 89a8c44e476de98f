import { createRoutes, type Routes, readBody, reply } from '../../platform/http.ts'
import { pairingCodeRequest, pairRequest } from '../../protocol/requests.ts'
import type { Credentials } from './credentials.ts'
import { isOtherUser } from './peer.ts'

/** Anyone may try a code, so little is read from them. */
const MAX_PAIRING_BYTES = 1_000

export function accessRoutes(credentials: Credentials): Routes {
  const routes = createRoutes()

  /** Issue a one-time code with which a client pairs. */
  routes.post('/access/codes', async (context) => {
    const { kind } = await readBody(context, pairingCodeRequest)
    return reply(context, credentials.issueCode(kind), 201)
  })

  /** Trade a code for a token of the client's own. It needs no token. */
  routes.post('/access/pair', async (context) => {
    const { code, name } = await readBody(context, pairRequest, MAX_PAIRING_BYTES)
    const { socket } = context.env.incoming
    return reply(context, credentials.pair(code, name, await isOtherUser(socket)), 201)
  })

  /** List the paired clients. */
  routes.get('/access/clients', (context) => reply(context, credentials.clients()))

  /** Revoke a client's token. */
  routes.delete('/access/clients/:id', (context) =>
    reply(context, credentials.revoke(context.req.param('id'))),
  )

  return routes
}
