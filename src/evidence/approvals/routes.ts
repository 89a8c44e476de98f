import {
  type ApiContext,
  createRoutes,
  type Routes,
  readBody,
  readQuery,
  reply,
} from '../../platform/http.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { Approval } from '../../protocol/ledger/approvals.ts'
import { answerRequest, approvalQuery } from '../../protocol/ledger/requests.ts'
import { ownName } from '../own-name.ts'
import type { TaskRecords } from '../tasks/records.ts'
import { assertMayReach } from '../tasks/scope.ts'
import { waitWhileConnected } from '../waiting.ts'
import type { Approvals } from './approvals.ts'

export function approvalRoutes({
  approvals,
  records,
}: {
  approvals: Approvals
  records: TaskRecords
}): Routes {
  const routes = createRoutes()

  function approvalOf(context: ApiContext): Approval {
    const profileId = context.get('profileId')
    const approval = approvals.require(profileId, context.req.param('id') ?? '')
    if (context.get('caller').kind !== 'run') return approval
    if (approval.task_kind !== 'command') throw new HelmError('forbidden', "That approval is not this run's.")
    assertMayReach(context, records.require(profileId, approval.task_id))
    return approval
  }

  /** List the pending approvals, or the latest of all. */
  routes.get('/approvals', (context) => {
    const profileId = context.get('profileId')
    const { all } = readQuery(context, approvalQuery)
    return reply(context, all ? approvals.latest(profileId) : approvals.pending(profileId))
  })

  /** Read an approval. */
  routes.get('/approvals/:id', (context) => reply(context, approvalOf(context)))

  /** Wait until an approval is no longer pending. */
  routes.get('/approvals/:id/answer', async (context) => {
    await waitWhileConnected(context, approvals.changed, () => approvalOf(context).status !== 'pending')
    return reply(context, approvalOf(context))
  })

  /** Answer an approval. */
  routes.post('/approvals/:id/answer', async (context) => {
    const { response, responder = ownName() } = await readBody(context, answerRequest)
    return reply(
      context,
      approvals.answer(context.get('profileId'), context.req.param('id'), response, responder),
    )
  })

  return routes
}
