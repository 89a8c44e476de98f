import { randomUUID } from 'node:crypto'
import { fenceTask } from '../execution/task.ts'
import { type Item, labelOf, NO_TEXTS } from '../items/item.ts'
import { wrongState } from '../items/lifecycle.ts'
import { link } from '../items/links.ts'
import type { ItemStore } from '../items/store.ts'
import type { QuoteRemover } from '../knowledge/quotes.ts'
import { now } from '../platform/clock.ts'
import { HelmError } from '../protocol/errors.ts'
import type { TicketView } from '../protocol/plans.ts'
import { listSome, truncate } from '../protocol/text.ts'
import { isArchived, LIMITS } from '../protocol/values.ts'
import { readPlanArtifacts } from '../workspaces/plan-files.ts'
import { type FullTicket, openBlockersOf } from '../workspaces/tickets.ts'

export function itemOfTicket({ ticketItems }: Item, name: string, store: ItemStore): Item | undefined {
  return Object.hasOwn(ticketItems, name) ? store.find(ticketItems[name] ?? '') : undefined
}

export function viewTickets(plan: Item, tickets: FullTicket[], store: ItemStore): TicketView[] {
  return tickets.map(({ name, title, state, blockedBy, url }) => {
    const item = itemOfTicket(plan, name, store)
    return { name, title, state, blockedBy, url, item: item ? { id: item.id, number: labelOf(item) } : null }
  })
}

/** Makes an Item of each open ticket that has none, all or nothing. The plan's own Item then waits for them. */
export function splitPlan(
  plan: Item,
  tickets: FullTicket[],
  store: ItemStore,
  removeQuotes: QuoteRemover,
): Item[] {
  if (plan.status === 'running' || isArchived(plan)) {
    throw wrongState(plan, 'split', [])
  }
  const open = tickets.filter(({ state }) => state !== 'done')
  const refuse = (reason: string): HelmError =>
    new HelmError('invalid_input', `${labelOf(plan)} can't be split: ${reason}`)
  if (open.length === 0) throw refuse('its plan has no open ticket.')
  if (plan.workspace?.headCommit) {
    throw refuse('an agent has begun on its branch, and the new Items would start without that work.')
  }

  const ticketItems = new Map(Object.entries(plan.ticketItems))
  const ordered = inDependencyOrder(open, tickets, refuse).filter(({ name }) => !ticketItems.has(name))
  if (ordered.length === 0) return []
  const inherited = plan.dependsOn.filter((id) => ![...ticketItems.values()].includes(id))
  const background = removeQuotes(describePlan(plan))
  return store.transaction(() => {
    const created = ordered.map((ticket) => {
      const texts = { title: removeQuotes(ticket.title), body: removeQuotes(ticket.body) }
      const { id } = insertTicket(plan, { ...ticket, ...texts }, background, store)
      ticketItems.set(ticket.name, id)
      const blockers = ticket.blockedBy.flatMap((name) => ticketItems.get(name) ?? [])
      for (const blockerId of [...inherited, ...blockers]) link(store, id, blockerId)
      link(store, plan.id, id)
      return store.require(id)
    })
    const event = { type: 'plan_split', payload: { items: listSome(created.map(labelOf), 20) } }
    store.update(plan.id, { ticketItems: Object.fromEntries(ticketItems) }, event)
    // Left in line, it would start once they are done and do it all again.
    if (plan.status === 'ready') store.transition(plan.id, 'setStatus', { to: 'active' })
    return created
  })
}

function inDependencyOrder(
  open: FullTicket[],
  all: FullTicket[],
  refuse: (reason: string) => HelmError,
): FullTicket[] {
  const ordered: FullTicket[] = []
  const missingFor = (ticket: FullTicket): string[] =>
    openBlockersOf(ticket, all).filter((blocker) => !ordered.some(({ name }) => name === blocker))
  const waiting = new Set(open)
  while (waiting.size > 0) {
    const next = [...waiting].find((ticket) => missingFor(ticket).length === 0)
    if (!next) {
      const stuck = [...waiting].map(
        (ticket) => `${ticket.name} waits for ${missingFor(ticket).join(' and ')}`,
      )
      throw refuse(`its tickets form a cycle, or name one that is not in the plan (${listSome(stuck)}).`)
    }
    ordered.push(next)
    waiting.delete(next)
  }
  return ordered
}

/** The plan is not in the base that the new Items start from, so each carries it. */
function describePlan({ workspace, planDirName }: Item): string {
  const files = workspace && planDirName ? readPlanArtifacts(workspace.path, planDirName) : []
  return files.map(({ name, content }) => `### ${name}\n\n${content}`).join('\n\n')
}

function insertTicket(
  plan: Item,
  { title, body, url }: FullTicket,
  background: string,
  store: ItemStore,
): Item {
  const createdAt = now()
  const { projectSlug, baseRef, baseItemId, planType } = plan
  const draft = {
    id: randomUUID(),
    kind: 'solve',
    status: 'ready',
    title,
    projectSlug,
    baseRef,
    baseItemId,
    planType,
    selection: { ...plan.selection, workspace: null },
    createdAt,
    queuedAt: createdAt,
  } as const
  const prompt = [
    url
      ? `${fenceTask(body, randomUUID())}\n\nThat is the issue ${url}. Close it in the pull request's text.`
      : body,
    `## Background\n\nThis is one ticket of ${labelOf(plan)}. Other Items do the rest of its plan.`,
    background,
  ]
  const item = store.insert(draft, {
    ...NO_TEXTS,
    prompt: truncate(prompt.join('\n\n').trim(), LIMITS.promptCharacters),
  })
  store.appendEvent(item, { type: 'item_filed', payload: { by: `the plan of ${labelOf(plan)}` } }, createdAt)
  return item
}
