import * as z from 'zod'
import { type ItemTexts, type NewItem, newTrackerLink } from '../../items/item.ts'
import { withLoopChoices } from '../../items/loop-settings.ts'
import { parseJson } from '../../platform/json.ts'
import { type Config, findProject } from '../../protocol/config.ts'
import type { ErrorPhase, ItemSource, RunOutcome, WorkMode } from '../../protocol/items.ts'
import { AGENT_NAMES, EFFORTS, STATUSES, type Status, WORKSPACE_MODES } from '../../protocol/values.ts'
import { newWorkspace, type Workspace } from '../../workspaces/workspace.ts'

/** A row of earlier Helm's `items`. An older schema lacks some columns. */
export type EarlierRow = Record<string, string | null | undefined> & {
  id: string
  title: string
  created_at: string
}

const INTERRUPTED =
  'The run was under way when Helm was upgraded. Its worktree is as it was; retry to continue.'

const payloadSchema = z.looseObject({
  prompt: z.string().catch(''),
  executionMode: z.enum(['solve', 'loop']).nullable().catch(null),
  solverAgent: z.enum(AGENT_NAMES).nullable().catch(null),
  solverModel: z.string().nullable().catch(null),
  solverEffort: z.enum(EFFORTS).nullable().catch(null),
  solverWorkspace: z.enum(WORKSPACE_MODES).nullable().catch(null),
})

/** Text that is not JSON reads as absent here, and stays in the earlier table. */
export function parseColumn<Value>(text: string | null | undefined): Value | null {
  return (parseJson(text ?? '') ?? null) as Value | null
}

/** SQLite's `datetime('now')` is UTC, but says neither T nor Z. */
export function toIsoTime(time: string): string {
  return /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/.test(time) ? `${time.replace(' ', 'T')}.000Z` : time
}

export function convertRow(
  row: EarlierRow,
  siblingIds: string[],
  config: Config,
): { item: NewItem; texts: ItemTexts } {
  const rawPayload = parseColumn<Record<string, unknown>>(row.payload) ?? {}
  const payload = payloadSchema.parse(rawPayload)
  const { kind: _, ...loopSettings } = rawPayload
  const kind = row.kind === 'solve' ? 'solve' : 'loop'
  const wasRunning = row.status === 'running'
  const texts: ItemTexts = {
    prompt: payload.prompt,
    sourceTask: parseColumn(row.captured_context),
    runContext: parseColumn(row.run_context),
    runContextRevision: Number(row.run_context_revision ?? 0),
  }
  const source = parseColumn<ItemSource>(row.source)
  const loop = kind === 'loop' ? loopSettings : null
  const selection = {
    agent: payload.solverAgent,
    model: payload.solverModel,
    effort: payload.solverEffort,
    workspace: payload.solverWorkspace,
    solver: null,
    workerLabels: null,
  }
  const item: NewItem = {
    id: row.id,
    kind,
    executionMode: payload.executionMode ?? kind,
    status: wasRunning ? 'failed' : statusOf(row),
    workMode: (row.work_mode ?? null) as WorkMode | null,
    projectSlug: row.project_slug ?? null,
    title: row.title,
    displayName: row.display_name ?? null,
    assessment: parseColumn(row.assessment),
    source,
    captured: texts.sourceTask !== null,
    tracker:
      source?.provider === 'Contember'
        ? newTrackerLink('contember', source.externalId, {
            readAt: texts.sourceTask && toIsoTime(row.created_at),
            announced: row.pr_url ?? null,
          })
        : null,
    runContextEdited: texts.runContext !== null,
    baseRef: row.base_ref ?? null,
    spawner: row.spawner ?? null,
    group: row.group_id ? { id: row.group_id, siblingIds, keptId: null } : null,
    selection: withLoopChoices(selection, loop),
    loop,
    planDirName: row.plan_dir_name ?? null,
    planStatus: parseColumn(row.plan_status),
    workspace: workspaceOf(row, config),
    resultSummary: row.result_summary ?? null,
    errorMessage: wasRunning ? INTERRUPTED : (row.error_message ?? null),
    errorPhase: wasRunning ? kind : ((row.error_phase ?? null) as ErrorPhase | null),
    runOutcome: (row.run_outcome ?? null) as RunOutcome | null,
    prUrl: row.pr_url ?? null,
    deployState: parseColumn(row.deploy_state),
    watchedFrom: row.pr_url ? toIsoTime(row.completed_at ?? row.created_at) : null,
    createdAt: toIsoTime(row.created_at),
    queuedAt: row.queued_at ?? null,
    startedAt: row.started_at ?? null,
    completedAt: row.completed_at ?? null,
    plannedAt: row.planned_at ?? null,
    updatedAt: toIsoTime(row.updated_at ?? row.created_at),
  }
  return { item, texts }
}

/** A status from before today's eight goes to Inbox, where nothing runs until a person has looked. */
function statusOf(row: EarlierRow): Status {
  return STATUSES.find((status) => status === row.status) ?? 'inbox'
}

function workspaceOf(row: EarlierRow, config: Config): Workspace | null {
  const path = row.worktree_path
  if (!path) return null
  const configured = findProject(config, row.project_slug ?? null)?.repoPath
  const repoPath = configured ?? path.replace(/-worktrees\/[^/]+$/, '')
  const mode = row.branch_name && path !== configured ? 'worktree' : 'main'
  return newWorkspace({ mode, repoPath, path, branch: row.branch_name ?? null, isSetUp: true })
}
