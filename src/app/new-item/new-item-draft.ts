import type { Card } from '../../protocol/cards.ts'
import type { ItemReply } from '../../protocol/items.ts'
import type { CreateItemInput } from '../../protocol/requests.ts'
import { LIMITS, type WorkspaceMode } from '../../protocol/values.ts'
import { client } from '../daemon/client.ts'
import type { SolverChoice } from '../item/execution-setup.tsx'
import { loopRequestOf } from '../plan/loop-settings.tsx'
import { setDraft, useDrafts } from '../state/drafts.ts'
import { readBase64 } from '../ui/files.ts'
import { type DraftFile, removeDraftFiles } from './draft-files.ts'
import { type LoopDraft, NEW_LOOP } from './loop-fields.tsx'
import { FIRST_WAY, type Way } from './ways.tsx'

export const DRAFT_KEY = 'new-item'

export interface Base {
  projectSlug: string | null
  kind: 'item' | 'ref'
  /** The Item's id, or the ref. */
  value: string
  label: string
}

export interface NewItemDraft {
  title: string
  prompt: string
  /** Null files a draft with no project; absent is the first project. */
  projectSlug?: string | null
  workspace: WorkspaceMode | null
  solver?: SolverChoice
  ways: Way[]
  /** Absent is the project's base branch. */
  base?: Base | undefined
  /** The Items that must be done first. */
  blockers?: Pick<Card, 'id' | 'number' | 'title' | 'projectSlug'>[]
  isLoop?: boolean
  loop?: LoopDraft
}

export const EMPTY_DRAFT: NewItemDraft = { title: '', prompt: '', workspace: null, ways: [FIRST_WAY] }

export type Run = 'now' | 'queue' | undefined

function isBlank({ title, prompt }: NewItemDraft): boolean {
  return !title.trim() && !prompt.trim()
}

/** A link stays in one project. The others are kept in the draft, for a change of project back. */
export function blockersOf({
  blockers = [],
  projectSlug,
}: NewItemDraft): NonNullable<NewItemDraft['blockers']> {
  return blockers.filter((blocker) => blocker.projectSlug === projectSlug)
}

/** Like a link, it holds only in the project in which it was chosen. */
export function baseOf({ base, projectSlug }: NewItemDraft): Base | undefined {
  return base?.projectSlug === projectSlug ? base : undefined
}

export function isLoop(draft: NewItemDraft): boolean {
  return Boolean(draft.isLoop && draft.projectSlug)
}

export function draftLoop(): void {
  const draft = useDrafts.getState()[DRAFT_KEY] as NewItemDraft | undefined
  setDraft(DRAFT_KEY, { ...(draft ?? EMPTY_DRAFT), isLoop: true })
}

export function canBeFiled(draft: NewItemDraft): boolean {
  return isLoop(draft) ? Boolean(draft.loop?.prdPath.trim()) : !isBlank(draft)
}

/** What was written for a project that this Profile lacks is not given to another unasked. */
export function projectOf(draft: NewItemDraft, slugs: string[]): string | null {
  const { projectSlug } = draft
  if (projectSlug === null || (projectSlug && slugs.includes(projectSlug))) return projectSlug
  return projectSlug && !isBlank(draft) ? null : (slugs[0] ?? null)
}

/** Files it, and begins the next draft. What was written for the other kind of Item stays. */
export async function fileItem(draft: NewItemDraft, files: DraftFile[], run: Run): Promise<ItemReply[]> {
  const request = isLoop(draft) ? describeLoop(draft) : await describeTask(draft, files)
  const base = baseOf(draft)
  const items = await client.createItems({
    ...request,
    ...draft.solver,
    ...(base && describeBase(base)),
    dependsOn: blockersOf(draft).map(({ id }) => id),
    run,
  })
  const unsent = isLoop(draft) ? { prompt: draft.prompt } : { loop: draft.loop }
  // The next Item is most often for the same project.
  setDraft(DRAFT_KEY, { ...EMPTY_DRAFT, ...unsent, projectSlug: draft.projectSlug ?? undefined })
  if (!isLoop(draft)) removeDraftFiles(files)
  return items
}

/** The Main checkout stays on its own branch, so only a worktree can start elsewhere. */
function describeBase({
  kind,
  value,
}: Base): Pick<CreateItemInput, 'baseItemId' | 'baseRef' | 'solverWorkspace'> {
  return { ...(kind === 'item' ? { baseItemId: value } : { baseRef: value }), solverWorkspace: 'worktree' }
}

async function describeTask(draft: NewItemDraft, files: DraftFile[]): Promise<CreateItemInput> {
  const variants = draft.ways.map(({ id: _, ...choice }) => choice)
  const isSeveral = variants.length > 1 && draft.projectSlug !== null
  return {
    kind: 'solve',
    title: draft.title,
    prompt: draft.prompt,
    projectSlug: draft.projectSlug,
    attachments: await Promise.all(files.map(encodeFile)),
    ...(isSeveral
      ? { variants, solverWorkspace: 'worktree' }
      : { ...variants[0], solverWorkspace: draft.workspace }),
  }
}

async function encodeFile({
  file,
}: DraftFile): Promise<Record<'name' | 'contentType' | 'dataBase64', string>> {
  return { name: file.name, contentType: file.type, dataBase64: await readBase64(file) }
}

function describeLoop({
  title,
  projectSlug,
  workspace,
  ways,
  loop = NEW_LOOP,
}: NewItemDraft): CreateItemInput {
  const { id: _, ...choice } = ways[0] ?? FIRST_WAY
  return {
    kind: 'loop',
    title: title.trim() || loop.prdPath.trim().slice(0, LIMITS.titleCharacters),
    projectSlug: projectSlug ?? '',
    prdPath: loop.prdPath,
    mode: loop.mode,
    ...loopRequestOf(loop.mode === 'once' ? { ...loop, iterations: '' } : loop),
    ...choice,
    solverWorkspace: workspace,
  }
}
