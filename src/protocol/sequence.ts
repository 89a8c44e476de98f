// The sequence language of bindings, chips, rules and prompts: text, with keys and pauses in braces.
import { bytesOfKey, modifierNamed, parseKey } from './keys.ts'

export const SEQUENCE_LIMITS = { characters: 100_000, waitMs: 30_000 } as const

/**
 * `keys` sends only what is written. A `prompt` is submitted at its end unless it says how it ends. `relayed` is a
 * prompt that may hold code, so braces that are no token stay as they are.
 */
export const SEQUENCE_MODES = ['keys', 'prompt', 'relayed'] as const
export type SequenceMode = (typeof SEQUENCE_MODES)[number]

export type Step =
  | { type: 'text'; text: string }
  | { type: 'key'; bytes: string }
  | { type: 'submit' }
  | { type: 'wait'; ms: number }

type Token = Step | { type: 'no-send' } | { type: 'nothing' } | { type: 'unknown'; written: string }

/** An escaped brace, a token, a lone brace, or a run of text. */
const PIECE = /\{\{|\}\}|\{[^{}]*\}|[{}]|[^{}]+/g

export function stepsOf(source: string, mode: SequenceMode): Step[] {
  const tokens = tokensOf(source, mode === 'relayed')
  const steps: Step[] = []
  for (const token of tokens) {
    const last = steps.at(-1)
    if (token.type === 'text' && last?.type === 'text') last.text += token.text
    else if (token.type !== 'no-send' && token.type !== 'nothing' && token.type !== 'unknown') {
      steps.push(token)
    }
  }
  const saysHowItEnds = tokens.some(({ type }) => type === 'submit' || type === 'no-send')
  if (mode !== 'keys' && steps.length > 0 && !saysHowItEnds) steps.push({ type: 'submit' })
  return steps
}

/** As they are written, braces included. */
export function unknownTokensIn(source: string): string[] {
  return tokensOf(source, false).flatMap((token) => (token.type === 'unknown' ? [token.written] : []))
}

/** The sequence that types just this text. */
export function escapeSequence(text: string): string {
  return text.replace(/[{}]/g, '$&$&')
}

/** Puts each value, as text, where its name stands in braces. */
export function fillVariables(source: string, values: Record<string, string>): string {
  const byToken = new Map(Object.entries(values).map(([name, value]) => [`{${name.toLowerCase()}}`, value]))
  return source.replace(PIECE, (piece) => {
    // Lone braces around a variable would make a token of its value.
    const text = piece === '{' || piece === '}' ? piece : byToken.get(piece.toLowerCase())
    return text === undefined ? piece : escapeSequence(text)
  })
}

function tokensOf(source: string, keepsCode: boolean): Token[] {
  /** Of lone opening braces. Within them a doubled brace is two, as in nested JSON. */
  let depth = 0
  return (source.match(PIECE) ?? []).map((piece, index, pieces): Token => {
    if (piece === '{{' || piece === '}}') {
      if (!keepsCode || depth === 0) return { type: 'text', text: piece.slice(1) }
      depth = Math.max(depth + (piece === '{{' ? 2 : -2), 0)
      return { type: 'text', text: piece }
    }
    if (piece === '{') depth++
    if (piece === '}' && depth > 0) depth--
    if (piece === '{' || !piece.startsWith('{')) return { type: 'text', text: piece }

    const token = tokenNamed(piece.slice(1, -1))
    // Such as a shell's HOME, which is no press of that key.
    const isVariable = keepsCode && token?.type === 'key' && pieces[index - 1]?.endsWith('$')
    if (token && !isVariable) return token
    if (keepsCode) return { type: 'text', text: piece }
    return piece === '{}' ? { type: 'nothing' } : { type: 'unknown', written: piece }
  })
}

/** `{ end }` and `{a}` are no tokens, since code is full of them. */
function tokenNamed(written: string): Token | null {
  if (written !== written.trim() || written.length === 1) return null
  const name = written.toLowerCase()
  if (name === 'enter' || name === 'send') return { type: 'submit' }
  if (name === 'nosend' || name === 'noenter') return { type: 'no-send' }

  const [, first = '', second = ''] = /^(\w+) +(\w+)$/.exec(name) ?? []
  if (first === 'wait' && /^\d+$/.test(second)) {
    return { type: 'wait', ms: Math.min(Number(second), SEQUENCE_LIMITS.waitMs) }
  }
  if (modifierNamed(first) && (second === 'down' || second === 'up')) return { type: 'nothing' }

  const key = parseKey(name)
  if (key?.name) return { type: 'key', bytes: bytesOfKey(key) }
  return key && key.modifiers.length > 1 ? { type: 'nothing' } : null
}
