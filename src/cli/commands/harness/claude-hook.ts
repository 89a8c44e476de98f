import { json } from 'node:stream/consumers'
import { SECOND } from '../../../platform/clock.ts'
import type { Call } from '../../../protocol/call.ts'
import { HelmError, messageOf } from '../../../protocol/errors.ts'
import {
  CLAUDE_PATCH_TOOLS,
  CLAUDE_TOOL_ERROR,
  checkEdit,
  recordEdit,
  recordFailedPatch,
} from '../../../protocol/ledger/edits.ts'
import type { EditRequest } from '../../../protocol/ledger/file-requests.ts'
import { connect } from '../../connection.ts'
import { findUrl } from '../../reach.ts'

/** Well within the time that Claude Code gives the hook. */
const PATIENCE = 5 * SECOND

interface ToolCall {
  tool_name?: string
  tool_input?: { file_path?: string; notebook_path?: string }
  tool_response?: unknown
}

interface HookEvent extends ToolCall {
  hook_event_name: string
  session_id: string
  /** Set within a subagent, which has not read what its parent has. */
  agent_id?: string
  cwd: string
  tool_calls?: ToolCall[]
}

/** `systemMessage` is for the person, and the rest for Claude Code and its model. */
interface HookOutput {
  systemMessage?: string
  hookSpecificOutput?: { hookEventName: string } & Record<string, string>
}

/**
 * Only the policy blocks an edit. If Helm is down, slow or at fault, the edit goes ahead and the person is told.
 * It never answers "allow", which would skip Claude Code's own permission prompt.
 */
export async function runClaudeHook(): Promise<void> {
  let event: HookEvent | undefined
  const finish = (output: HookOutput | null): void => {
    process.stdout.write(output ? JSON.stringify(output) : '', () => process.exit(0))
  }
  const failOpen = (cause: string): void => {
    const isEditAhead = !event || event.hook_event_name === 'PreToolUse'
    finish(isEditAhead ? { systemMessage: `Helm's edit policy did not check this edit. ${cause}` } : null)
  }
  const timer = setTimeout(() => failOpen('Helm did not answer in time.'), PATIENCE)
  try {
    event = (await json(process.stdin)) as HookEvent
    finish(await answer(event))
  } catch (error) {
    // The policy is the workspace's, and has no say elsewhere.
    if (error instanceof HelmError && error.extra.outside) finish(null)
    else failOpen(messageOf(error))
  } finally {
    clearTimeout(timer)
  }
}

async function answer(event: HookEvent): Promise<HookOutput | null> {
  const { hook_event_name: hookEventName, tool_name: tool } = event
  const context = (messages: string[]): HookOutput | null =>
    messages.length > 0
      ? { hookSpecificOutput: { hookEventName, additionalContext: forModel(messages) } }
      : null
  const call = await reachRunningDaemon()

  if (hookEventName === 'PreToolUse') {
    const operation = tool === 'Write' ? 'rewrite' : 'patch'
    const { allowed, violations, warnings } = await checkEdit(call, { ...requestOf(event, event), operation })
    if (allowed) return context(warnings.map(({ message }) => message))
    const permissionDecisionReason = forModel(violations.map(({ message }) => message))
    return { hookSpecificOutput: { hookEventName, permissionDecision: 'deny', permissionDecisionReason } }
  }
  if (hookEventName === 'PostToolUse') {
    await recordEdit(call, tool === 'Read' ? 'read' : 'applied', requestOf(event, event))
    return null
  }
  // One that is refused, as for a file outside the workspace, must not keep the others from being counted.
  const failed = (event.tool_calls ?? []).filter(isFailedPatch)
  const advice = await Promise.all(
    failed.map((patch) => recordFailedPatch(call, requestOf(event, patch)).catch(() => null)),
  )
  return context(advice.flatMap((entry) => (entry?.at_limit ? entry.message : [])))
}

async function reachRunningDaemon(): Promise<Call> {
  const url = await findUrl({})
  if (!url) throw new HelmError('unavailable', 'Helm is not running. `helm start` starts it.')
  return connect({ url }).call
}

function requestOf(event: HookEvent, { tool_input }: ToolCall): EditRequest {
  return {
    // `cwd` follows the agent's shell, and may leave the workspace.
    workspace: process.env.CLAUDE_PROJECT_DIR || event.cwd,
    path: tool_input?.file_path ?? tool_input?.notebook_path ?? '',
    session_id: [event.session_id, event.agent_id].filter(Boolean).join(':'),
  }
}

function isFailedPatch({ tool_name = '', tool_response }: ToolCall): boolean {
  return CLAUDE_PATCH_TOOLS.includes(tool_name) && String(tool_response).startsWith(CLAUDE_TOOL_ERROR)
}

function forModel(messages: string[]): string {
  return `Helm's edit policy: ${messages.join(' ')}`
}
