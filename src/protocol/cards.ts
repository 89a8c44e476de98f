import type { AttemptPhase, TimelineEntry } from './attempts.ts'
import type { Deployment, ItemRow, WorkMode } from './items.ts'
import { describeLoop, describePlanStatus } from './plans.ts'
import { firstLine } from './text.ts'
import type { Status, Tone, Verdict } from './values.ts'

export interface Note {
  text: string
  tone: Tone
}

/** The little of an Item that a line in a list shows, so that ten thousand of them load at once. */
export interface Card {
  id: string
  number: string
  status: Status
  title: string
  projectSlug: string | null
  workMode: WorkMode | null
  /** Why it can't go on without a person. */
  attention: Note | null
  phase: AttemptPhase | null
  verdict: Verdict | null
  checks: 'passed' | 'failed' | 'flagged' | null
  pull: (Note & { label: string }) | null
  costUsd: number | null
  sibling: { groupId: string; position: number; size: number } | null
  waitingUntil: string | null
  /** The numbers of the Items that keep it from starting. */
  blockedBy: string[]
  /** How far its plan or its loop has come. */
  progress: string | null
  /** When it came into its state. */
  since: string
  updatedAt: string
}

export interface Board {
  cards: Card[]
  /** The latest thing that each running Item's agent has done. */
  activity: TimelineEntry[]
}

export function toCard(item: ItemRow): Card {
  const { verification, group, links } = item
  const verdict = verification.state === 'none' ? null : verification.state
  return {
    id: item.id,
    number: item.number,
    status: item.status,
    title: item.displayName ?? item.title,
    projectSlug: item.projectSlug,
    workMode: item.workMode,
    attention: attentionOf(item),
    phase: item.phase,
    verdict: item.assessment?.verdict ?? null,
    checks: verdict !== 'failed' && verification.flags.length > 0 ? 'flagged' : verdict,
    pull: links.pr && { label: links.pr.label.replace('PR ', ''), ...noteOnPull(item) },
    costUsd: item.costUsd,
    sibling: group && { groupId: group.id, position: group.position, size: group.size },
    waitingUntil: item.waitingUntil,
    blockedBy: item.blockedBy.map(({ number }) => number),
    progress: progressOf(item),
    since: item.completedAt ?? (item.status === 'ready' ? item.queuedAt : item.startedAt) ?? item.createdAt,
    updatedAt: item.updatedAt,
  }
}

export function progressOf({ status, loopProgress, planStatus }: ItemRow): string | null {
  if (status === 'running') return loopProgress && describeLoop(loopProgress)
  return planStatus && (status === 'active' || status === 'ready') ? describePlanStatus(planStatus) : null
}

const red = (text: string): Note => ({ text, tone: 'red' })
const amber = (text: string): Note => ({ text, tone: 'amber' })

/** A sibling whose pull request waits until a person keeps it. */
export function awaitsChoice({ id, group, links, delivery }: ItemRow): boolean {
  return (
    group !== null &&
    group.keptId !== id &&
    links.pr === null &&
    (delivery?.state === 'held' || delivery?.state === 'skipped')
  )
}

/** Work that merely waits to be read is in Review; this is for what has gone wrong or is one step from done. */
export function attentionOf(item: ItemRow): Note | null {
  const { status, verification, delivery, pullRequest: pull } = item
  if (item.question?.answer === null) return amber('Has a question')
  if (item.blockedReason) return amber('Blocked')
  if (status === 'active' && item.isSplit && item.blockedBy.length === 0) {
    return { text: 'Its tickets are done', tone: 'green' }
  }
  if (status === 'ready' || status === 'active') return noteOnBlockers(item)
  if (status === 'failed') return item.waitingUntil ? null : red('The run failed')
  if (status !== 'review' || delivery?.state === 'pending') return null
  // A sibling that fell short only ranks lower.
  if (awaitsChoice(item)) return null
  if (item.errorPhase === 'loop') return red('The loop did not finish')
  if (item.runOutcome === 'errored') return red('The agent did not finish')
  if (verification.state === 'failed') return red('Checks failed')
  if (delivery?.state === 'failed') return red('Could not push or open the pull request')
  if (delivery?.state === 'held') return amber(verification.flags.length > 0 ? 'Flagged' : 'Held back')
  if (pull?.state === 'closed') return amber('Pull request closed')
  if (pull?.state !== 'open') return null
  if (pull.hasConflicts) return red('Conflicts with its base')
  if (pull.ci === 'failing') return red('CI failed')
  if (pull.review === 'changes_requested') return amber('Changes requested')
  return pull.review === 'approved' && pull.ci !== 'pending'
    ? { text: 'Ready to merge', tone: 'green' }
    : null
}

/** An open blocker will get done. These two wait for ever unless somebody acts. */
function noteOnBlockers({ blockedBy }: ItemRow): Note | null {
  const stuck = blockedBy.find(({ reason }) => reason === 'cancelled' || reason === 'unlanded')
  if (!stuck) return null
  return amber(`${stuck.number} ${stuck.reason === 'cancelled' ? 'was cancelled' : 'has not landed'}`)
}

export function isProduction({ environment }: Deployment): boolean {
  return /^prod/i.test(environment)
}

/** The one thing to know of the Item's pull request. */
export function noteOnPull({ pullRequest: pull, deployState }: ItemRow): Note {
  const deployments = deployState?.deployments ?? []
  const failed = deployments.find(({ state }) => state === 'failure' || state === 'error')
  if (failed) return red(`${failed.environment} failed`)
  const live = deployments.filter(({ state }) => state === 'success')
  const furthest = live.find(isProduction) ?? live.at(-1)
  if (furthest) return { text: `in ${furthest.environment}`, tone: 'green' }

  if (!pull) return { text: '', tone: 'gray' }
  if (pull.state !== 'open') return { text: pull.state, tone: 'gray' }
  if (pull.hasConflicts) return red('conflicts')
  if (pull.ci === 'failing') return red('CI failing')
  if (pull.review === 'changes_requested') return amber('changes requested')
  if (pull.ci === 'pending') return { text: 'CI running', tone: 'gray' }
  if (pull.review === 'approved') return { text: 'approved', tone: 'green' }
  return pull.ci === 'passing' ? { text: 'CI passing', tone: 'green' } : { text: '', tone: 'gray' }
}

/** What a line in a list says is being done. Null for an entry that tells of nothing new. */
export function describeActivity(entry: TimelineEntry): string | null {
  switch (entry.type) {
    case 'tool_call':
      return `${entry.tool} ${firstLine(entry.text)}`.trim()
    case 'command_started':
      return `Running ${firstLine(entry.command)}`
    case 'phase':
    case 'message':
    case 'output':
      return firstLine(entry.text) || null
    case 'thinking':
      return 'Thinking'
    case 'attempt':
      return 'Starting'
    default:
      return null
  }
}
