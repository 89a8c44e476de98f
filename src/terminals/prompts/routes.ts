import { type ApiContext, createRoutes, type Routes, readBody, reply } from '../../platform/http.ts'
import {
  addDraftRequest,
  addTemplateRequest,
  applyDraftRequest,
  sendPromptRequest,
  updateDraftRequest,
  updateTemplateRequest,
} from '../../protocol/prompt-requests.ts'
import type { Draft } from '../../protocol/prompts.ts'
import type { OwnedRecord } from '../store.ts'
import { assertOpen } from '../terminals.ts'
import { type ChipDependencies, pressChip } from './chips.ts'
import type { DraftStore } from './draft-store.ts'
import type { RecentPrompts } from './recent-prompts.ts'
import type { PromptSender } from './sender.ts'
import type { TemplateStore } from './template-store.ts'

interface Dependencies extends ChipDependencies {
  drafts: DraftStore
  templates: TemplateStore
  recent: RecentPrompts
  sender: PromptSender
}

export function promptRoutes(dependencies: Dependencies): Routes {
  const { terminals, drafts, templates, recent, sender } = dependencies
  const routes = createRoutes()

  const recordOf = (context: ApiContext): OwnedRecord =>
    terminals.require(context.get('profileId'), context.req.param('id') ?? '')
  const draftOf = (context: ApiContext): Draft =>
    drafts.require(recordOf(context), context.req.param('draft') ?? '')

  /** Count the drafts of each terminal. */
  routes.get('/draft-counts', (context) => reply(context, drafts.counts()))

  /** List a terminal's drafts. */
  routes.get('/terminals/:id/drafts', (context) => reply(context, drafts.of(recordOf(context).id)))

  /** Add a draft. */
  routes.post('/terminals/:id/drafts', async (context) => {
    const request = await readBody(context, addDraftRequest)
    const record = recordOf(context)
    assertOpen(record)
    return reply(context, drafts.add(record.id, request), 201)
  })

  /** Read a draft. */
  routes.get('/terminals/:id/drafts/:draft', (context) => reply(context, draftOf(context)))

  /** Change a draft. */
  routes.patch('/terminals/:id/drafts/:draft', async (context) => {
    const request = await readBody(context, updateDraftRequest)
    return reply(context, drafts.update(draftOf(context), request))
  })

  /** Delete a draft. */
  routes.delete('/terminals/:id/drafts/:draft', (context) => reply(context, drafts.remove(draftOf(context))))

  /** Type a draft into its terminal. */
  routes.post('/terminals/:id/drafts/:draft/apply', async (context) => {
    const request = await readBody(context, applyDraftRequest)
    return reply(context, await sender.apply(recordOf(context), draftOf(context), request))
  })

  /** Send a prompt to a terminal. */
  routes.post('/terminals/:id/prompt', async (context) => {
    const request = await readBody(context, sendPromptRequest)
    return reply(context, await sender.send(recordOf(context), request))
  })

  /** List the prompts that were sent lately. */
  routes.get('/recent-prompts', (context) => reply(context, recent.of(context.get('profileId'))))

  /** Forget the recent prompts. */
  routes.delete('/recent-prompts', (context) => {
    recent.clear(context.get('profileId'))
    return reply(context, [])
  })

  /** Press a chip. */
  routes.post('/terminals/:id/chips/:chip', async (context) =>
    reply(context, await pressChip(dependencies, recordOf(context), context.req.param('chip'))),
  )

  /** List the templates and their folders. */
  routes.get('/prompt-templates', (context) => reply(context, templates.read().list()))

  /** Add a template or a folder. */
  routes.post('/prompt-templates', async (context) => {
    const request = await readBody(context, addTemplateRequest)
    const node = templates.edit((tree) => tree.add(request))
    return reply(context, node, 201)
  })

  /** Read a template. */
  routes.get('/prompt-templates/:template', (context) =>
    reply(context, templates.read().require(context.req.param('template'))),
  )

  /** Change or move a template. */
  routes.patch('/prompt-templates/:template', async (context) => {
    const request = await readBody(context, updateTemplateRequest)
    const node = templates.edit((tree) => tree.update(context.req.param('template'), request))
    return reply(context, node)
  })

  /** Delete a template, or a folder with all that it holds. */
  routes.delete('/prompt-templates/:template', (context) => {
    const node = templates.edit((tree) => tree.remove(context.req.param('template')))
    return reply(context, node)
  })

  return routes
}
