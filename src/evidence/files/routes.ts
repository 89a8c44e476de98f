import { join } from 'node:path'
import type { Items } from '../../items/store.ts'
import type { Database } from '../../platform/database.ts'
import {
  type ApiContext,
  createRoutes,
  type Routes,
  readBody,
  readQuery,
  reply,
} from '../../platform/http.ts'
import { HelmError } from '../../protocol/errors.ts'
import {
  type EditRequest,
  editCheckRequest,
  editRequest,
  filesRequest,
  workspaceRequest,
} from '../../protocol/ledger/file-requests.ts'
import type { TaskRecord } from '../../protocol/ledger/tasks.ts'
import type { Checkpoints } from '../checkpoints/checkpoints.ts'
import type { Prover } from '../tasks/prover.ts'
import type { TaskQueries } from '../tasks/queries.ts'
import type { TaskRecords } from '../tasks/records.ts'
import { requesterIn } from '../tasks/scope.ts'
import { findWorkspace } from '../workspace.ts'
import { Edits, type Target } from './edits/edits.ts'
import { hookStatus, installHook, uninstallHook } from './edits/hook-settings.ts'
import { readEditPolicy } from './edits/policy.ts'
import { EditRecords } from './edits/records.ts'
import { findingsOf, runGates } from './gates/gates.ts'
import { pathInWorkspace } from './paths.ts'

const MAX_PENDING_DIAGNOSED = 200

interface Dependencies {
  checkpoints: Checkpoints
  database: Database
  governance: { records: TaskRecords; queries: TaskQueries; prover: Prover }
  items: Items
}

export function fileRoutes({ checkpoints, database, governance, items }: Dependencies): Routes {
  const { records, queries, prover } = governance
  const routes = createRoutes()
  const edits = new Edits(new EditRecords(database), checkpoints)

  function workspaceOf(context: ApiContext, request: { workspace: string }): string {
    const workspace = findWorkspace(request.workspace)
    requesterIn(context, workspace, items)
    return workspace
  }

  /** The task is looked up first, so that a slip in its id is told before minutes of checks. */
  async function readFiles(
    context: ApiContext,
  ): Promise<{ workspace: string; paths: string[]; task?: TaskRecord }> {
    const request = await readBody(context, filesRequest)
    const workspace = findWorkspace(request.workspace)
    const { profileId, item } = requesterIn(context, workspace, items)
    const paths = request.paths.map((path) => pathInWorkspace(workspace, request.workspace, path))
    if (!request.task_id) return { workspace, paths }
    if (item && records.find(profileId, request.task_id)?.item?.id !== item.id) {
      throw new HelmError('forbidden', "A run's token can only add to its own tasks.")
    }
    return { workspace, paths, task: records.require(profileId, request.task_id) }
  }

  function targetOf(context: ApiContext, request: EditRequest): Target {
    const workspace = workspaceOf(context, request)
    const path = pathInWorkspace(workspace, request.workspace, request.path)
    const sessionId = request.session_id ?? 'default'
    return { profileId: context.get('profileId'), sessionId, workspace, path, file: join(workspace, path) }
  }

  // The parsers of Markdown and YAML are loaded on first use, so that they don't slow the daemon's start.
  /** Validate notes, Bases and Canvas files. */
  routes.post('/files/validate', async (context) => {
    const { workspace, paths, task } = await readFiles(context)
    const writeValidation = await (await import('./notes/validate.ts')).validatePaths(workspace, paths)
    if (task) await prover.attach(task, { writeValidation })
    return reply(context, writeValidation)
  })

  /** Look for problems in all of a workspace's notes. */
  routes.post('/files/diagnose', async (context) => {
    const workspace = workspaceOf(context, await readBody(context, workspaceRequest))
    const filter = { profileId: context.get('profileId'), workspace, pending: true }
    const pending = queries.newest(filter, MAX_PENDING_DIAGNOSED)
    return reply(context, await (await import('./notes/diagnose.ts')).diagnose(workspace, pending))
  })

  /** Run the gates for some files. */
  routes.post('/files/gate', async (context) => {
    const { workspace, paths, task } = await readFiles(context)
    const { signal } = context.req.raw
    const report = await runGates(workspace, paths, signal)
    // Gates that their caller gave up on have not failed.
    if (task && !signal.aborted) await prover.attach(task, findingsOf(report))
    return reply(context, report)
  })

  for (const event of ['read', 'applied'] as const) {
    /**
     * - read: Record that a session has read a file.
     * - applied: Record that an edit was made.
     */
    routes.post(`/edits/${event}`, async (context) => {
      const target = targetOf(context, await readBody(context, editRequest))
      edits[event](target)
      return reply(context, { path: target.path })
    })
  }

  /** Ask whether an edit may be made. */
  routes.post('/edits/check', async (context) => {
    const request = await readBody(context, editCheckRequest)
    return reply(
      context,
      byPolicy(context, () => edits.check(targetOf(context, request), request)),
    )
  })

  /** Record that an edit failed. */
  routes.post('/edits/failed', async (context) => {
    const target = targetOf(context, await readBody(context, editRequest))
    return reply(
      context,
      byPolicy(context, () => edits.failed(target)),
    )
  })

  /** Read a workspace's edit policy. */
  routes.post('/edits/policy', async (context) => {
    const workspace = workspaceOf(context, await readBody(context, workspaceRequest))
    return reply(
      context,
      byPolicy(context, () => readEditPolicy(workspace)),
    )
  })

  /**
   * - GET: Tell whether the edit hook is installed in a workspace.
   * - PUT: Install the edit hook.
   * - DELETE: Remove the edit hook.
   */
  routes.on(['GET', 'PUT', 'DELETE'], '/edit-hook', async (context) => {
    const workspace = workspaceOf(context, readQuery(context, workspaceRequest))
    if (context.req.method === 'PUT') await installHook(workspace)
    if (context.req.method === 'DELETE') uninstallHook(workspace)
    return reply(context, hookStatus(workspace))
  })

  return routes
}

/** An invalid policy's error quotes the file, and a sandboxed agent may have put a link to a secret in its place. */
function byPolicy<Result>(context: ApiContext, decide: () => Result): Result {
  try {
    return decide()
  } catch (error) {
    const caller = context.get('caller')
    const isQuoting = error instanceof HelmError && error.code === 'invalid_config'
    if (!isQuoting || caller.kind !== 'run' || !caller.isSandboxed) throw error
    throw new HelmError(
      'invalid_config',
      'references/edit_policy.json is not valid. Outside the sandbox, `helm harness edit policy` says why.',
    )
  }
}
