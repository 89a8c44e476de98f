import { readFileSync, statSync } from 'node:fs'
import { contentText, type Fields, fields, list, parseEvent, text } from '../../agents/stream.ts'
import { decodeLines } from '../../platform/decode.ts'
import { ifExists } from '../../platform/files.ts'
import { HelmError } from '../../protocol/errors.ts'
import { type SessionEvent, SKILL_LIMITS } from '../../protocol/skills.ts'
import { formatBytes } from '../../protocol/text.ts'
import { callEvent, promptEvents, successEvent } from '../sessions/claude-events.ts'

const INTERRUPTED = '[Request interrupted by user'
/** For versions of Claude Code that write no `toolDenialKind`. */
const REFUSED = /^(The user doesn't want to|Permission to use .* denied|Claude requested permissions)/

export interface Transcript {
  path: string
  /** Empty when it holds no conversation. */
  id: string
  /** The id of its first message, which a fork has too. */
  origin: string
  cwd: string
  model: string | null
  events: SessionEvent[]
  damagedLines: number[]
}

export function readTranscript(path: string): Transcript {
  const transcript: Transcript = {
    path,
    id: '',
    origin: '',
    cwd: '',
    model: null,
    events: [],
    damagedLines: [],
  }
  const reader = new RowReader(transcript)
  let rows = 0
  for (const [index, line] of readLines(path).entries()) {
    const row = parseEvent(line.trim())
    if (typeof row.type === 'string') {
      rows++
      reader.read(row)
    } else if (line.trim()) {
      transcript.damagedLines.push(index + 1)
    }
  }
  const [damaged] = transcript.damagedLines
  if (rows === 0 && damaged) {
    const problem = 'not a Claude Code transcript, which has one JSON object on each line.'
    throw new HelmError('invalid_input', `${path}, line ${damaged}: ${problem}`)
  }
  return transcript
}

function readLines(path: string): string[] {
  const stats = ifExists(() => statSync(path))
  if (!stats?.isFile()) throw new HelmError('not_found', `${path} is not a file.`)
  if (stats.size > SKILL_LIMITS.transcriptBytes) {
    throw new HelmError('too_large', `${path} is larger than ${formatBytes(SKILL_LIMITS.transcriptBytes)}.`)
  }
  return decodeLines(readFileSync(path))
}

class RowReader {
  readonly #transcript: Transcript
  readonly #seen = new Set<string>()
  readonly #commands = new Map<string, unknown>()
  #at = ''

  constructor(transcript: Transcript) {
    this.#transcript = transcript
  }

  read(row: Fields): void {
    const uuid = text(row.uuid)
    const isMessage = row.type === 'user' || row.type === 'assistant'
    if (!isMessage || row.isSidechain || row.isMeta || row.isCompactSummary || this.#seen.has(uuid)) return
    if (uuid) this.#seen.add(uuid)
    this.#at = new Date(text(row.timestamp)).toJSON() ?? this.#at
    if (!this.#at) return

    const transcript = this.#transcript
    // A fork may begin with rows that still name the session it came from.
    transcript.id = text(row.sessionId) || transcript.id
    transcript.origin ||= uuid
    transcript.cwd ||= text(row.cwd)
    transcript.events.push(...(row.type === 'user' ? this.#readUser(row) : this.#readAssistant(row)))
  }

  #readUser(row: Fields): SessionEvent[] {
    const { content } = fields(row.message)
    const results = list(content).filter(({ type }) => type === 'tool_result')
    if (results.length > 0) return results.map((block) => this.#readResult(row, block))
    const said = contentText(content)
    if (!said.startsWith(INTERRUPTED)) return promptEvents(this.#at, withCommandAsTyped(said))
    // A refusal is followed by this line, and is one correction.
    return this.#transcript.events.at(-1)?.type === 'denial' ? [] : [{ type: 'interrupt', at: this.#at }]
  }

  #readResult(row: Fields, block: Fields): SessionEvent {
    const at = this.#at
    const callId = text(block.tool_use_id)
    if (block.is_error !== true) {
      return successEvent(at, callId, { command: this.#commands.get(callId) }, row.toolUseResult)
    }
    const error = contentText(block.content)
    if (row.toolDenialKind || REFUSED.test(error)) return { type: 'denial', at, callId }
    return { type: 'tool_result', at, callId, ok: false, text: error }
  }

  #readAssistant(row: Fields): SessionEvent[] {
    const at = this.#at
    const { content, model, stop_reason } = fields(row.message)
    if (row.isApiErrorMessage) return [{ type: 'turn_end', at, ok: false }]
    if (model === '<synthetic>') return []
    this.#transcript.model ??= text(model) || null
    const calls = list(content).filter(({ type }) => type === 'tool_use')
    for (const { id, input } of calls) this.#commands.set(text(id), fields(input).command)
    // Older versions write no `stop_reason`, so what was said before a call looked like the end of the turn.
    const { events } = this.#transcript
    while (calls.length > 0 && events.at(-1)?.type === 'turn_end') events.pop()
    if (calls.length > 0) return calls.map(({ id, name, input }) => callEvent(at, id, name, input))
    return stop_reason !== 'tool_use' && contentText(content) ? [{ type: 'turn_end', at, ok: true }] : []
  }
}

function withCommandAsTyped(said: string): string {
  if (!said.startsWith('<command-message>')) return said
  return [...said.matchAll(/<command-(?:name|args)>([^<]*)/g)].map(([, part]) => part).join(' ')
}
