import { toast } from 'sonner'
import type { ItemCommand } from '../../protocol/client.ts'
import type { ItemDetail } from '../../protocol/items.ts'
import { itemLink } from '../../protocol/links.ts'
import { openInOkena } from '../../protocol/okena.ts'
import type { SelectionRequest } from '../../protocol/requests.ts'
import { plural } from '../../protocol/text.ts'
import type { Status } from '../../protocol/values.ts'
import { client } from '../daemon/client.ts'
import { openPlanning } from '../plan/planning-session.tsx'
import { hasUnseenCommits } from '../review/unseen.ts'
import { nextInInbox } from '../sidebar/list-state.ts'
import { currentRoute, itemPath, navigate } from '../state/route.ts'
import { openTerminal, takeOver } from '../terminals/actions.ts'
import { confirm } from '../ui/confirm.tsx'
import { openExternal } from '../ui/external-link.tsx'
import { cleanUp, forceIfAsked } from '../ui/force-if-asked.ts'
import { offerUndo } from '../ui/undo.ts'
import type { DialogId } from './item-dialogs.tsx'
import type { ItemCommandId } from './offers.ts'

/** Those that open something on the Item's page are bound by that page. */
export type ActionId = Exclude<
  ItemCommandId,
  DialogId | 'item.followUp' | 'item.answer' | 'item.addBlocker' | 'item.addDependant' | 'item.apply'
>

/** What each command does to the Item. A refusal is thrown. */
export function actionsOn(
  item: ItemDetail,
  selection: SelectionRequest,
): Record<ActionId, () => Promise<unknown>> {
  const send = (command: ItemCommand, body?: object): Promise<unknown> =>
    client.command(item.id, command, body)
  const moveTo = (status: Status) => () => send('status', { status })
  const executionMode = item.executionMode === 'loop' ? 'loop' : 'agent'
  return {
    'item.approve': () => decide(item, 'approved', () => send('approve', selection)),
    'item.reject': () => decide(item, 'rejected', () => send('reject')),
    'item.done': () => decide(item, 'marked done', moveTo('done')),
    'item.drop': () => decide(item, 'archived', moveTo('cancelled')),
    // An Undo could not bring back the question or the reason that this drops from an Active Item.
    'item.manual':
      item.status === 'active' ? moveTo('active') : () => decide(item, 'is yours', moveTo('active')),
    'item.enqueue': () => handOver(item, 'queued', () => send('enqueue', selection)),
    'item.start': () => handOver(item, 'started', () => send('start', { ...selection, executionMode })),
    'item.plan': () => openPlanning(item, selection),
    'item.resume': () => send('resume', selection),
    'item.retry': () => send('retry', selection),
    'item.retryFresh': () => send('retry', { ...selection, fresh: true }),
    'item.reopen': item.status === 'failed' ? () => send('reopen') : moveTo('review'),
    'item.cancel': async () => (await confirmCancel(item)) && send('cancel'),
    'item.repair': () => send('repair'),
    'item.updateBase': () => send('update-base'),
    'item.openPr': () => send('open-pr'),
    'item.keep': () => keep(item),
    'item.merge': async () =>
      (await confirmMerge(item)) &&
      forceIfAsked(['checks_failed'], 'Merge anyway', (extra) =>
        client.command(item.id, 'merge', {
          commit: item.links.pr ? item.pullRequest?.headCommit : undefined,
          ...extra,
        }),
      ),
    'item.clean': () => cleanUp((extra) => client.command(item.id, 'clean', extra)),
    'item.restore': () => send('restore'),
    'item.editor': () => send('open-editor'),
    'item.terminal': () =>
      openTerminal({
        item: item.id,
        name: item.workspace ? item.number : `${item.number} (no workspace yet)`,
      }),
    'item.okena': async () => toast((await openInOkena(client.call, item.id)).hint),
    'item.takeOver': async () => (await confirmTakeOver(item)) && takeOver(item.id),
    'item.refresh': () => send('refresh'),
    'item.triage': () => send('ai/assess'),
    'item.nameTitle': () => send('ai/display-name'),
    'item.nameBranch': () => send('ai/branch-name'),
    'item.sourceTask': () => send('source-task'),
    'item.viewPr': async () => openExternal(item.links.pr?.url ?? ''),
    'item.viewSource': async () => openExternal(item.links.source?.url ?? ''),
    async 'item.copy'() {
      await navigator.clipboard.writeText(itemLink(item))
      toast('Link copied')
    },
  }
}

/** Runs `act`, and if that was triage, goes on to the next Item in Inbox. Says whether it did. */
async function thenNextInInbox(item: ItemDetail, act: () => Promise<unknown>): Promise<boolean> {
  const next = item.status === 'inbox' ? nextInInbox(item.id) : undefined
  await act()
  const route = currentRoute()
  if (!next || route.page !== 'item' || route.reference !== item.id) return false
  navigate(itemPath(next.id))
  return true
}

/** A single key makes these, so each can be taken back. */
async function decide(item: ItemDetail, outcome: string, act: () => Promise<unknown>): Promise<void> {
  await thenNextInInbox(item, act)
  offerUndo(`${item.number} ${outcome}`, async () => {
    await client.command(item.id, 'status', { status: item.status })
    navigate(itemPath(item.id))
  })
}

async function handOver(item: ItemDetail, outcome: string, act: () => Promise<unknown>): Promise<void> {
  if (!(await thenNextInInbox(item, act))) return
  toast(`${item.number} ${outcome}`, {
    action: { label: 'Show', onClick: () => navigate(itemPath(item.id)) },
  })
}

async function confirmCancel({ status, number }: ItemDetail): Promise<boolean> {
  const text = 'The agent is stopped. Its work so far is kept, and you can resume it.'
  return status !== 'running' || confirm({ title: `Stop ${number}?`, text, action: 'Stop the run' })
}

async function confirmTakeOver({ status, number }: ItemDetail): Promise<boolean> {
  const text =
    "The run is stopped with its work kept, and the agent's session goes on with you in a terminal."
  return status !== 'running' || confirm({ title: `Take over ${number}?`, text, action: 'Take over' })
}

async function confirmMerge({ id, number, links, baseRef, pullRequest }: ItemDetail): Promise<boolean> {
  const effect = links.pr
    ? `${links.pr.label} is merged into \`${pullRequest?.baseBranch ?? baseRef}\` on GitHub.`
    : `The branch is merged into \`${baseRef}\` in your repository. Nothing is pushed.`
  const { comments } = await client.review(id)
  const text = [
    effect,
    hasUnseenCommits(id) && 'That includes new commits that you have not seen.',
    comments.length > 0 &&
      `You have ${plural(comments.length, 'pending comment')} that the agent has not seen.`,
  ]
    .filter(Boolean)
    .join(' ')
  return confirm({ title: `Merge ${number}?`, text, action: 'Merge' })
}

export async function keep(item: Pick<ItemDetail, 'id' | 'number' | 'group'>): Promise<void> {
  const others = plural((item.group?.size ?? 1) - 1, 'other')
  const text = `It goes on to its pull request or merge. The ${others} go to the archive, from where you can bring them back.`
  if (!(await confirm({ title: `Keep ${item.number}?`, text, action: 'Keep this one' }))) return
  await client.command(item.id, 'keep')
  navigate(itemPath(item.id))
}
