import type { ReactNode } from 'react'
import { attentionOf } from '../../../protocol/cards.ts'
import type { ItemDetail } from '../../../protocol/items.ts'
import { formatTime, listSome } from '../../../protocol/text.ts'
import type { Tone } from '../../../protocol/values.ts'
import { CommandButton } from '../../commands/command-button.tsx'
import { useStatus } from '../../daemon/queries.ts'
import { Callout } from '../../ui/callout.tsx'
import { isAsking } from '../offers.ts'

interface Notice {
  tone: Tone
  title?: string | undefined
  text: string
  action?: ReactNode
}

/** What stands in the Item's way, or is worth knowing before anything else. */
export function Notices({ item }: { item: ItemDetail }): ReactNode {
  const isPaused = useStatus().data?.queue.paused ?? false
  const notices = [
    describeBlockers(item, isPaused) ?? describeWait(item),
    describeTrouble(item),
    ...describeRest(item),
  ].filter((notice) => notice !== null)
  if (notices.length === 0) return null
  return (
    <div className="flex flex-col gap-2">
      {notices.map((notice) => (
        <Callout key={`${notice.title} ${notice.text}`} {...notice} />
      ))}
    </div>
  )
}

function describeBlockers(
  { status, workMode, blockedBy, isSplit }: ItemDetail,
  isPaused: boolean,
): Notice | null {
  if (blockedBy.length === 0 || !['inbox', 'ready', 'active'].includes(status)) return null
  const title = `Waits for ${listSome(blockedBy.map(({ number }) => number))}`
  const stuck = blockedBy.find(({ reason }) => reason === 'cancelled' || reason === 'unlanded')
  if (stuck) {
    const text =
      stuck.reason === 'cancelled'
        ? `${stuck.number} was cancelled. Run it again, or remove the link.`
        : `${stuck.number} is Done, but its commits are not in this Item's base. Merge and push them, which Helm sees within minutes, or remove the link.`
    return { tone: 'amber', title, text }
  }
  if (isSplit && workMode !== 'agent')
    return { tone: 'gray', title, text: 'Its tickets have become Items, which do the work.' }
  const when = `once ${blockedBy.length === 1 ? 'that is' : 'those are'} Done${isPaused ? ', and the queue is resumed' : ''}`
  const text =
    workMode === 'agent'
      ? `It starts by itself ${when}.`
      : `It can't start yet. Queue it, and it starts by itself ${when}.`
  return { tone: 'gray', title, text }
}

function describeWait({
  status,
  workMode,
  waitingFor,
  waitingUntil,
  pullRequest,
}: ItemDetail): Notice | null {
  if (status !== 'ready' || workMode !== 'agent' || !waitingFor) return null
  return {
    tone: 'gray',
    title: pullRequest?.repairs.underWay.length ? 'A repair of its pull request is waiting' : 'Waiting',
    text: waitingUntil ? `${waitingFor} It goes on at ${formatTime(waitingUntil)}.` : waitingFor,
    // The queue may be paused without that being what holds this Item up.
    action: waitingFor.includes('helm queue resume') && (
      <>
        <CommandButton command="app.resume" />
        <CommandButton command="app.retryAgents">Try again</CommandButton>
      </>
    ),
  }
}

function describeTrouble(item: ItemDetail): Notice | null {
  const { status, errorMessage, delivery, waitingUntil, pullRequest } = item
  if (status === 'failed' && waitingUntil) {
    return {
      tone: 'amber',
      title: `Helm tries again at ${formatTime(waitingUntil)}`,
      text: errorMessage ?? '',
    }
  }
  if (item.blockedReason) {
    const action = <CommandButton command="item.manual">Unblock</CommandButton>
    return { tone: 'amber', title: 'Blocked', text: item.blockedReason, action }
  }
  // A question and a blocker are each told of in their own place.
  if (isAsking(item) || status === 'ready' || status === 'active') return null
  const attention = attentionOf(item)
  if (!attention) return status === 'review' && errorMessage ? { tone: 'red', text: errorMessage } : null
  // A flag has a notice of its own, below this one.
  const isFlag = item.verification.flags.includes(delivery?.reason ?? '')
  const deliveryReason = isFlag ? 'Helm pushes this work only when you ask.' : delivery?.reason
  const text = errorMessage ?? pullRequest?.repairs.blocked ?? deliveryReason ?? ''
  const title = text.startsWith(attention.text) ? undefined : attention.text
  const action = item.errorPhase?.startsWith('knowledge') && (
    <CommandButton command="settings.knowledge">Knowledge settings</CommandButton>
  )
  return { tone: attention.tone, title, text, action }
}

function describeRest({
  verification,
  delivery,
  sourceProblem,
  unsentFollowUp,
  status,
  source,
  question,
}: ItemDetail): Notice[] {
  const notices: Notice[] = verification.flags.map((text) => ({ tone: 'amber', text }))
  if (delivery?.state === 'pending' && delivery.reason) {
    notices.push({
      tone: 'amber',
      title: 'The pull request is not out yet, and Helm will try again',
      text: delivery.reason,
    })
  }
  if (sourceProblem)
    notices.push({
      tone: 'amber',
      title: source?.provider,
      text: sourceProblem,
      action: <CommandButton command="item.refresh">Try again</CommandButton>,
    })
  if (question?.answer)
    notices.push({
      tone: 'blue',
      title: 'The agent gets your answer when its turn ends',
      text: question.answer,
    })
  if (unsentFollowUp && status !== 'running')
    notices.push({ tone: 'blue', title: 'A follow-up has not reached the agent yet', text: unsentFollowUp })
  return notices
}
