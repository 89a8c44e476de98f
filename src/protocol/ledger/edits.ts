import { type Call, query } from '../call.ts'
import type { EditCheckRequest, EditRequest } from './file-requests.ts'

/** `references/edit_policy.json`, with its defaults filled in. */
export interface EditPolicy {
  default: 'patch_first' | 'rewrite_allowed'
  read_before_write: { mode: 'required' | 'advisory' | 'off'; stale_read_requires_reload: boolean }
  max_patch_failures_per_file: number
  on_repeated_patch_failure: string
  whole_file_rewrite_allowed_for: string[]
  small_file_bytes: number
  requires_checkpoint_for: string[]
  target_kinds: Record<string, string[]>
}

export interface EditViolation {
  rule: 'unread' | 'stale_read' | 'repeated_patch_failure' | 'rewrite_refused' | 'checkpoint_required'
  /** Names the next step, for a model to take. */
  message: string
}

export interface EditDecision {
  /** Relative to the workspace. */
  path: string
  allowed: boolean
  violations: EditViolation[]
  /** What `read_before_write.mode: "advisory"` lets pass. */
  warnings: EditViolation[]
  /** Why the whole file may be rewritten, where that was asked and needs a reason. */
  rewrite_reason: string | null
}

export interface PatchAdvice {
  path: string
  failures: number
  /** `retry`, or from the limit on the policy's `on_repeated_patch_failure`. */
  advice: string
  at_limit: boolean
  message: string
}

export interface HookStatus {
  settings_path: string
  /** `outdated` is a hook that is incomplete, or that runs another copy of Helm or Node. */
  state: 'installed' | 'outdated' | 'not_installed'
  /** The same file sets `disableAllHooks`. */
  disabled: boolean
}

/** Claude Code's tools that change part of a file. */
export const CLAUDE_PATCH_TOOLS = ['Edit', 'MultiEdit', 'NotebookEdit']
/** Begins the result of a call that Claude Code found it could not carry out. */
export const CLAUDE_TOOL_ERROR = '<tool_use_error>'

export function recordEdit(
  call: Call,
  event: 'read' | 'applied',
  request: EditRequest,
): Promise<{ path: string }> {
  return call('POST', `/edits/${event}`, request)
}

export function checkEdit(call: Call, request: EditCheckRequest): Promise<EditDecision> {
  return call('POST', '/edits/check', request)
}

export function recordFailedPatch(call: Call, request: EditRequest): Promise<PatchAdvice> {
  return call('POST', '/edits/failed', request)
}

export function editPolicyOf(call: Call, workspace: string): Promise<EditPolicy> {
  return call('POST', '/edits/policy', { workspace })
}

export function editHook(
  call: Call,
  method: 'GET' | 'PUT' | 'DELETE',
  workspace: string,
): Promise<HookStatus> {
  return call(method, `/edit-hook${query({ workspace })}`)
}
