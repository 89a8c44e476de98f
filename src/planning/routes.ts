import type { ItemHandlers, PresentItem } from '../items/item-route.ts'
import { link, unlink } from '../items/links.ts'
import type { Knowledge } from '../knowledge/knowledge.ts'
import { createRoutes, type Routes, readBody, readQuery, reply } from '../platform/http.ts'
import type { Profiles } from '../profiles/profiles.ts'
import { answerRequest, graphQuery, linkRequest, planRequest, splitRequest } from '../protocol/requests.ts'
import type { RunCommands } from '../runs/commands.ts'
import { readGraph } from './graph.ts'
import type { Planner } from './planner.ts'
import type { Questions } from './questions.ts'
import type { Readiness } from './readiness.ts'
import type { Spawners } from './spawners/registry.ts'
import { itemOfTicket, splitPlan, viewTickets } from './split.ts'

interface Dependencies {
  handlers: ItemHandlers
  profiles: Profiles
  knowledge: Knowledge
  planner: Planner
  questions: Questions
  readiness: Readiness
  spawners: Spawners
  commands: RunCommands
  present: PresentItem
}

export function planningRoutes(dependencies: Dependencies): Routes {
  const { handlers, profiles, planner, questions, readiness, spawners, commands, present } = dependencies
  const routes = createRoutes()

  /** Open a planning session. */
  routes.post('/items/:id/plan', async (context) => {
    const request = await readBody(context, planRequest)
    return reply(context, await planner.plan(handlers.itemOf(context), request))
  })

  /** List the places where planning can open. */
  routes.get('/spawners', async (context) => reply(context, await spawners.list()))

  /** List the tickets of the Item's plan. */
  routes.get(
    '/items/:id/tickets',
    handlers.query(async (item, store) => viewTickets(item, await readiness.tickets(item), store)),
  )

  /** Make an Item of each ticket. */
  routes.post('/items/:id/split', async (context) => {
    const { enqueue } = await readBody(context, splitRequest)
    const store = handlers.storeOf(context)
    const tickets = await readiness.tickets(handlers.itemOf(context), 0)
    const plan = handlers.itemOf(context)
    const created = splitPlan(plan, tickets, store, dependencies.knowledge.discretion.removerFor(plan))
    for (const { name } of tickets.filter(({ state }) => enqueue && state === 'agent')) {
      const item = itemOfTicket(handlers.itemOf(context), name, store)
      if (item?.status === 'ready' && item.workMode === null) await commands.enqueue(item, {}, store)
    }
    const replies = created.map(({ id }) => present(store.require(id), context))
    return reply(context, replies, created.length > 0 ? 201 : 200)
  })

  /** Read a project's open Items and their blockers. */
  routes.get('/graph', (context) => {
    const store = handlers.storeOf(context)
    const { slug } = profiles.requireProject(store.profileId, readQuery(context, graphQuery).project)
    return reply(context, readGraph(store, slug))
  })

  /** Make the Item wait for a blocker. */
  routes.post(
    '/items/:id/link',
    handlers.command(linkRequest, (item, { blocker }, store) => link(store, item.id, blocker)),
  )

  /** Remove a blocker. */
  routes.post(
    '/items/:id/unlink',
    handlers.command(linkRequest, (item, { blocker }, store) => unlink(store, item.id, blocker)),
  )

  /** Answer the agent's question. */
  routes.post(
    '/items/:id/answer',
    handlers.command(answerRequest, (item, { answer }) => questions.answer(item, answer)),
  )

  return routes
}
