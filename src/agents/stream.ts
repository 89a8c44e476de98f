import { parseJson } from '../platform/json.ts'
import type { Activity, ToolKind } from '../protocol/attempts.ts'
import { lastLines } from '../protocol/text.ts'
import type { AgentEnding, ProcessEnd } from './agent.ts'
import { parseResetTime } from './reset-time.ts'

// A stream is another program's output, so every field is read as if it might be anything.

export type Fields = Record<string, unknown>

export function fields(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {}
}

export function list(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fields) : []
}

export function text(value: unknown): string {
  return typeof value === 'string' ? value : ''
}

const MAX_AMOUNT = 1e12

/** 0 for what no run can have used, so that totals stay numbers that can be stored. */
export function amount(value: unknown): number {
  return typeof value === 'number' && value > 0 && value <= MAX_AMOUNT ? value : 0
}

export function count(value: unknown): number {
  return Math.round(amount(value))
}

export function parseEvent(line: string): Fields {
  if (!line.trimStart().startsWith('{')) return {}
  return fields(parseJson(line))
}

/** A session id becomes an argument on resume, so only a plain one is kept. */
export function sessionIdFrom(value: unknown): string | null {
  return /^\w[\w.:-]{0,199}$/.test(text(value)) ? text(value) : null
}

/** Content is a string, or blocks of which some hold text. */
export function contentText(content: unknown): string {
  if (typeof content === 'string') return content
  return list(content)
    .map((block) => text(block.text))
    .filter(Boolean)
    .join('\n')
}

export function prose(type: 'message' | 'thinking' | 'warning', value: unknown): Activity[] {
  const said = text(value).trim()
  return said ? [{ type, text: said }] : []
}

const TOOL_KINDS: [RegExp, ToolKind][] = [
  [/^(read|grep|glob|find|ls)$/i, 'read'],
  [/^(write|edit|multiedit|notebookedit)$/i, 'edit'],
  [/^bash$/i, 'command'],
]

export function toolKind(tool: string): ToolKind {
  return TOOL_KINDS.find(([names]) => names.test(tool))?.[1] ?? 'other'
}

export function toolCall(callId: unknown, name: unknown, input: unknown): Activity {
  const tool = text(name)
  const { command, file_path, pattern, path, url, query, description } = fields(input)
  const subject = [command, file_path, pattern, path, url, query, description].map(text).find(Boolean)
  const kind = toolKind(tool)
  return { type: 'tool_call', callId: text(callId), tool, kind, text: subject ?? asJson(input ?? {}) }
}

function asJson(input: unknown): string {
  try {
    return JSON.stringify(input)
  } catch {
    // JSON can be read to a greater depth than it can be written.
    return ''
  }
}

/** A session total less what came before. A CLI that restarted its count has reported this run alone. */
export function since(total: number, earlier: number | null | undefined): number {
  return total >= (earlier ?? 0) ? total - (earlier ?? 0) : total
}

/** Names an API failure from its text, for the CLIs that give no code. */
export function classifyApiError(message: string): AgentEnding {
  if (/\b401\b|authentication_error|credit balance|insufficient_quota|(log|sign) ?in again/i.test(message)) {
    return { kind: 'login_required', message }
  }
  if (/\b429\b|usage.limit|rate.limit/i.test(message)) {
    return { kind: 'usage_limit', message, resetsAt: parseResetTime(message, new Date()) }
  }
  return { kind: 'failed', message }
}

/** For a stream with no closing event: the agent either refused to start, or was cut off. */
export function endedEarly(label: string, end: ProcessEnd, began: boolean): AgentEnding {
  const signalled = end.exitCode === null || end.exitCode > 128
  const detail = lastLines(end.stderrTail, 5)
  if (signalled || (began && end.exitCode !== 0)) {
    return { kind: 'interrupted', message: `${label} ended before it had finished. ${detail}`.trim() }
  }
  return {
    kind: 'failed',
    message: `${label} exited with code ${end.exitCode} and gave no result. ${detail}`.trim(),
  }
}
