import { randomUUID } from 'node:crypto'
import type { IncomingFile } from '../../items/attachments.ts'
import { baseBranchOf } from '../../items/create.ts'
import { type Item, type NewItem, NO_TEXTS } from '../../items/item.ts'
import { assertFilesFit, decodeFiles, withFiles } from '../../items/staging.ts'
import type { ItemStore } from '../../items/store.ts'
import { now } from '../../platform/clock.ts'
import type { Profiles } from '../../profiles/profiles.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { ItemSource, TaskContext } from '../../protocol/items.ts'
import type { IngestRequest } from '../../protocol/requests.ts'
import { LIMITS } from '../../protocol/values.ts'
import type { Arrival } from '../inbox.ts'
import type { Passes } from '../passes/passes.ts'
import type { Message } from './email.ts'

interface Dependencies {
  profiles: Profiles
  passes: Passes
  dataFolder: string
}

interface Capture {
  task: TaskContext
  source: ItemSource
  files: IncomingFile[]
}

/** Makes an Inbox Item of what was handed in: whole or not at all, and once for each external id. */
export async function ingest(
  request: IngestRequest,
  store: ItemStore,
  dependencies: Dependencies,
): Promise<Arrival> {
  const project = dependencies.profiles.requireProject(store.profileId, request.projectSlug)
  const capture = await captureOf(request)
  const baseRef = await baseBranchOf(project)

  // Nothing is awaited from here on, so two requests for one id can't both get through.
  const known = store.findBySource(capture.source.externalId)
  if (known) return { item: known, isNew: false }
  const draft: NewItem = {
    id: randomUUID(),
    kind: 'solve',
    status: 'inbox',
    title: capture.task.title,
    projectSlug: project.slug,
    baseRef,
    source: capture.source,
    captured: true,
    createdAt: now(),
  }
  return { item: storeWhole(draft, capture, store, dependencies), isNew: true }
}

async function captureOf(request: IngestRequest): Promise<Capture> {
  const { emlBase64, source = {} } = request
  const email = emlBase64 === undefined ? null : await readSavedEmail(emlBase64)
  const title = request.title ?? email?.title
  if (!title) throw new HelmError('invalid_input', 'title is required.')

  const description = [request.body, email?.body].filter((text) => text?.trim()).join('\n\n')
  const metadata = { ...email?.metadata, ...request.metadata }
  const files = [...(email?.files ?? []), ...decodeFiles(request.attachments)]
  assertFilesFit(files)
  if (description.length > LIMITS.promptCharacters) {
    throw new HelmError('invalid_input', 'The body is over 500,000 characters. Nothing was stored.')
  }
  return {
    task: {
      title,
      ...(description ? { description } : {}),
      ...(Object.keys(metadata).length > 0 ? { metadata } : {}),
    },
    source: {
      provider: source.label ?? 'Email',
      externalId: source.externalId ?? email?.externalId ?? `email:${randomUUID()}`,
      ...(source.url && /^https?:\/\/[^\s<>]+$/i.test(source.url) ? { url: source.url } : {}),
    },
    files,
  }
}

/** The mail parser is loaded only when there is mail. */
async function readSavedEmail(base64: string): Promise<Message> {
  const { readEmail } = await import('./email.ts')
  return readEmail(Buffer.from(base64, 'base64'))
}

function storeWhole(
  draft: NewItem,
  { task, source, files }: Capture,
  store: ItemStore,
  { passes, dataFolder }: Dependencies,
): Item {
  return withFiles({ dataFolder, store, itemId: draft.id, files }, (attachments) => {
    const item = store.insert(draft, {
      ...NO_TEXTS,
      sourceTask: attachments.length > 0 ? { ...task, attachments } : task,
    })
    store.appendEvent(item, { type: 'item_received', payload: { from: source.provider } }, item.createdAt)
    passes.schedule(item)
    return item
  })
}
