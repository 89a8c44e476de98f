import { attentionOf, awaitsChoice } from '../../protocol/cards.ts'
import type { ItemDetail } from '../../protocol/items.ts'
import type { PlanStatus } from '../../protocol/plans.ts'
import type { Status } from '../../protocol/values.ts'
import type { CommandId } from '../commands/table.ts'
import type { ItemTab } from '../state/route.ts'

// What can be done with an Item as it stands. The daemon has the last word; this only keeps dead ends off the screen.

export type ItemCommandId = Exclude<Extract<CommandId, `item.${string}`>, 'item.primary' | 'item.unlink'>

const ENDED: Status[] = ['review', 'done', 'failed', 'cancelled']
const UNSTARTED: Status[] = ['inbox', 'ready', 'active']

export function hasEnded({ status }: ItemDetail): boolean {
  return ENDED.includes(status)
}

export function isAsking({ question }: ItemDetail): boolean {
  return question?.answer === null
}

/** It waits for an answer, or for what its agent says is in the way. */
function isHeldUp(item: ItemDetail): boolean {
  return isAsking(item) || item.blockedReason !== null
}

function hasPlan({ planStatus }: ItemDetail): boolean {
  return planStatus !== null && planStatus.stage !== 'planning'
}

/** Not one that a person has taken back after its run. */
export function isInPlanning({ status, plannedAt, workMode, verification }: ItemDetail): boolean {
  return status === 'active' && plannedAt !== null && workMode !== 'agent' && verification.commit === null
}

function needsRepair({ pullRequest: pull }: ItemDetail): boolean {
  return (
    pull?.state === 'open' &&
    (pull.hasConflicts === true || pull.ci === 'failing' || pull.review === 'changes_requested')
  )
}

export function offersFor(item: ItemDetail): Record<ItemCommandId, boolean> {
  const { status, links, delivery, workspace, pullRequest: pull } = item
  const isIn = (...statuses: Status[]): boolean => statuses.includes(status)
  const canRun = item.projectSlug !== null
  const canBegin = canRun && isIn(...UNSTARTED) && !isAsking(item)
  const canPlan = canBegin && item.kind === 'solve' && links.pr === null
  const hasSpec = item.kind === 'loop' || hasPlan(item)
  const canLink = canRun && !isIn('done', 'cancelled')
  const hasWork = status === 'review' && item.branchName !== null && delivery?.state !== 'pending'
  const hasOpenPull = links.pr !== null && (pull?.state ?? 'open') === 'open'
  const isWorktree = workspace?.mode === 'worktree' && status !== 'running'
  return {
    'item.approve': status === 'inbox',
    'item.answer': isAsking(item),
    'item.start': canBegin && item.blockedBy.length === 0 && (status !== 'active' || item.plannedAt !== null),
    'item.enqueue': canBegin && item.workMode !== 'agent' && !item.isSplit,
    'item.plan': canPlan,
    'item.planWith': canPlan,
    'item.loop': hasSpec && !item.isSplit && (canBegin || (canRun && hasEnded(item))),
    'item.split': canPlan && item.planStatus !== null && countOpenTickets(item.planStatus) > 0,
    'item.reject': status === 'inbox',
    'item.assign': item.canAssignProject,
    'item.followUp': canRun && isIn(...ENDED) && workspace !== null,
    'item.resume': item.canResume,
    'item.repair': hasWork && pull?.state === 'open',
    'item.updateBase': hasWork && isWorktree && pull?.state !== 'merged',
    'item.keep': hasWork && awaitsChoice(item),
    'item.openPr':
      hasWork &&
      !item.mergesLocally &&
      !awaitsChoice(item) &&
      (delivery?.state !== 'opened' || pull?.state === 'closed'),
    'item.merge': hasWork && (links.pr === null || hasOpenPull),
    'item.retry': canRun && isIn(...ENDED),
    // A planned loop has its plan in the workspace that would be left.
    'item.retryFresh': canRun && isIn(...ENDED) && workspace !== null && item.executionMode === item.kind,
    'item.reopen':
      (status === 'failed' && item.kind === 'solve') ||
      (isIn('done', 'cancelled') && item.branchName !== null),
    'item.manual': isIn('inbox', 'ready', 'review', 'failed') || (status === 'active' && isHeldUp(item)),
    'item.done': !isIn('running', 'done', 'cancelled'),
    'item.cancel': isIn('ready', 'running'),
    'item.drop': isIn('active', 'review', 'failed'),
    'item.setup': canRun && status !== 'running',
    'item.addBlocker': canLink,
    'item.addDependant': canLink,
    'item.editor': workspace !== null && !workspace.cleaned,
    'item.terminal': workspace ? !workspace.cleaned : item.projectSlug !== null,
    'item.apply':
      canRun &&
      item.blockedBy.length === 0 &&
      (status === 'ready' || (status === 'active' && item.workMode !== 'agent')),
    'item.okena': canRun && item.okenaWorkspace.isInstalled,
    'item.takeOver':
      canRun && workspace !== null && !workspace.cleaned && item.startedAt !== null && status !== 'ready',
    'item.viewPr': Boolean(links.pr?.url),
    'item.viewSource': Boolean(links.source?.url),
    'item.copy': true,
    'item.refresh': links.pr !== null || hasWork || (item.source !== null && !item.captured),
    'item.triage': item.source !== null && isIn('inbox', 'ready'),
    'item.nameTitle': !isIn('done', 'cancelled'),
    'item.nameBranch': canBegin && item.kind === 'solve' && workspace === null,
    'item.sourceTask': item.canCreateSourceTask,
    'item.clean': isWorktree && !workspace.cleaned,
    'item.restore': isWorktree && workspace.cleaned,
  }
}

