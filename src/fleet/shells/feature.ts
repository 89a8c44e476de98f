import * as z from 'zod'
import type { Feature } from '../../platform/feature.ts'
import { type ApiContext, createRoutes, readBody, reply } from '../../platform/http.ts'
import type { FeatureEvent } from '../../protocol/daemon.ts'
import { parseTarget, type Target } from '../../protocol/shells.ts'
import type { ShellOverview } from './overview.ts'

const targetRequest = z.strictObject({ target: z.string().max(400) })

/** The shells of the fleet and their activity, for the app. Nothing is loaded or watched until it asks. */
export function createShells({ announce }: { announce(event: FeatureEvent): void }): Feature {
  const routes = createRoutes()
  let loading: Promise<ShellOverview> | undefined

  function overview(): Promise<ShellOverview> {
    loading ??= import('./overview.ts').then(
      ({ ShellOverview }) => new ShellOverview((type) => announce({ type, profileId: null })),
    )
    return loading
  }

  async function targetOf(context: ApiContext): Promise<Target> {
    return parseTarget((await readBody(context, targetRequest)).target)
  }

  /** List the shells of each host. */
  routes.get('/shells', async (context) => reply(context, (await overview()).list()))

  /** Read the latest records of the audit log. */
  routes.get('/shells/activity', async (context) => reply(context, (await overview()).activity()))

  /** Ask each host for its shells again. */
  routes.post('/shells/refresh', async (context) => reply(context, (await overview()).refresh()))

  /** Get the command that attaches to a shell. */
  routes.post('/shells/attach', async (context) =>
    reply(context, { command: await (await overview()).attachCommand(await targetOf(context)) }),
  )

  /** Close a shell. */
  routes.post('/shells/close', async (context) =>
    reply(context, await (await overview()).close(await targetOf(context))),
  )

  return { routes, start() {} }
}
