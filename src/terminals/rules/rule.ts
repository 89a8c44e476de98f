// What one rule makes of a match.

import { HOUR, MINUTE } from '../../platform/clock.ts'
import { withoutEscapes } from '../../platform/escapes.ts'
import { readClockTime, readDuration } from '../../platform/written-time.ts'
import { messageOf } from '../../protocol/errors.ts'
import type { PatternRule } from '../../protocol/terminal-automation.ts'
import type { RuleTrial } from '../../protocol/terminals.ts'
import { findNewMatch, type Match } from './matching.ts'
import { compileRegex } from './regex.ts'

const LONGEST_WAIT = 366 * 24 * HOUR

export const NO_TIME = 'The match holds no time that can be read, and the rule has no waitMs.'

type WaitRule = Extract<PatternRule, { action: 'wait-until' }>

/** Not its index, which changes when another rule is removed. */
export function keyOf(rule: PatternRule): string {
  return JSON.stringify([rule.action, rule.regex, sequenceOf(rule)])
}

export function timeGroupOf(rule: PatternRule): number {
  return rule.action === 'wait-until' ? (rule.timeGroup ?? 0) : 0
}

/** Null when neither the match nor the rule says how long to wait. */
export function dueAtOf({ waitMs }: WaitRule, { time }: Match, printedAt: number): string | null {
  const written =
    time && (readTime(time.captured + time.following, printedAt) ?? readTime(time.captured, printedAt))
  const due = written ?? (waitMs === undefined ? null : printedAt + waitMs)
  return due === null ? null : new Date(Math.min(due, printedAt + LONGEST_WAIT)).toISOString()
}

export async function tryRule(rule: PatternRule, text: string): Promise<RuleTrial> {
  const nothing = { matched: null, sequence: null, dueAt: null, problem: null }
  try {
    const change = { before: '', after: asOnScreen(text), typed: [] }
    const match = await findNewMatch(await compileRegex(rule.regex), timeGroupOf(rule), change)
    if (!match) return nothing
    const trial = { ...nothing, matched: match.text, sequence: sequenceOf(rule) }
    if (rule.action === 'send-text') return trial
    const dueAt = dueAtOf(rule, match, Date.now())
    return dueAt ? { ...trial, dueAt } : { ...trial, sequence: null, problem: NO_TIME }
  } catch (error) {
    return { ...nothing, problem: messageOf(error) }
  }
}

function asOnScreen(text: string): string {
  return withoutEscapes(text).replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ')
}

function sequenceOf(rule: PatternRule): string {
  return rule.action === 'send-text' ? rule.sequence : rule.onResume
}

/** Agents leave the seconds out, so the present minute means its end and not tomorrow. */
function readTime(text: string, now: number): number | null {
  const duration = readDuration(text)
  if (duration !== null) return now + duration
  const time = readClockTime(text, now, MINUTE)
  return time !== null && time <= now ? Math.max(time + MINUTE, now + 1) : time
}