/** The one obvious next step, then the few that are worth a button beside it. Those not on offer are dropped. */
export function stepsFor(item: ItemDetail, tab: ItemTab): { primary: CommandId | null; others: CommandId[] } {
  const offers: Partial<Record<CommandId, boolean>> = offersFor(item)
  const [candidates, others] = rank(item, tab)
  const isOffered = (id: CommandId): boolean => offers[id] !== false
  const primary = candidates.find(isOffered) ?? null
  return { primary, others: others.filter((id) => id !== primary && isOffered(id)) }
}

function rank(item: ItemDetail, tab: ItemTab): [candidates: CommandId[], others: CommandId[]] {
  if (isAsking(item)) return [['item.answer'], []]
  if (item.blockedReason) return [[], ['item.editor', 'item.enqueue']]
  const handOver = item.blockedBy.length > 0 ? 'item.enqueue' : 'item.start'
  if (isInPlanning(item)) return rankInPlanning(item)
  switch (item.status) {
    case 'inbox':
      return [['item.approve'], ['item.reject', 'item.plan', handOver]]
    case 'ready':
      return [
        ['item.assign', handOver],
        ['item.plan', 'item.enqueue'],
      ]
    case 'active':
      return [
        ['item.start', 'item.done'],
        ['item.editor', 'item.done'],
      ]
    case 'running':
      return [[], [item.okenaWorkspace.state === 'open' ? 'item.okena' : 'item.takeOver', 'item.cancel']]
    case 'review':
      return [
        rankInReview(item, tab),
        attentionOf(item) || offersFor(item)['item.keep'] ? ['item.editor'] : ['item.editor', 'item.merge'],
      ]
    case 'failed':
      return [['item.resume', 'item.retry'], ['item.retry']]
    case 'cancelled':
      return [[], ['item.reopen', 'item.resume', 'item.retry']]
    case 'done':
      return [[], []]
  }
}

function rankInPlanning(item: ItemDetail): ReturnType<typeof rank> {
  const { planStatus, blockedBy } = item
  if (!planStatus || !hasPlan(item))
    return [['item.plan'], [blockedBy.length > 0 ? 'item.enqueue' : 'item.start']]
  const hasTickets = planStatus.stage === 'tickets_ready'
  // The Items that its tickets became do the work, so nothing is left to run.
  if (item.isSplit) return [blockedBy.length > 0 ? [] : ['item.done'], ['item.plan']]
  if (blockedBy.length > 0) return [['item.enqueue'], ['item.plan']]
  if (hasTickets && countOpenTickets(planStatus) === 0) return [['item.done'], ['item.plan']]
  return [['item.start'], ['item.plan', 'item.loop']]
}

function countOpenTickets({ localTickets, githubTickets }: PlanStatus): number {
  return localTickets.open + githubTickets.open
}

function rankInReview(item: ItemDetail, tab: ItemTab): CommandId[] {
  const { verification, pullRequest: pull, delivery } = item
  const isReading = tab === 'changes'
  if (offersFor(item)['item.keep']) return isReading || tab === 'compare' ? ['item.keep'] : ['view.compare']
  if (item.canResume) return ['item.resume']
  if (verification.state === 'failed') return ['item.followUp']
  if (delivery?.state === 'failed') return ['item.openPr']
  if (pull && pull.state !== 'open') return ['item.openPr', 'item.done']
  if (needsRepair(item)) return ['item.repair']
  if (!isReading && pull?.review !== 'approved' && item.workspace) return ['view.changes']
  return delivery?.state === 'pending' ? [] : ['item.openPr', 'item.merge', 'item.done']
}
