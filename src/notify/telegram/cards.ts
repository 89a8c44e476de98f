import { type Item, labelOf, taskContext } from '../../items/item.ts'
import { toRow } from '../../items/row.ts'
import { sha256 } from '../../platform/hash.ts'
import { toCard } from '../../protocol/cards.ts'
import type { Approval } from '../../protocol/ledger/approvals.ts'
import { revealControls, truncate } from '../../protocol/text.ts'
import { STATUS_NAMES } from '../../protocol/values.ts'
import { needOfItem } from '../needs.ts'
import type { Answer, Choice, SeenItem } from './offers.ts'
import type { BotServices, ItemCommand } from './services.ts'

/** Leaves room in a message for what stands around it. */
const MAX_QUOTED_LENGTH = 3_000

const COMMAND_LABELS: Record<ItemCommand, string> = {
  approve: 'Approve',
  start: 'Start',
  enqueue: 'Queue for the agent',
  reject: 'Reject',
}

export function seenOf({ items }: BotServices, item: Item): SeenItem {
  const { profileId, id, status, question } = item
  // Trackers sign the addresses of their files anew on each read.
  const task = `${item.title}\n${taskOf(items, item)}`.replace(/\?[^\s?]*\b(jwt|signature)=\S*/gi, '')
  return {
    profileId,
    id,
    status,
    since: toCard(toRow(item)).since,
    task: sha256(task),
    askedAt: question?.answer === null ? question.askedAt : null,
  }
}

export function itemCard(services: BotServices, item: Item): Answer {
  const seen = seenOf(services, item)
  const notice = needOfItem(item)?.notice
  const title = notice?.title ?? `${labelOf(item)}: In ${STATUS_NAMES[item.status]}`
  const heading = `${markOf(services, item.profileId)}${title}`
  const readAll = `helm show ${labelOf(item)}`
  if (seen.askedAt) {
    const question = quote(item.question?.text ?? '', readAll)
    return {
      text: paragraphs(`${heading}\n${item.title}`, question, 'Reply to this message to answer.'),
      asks: seen,
    }
  }
  const choices = choicesFor(item, seen)
  if (choices.length === 0)
    return { text: paragraphs(`${heading}\n${notice?.text ?? item.title}`, item.prUrl) }

  const origin = [item.projectSlug, item.source?.provider, item.source?.url].filter(Boolean).join(' · ')
  const task =
    item.tracker?.readAt === null
      ? 'Helm has not been able to read the task yet.'
      : taskOf(services.items, item)
  return { text: paragraphs(`${heading}\n${item.title}\n${origin}`, quote(task, readAll)), choices }
}

export function choicesFor(item: Item, seen: SeenItem): Choice[] {
  return commandsFor(item).map((command) => ({
    label: COMMAND_LABELS[command],
    action: { type: 'item', item: seen, command },
  }))
}

function commandsFor({ status, projectSlug, blockedBy, workMode }: Item): ItemCommand[] {
  const canRun = projectSlug !== null
  const offers: Record<ItemCommand, boolean> = {
    approve: status === 'inbox',
    reject: status === 'inbox',
    start: canRun && (status === 'inbox' || status === 'ready') && blockedBy.length === 0,
    enqueue: canRun && (status === 'inbox' || status === 'ready') && workMode !== 'agent',
  }
  return (Object.keys(offers) as ItemCommand[]).filter((command) => offers[command])
}

export function approvalCard(services: BotServices, profileId: string, approval: Approval): Answer {
  const { approval_id: approvalId, pending_action, risk_reason, resource } = approval
  const heading = `${markOf(services, profileId)}An action needs approval`
  const action = quote(pending_action, 'helm harness approvals')
  const refuse: Choice = {
    label: 'Refuse',
    action: { type: 'approval', profileId, approvalId, response: 'cancel' },
  }
  const approve: Choice = {
    label: 'Approve',
    action: { type: 'approval', profileId, approvalId, response: 'approve' },
  }
  return {
    text: paragraphs(heading, action, `${risk_reason}\nOn ${resource}`),
    // A command's end may matter most, so one that is cut can't be approved here.
    choices: pending_action.length > MAX_QUOTED_LENGTH ? [refuse] : [approve, refuse],
  }
}

/** Names the Profile, once there are several. */
export function markOf({ profiles }: BotServices, profileId: string): string {
  return profiles.state.profiles.length > 1 ? `[${profiles.require(profileId).name}] ` : ''
}

function taskOf(items: BotServices['items'], item: Item): string {
  const { description, comments = [] } = taskContext(item, items.of(item.profileId).texts(item))
  return paragraphs(description, ...comments.map(({ author, body }) => `${author}: ${body}`))
}

function quote(text: string, readAll: string): string {
  if (text.length <= MAX_QUOTED_LENGTH) return text
  return `${truncate(text, MAX_QUOTED_LENGTH)}\n\nThis is cut short. \`${readAll}\` has all of it.`
}

function paragraphs(...texts: (string | null | undefined)[]): string {
  const filled = texts.flatMap((text) => text?.trim() || [])
  return revealControls(filled.join('\n\n').replaceAll('\r\n', '\n'))
}
