import { join } from 'node:path'
import { mean, median } from '../../protocol/numbers.ts'
import {
  type ScoreBaseline,
  type SessionFacts,
  type SessionRecord,
  SKILL_LIMITS,
} from '../../protocol/skills.ts'
import { readJsonFile, writeQuickly } from '../store/files.ts'
import { type Helix, sessionsFolder } from '../store/helix.ts'
import { completionOf, correctionsOf, toolCallsPerRequest } from './score.ts'

/** Stands in until there are enough sessions. */
const FIRST_BASELINE = { bestCompletion: 1, meanCorrections: 0, medianToolCalls: 15 }
const ENOUGH_SESSIONS = 3

/** The measures of a recent session, kept apart so that a hook need not read every record. */
interface Sample {
  id: string
  startedAt: string
  completion: number
  corrections: number
  toolCalls: number
}

/** From the sessions of the same kind that began before this one. */
export function baselineFor(helix: Helix, record: SessionRecord, window: number): ScoreBaseline {
  const samples = readSamples(helix, record)
    .filter(({ id, startedAt }) => id !== record.id && startedAt <= record.startedAt)
    .slice(-window)
  const sessions = samples.length
  if (sessions < Math.min(window, ENOUGH_SESSIONS)) return { sessions: 0, ...FIRST_BASELINE }
  return {
    sessions,
    bestCompletion: Math.max(0.5, ...samples.map(({ completion }) => completion)),
    meanCorrections: mean(samples.map(({ corrections }) => corrections)),
    medianToolCalls: Math.max(1, median(samples.map(({ toolCalls }) => toolCalls))),
  }
}

/** Call it under the lock. */
export function addToBaseline(helix: Helix, record: SessionRecord, facts: SessionFacts): void {
  const sample: Sample = {
    id: record.id,
    startedAt: record.startedAt,
    completion: completionOf(facts),
    corrections: correctionsOf(facts, record.outcome),
    toolCalls: toolCallsPerRequest(facts),
  }
  const others = readSamples(helix, record).filter(({ id }) => id !== record.id)
  const place = others.findLastIndex(({ startedAt }) => startedAt <= record.startedAt) + 1
  const samples = others.toSpliced(place, 0, sample).slice(-SKILL_LIMITS.baselineWindow)
  writeQuickly(samplesPath(helix, record), JSON.stringify(samples))
}

function readSamples(helix: Helix, record: SessionRecord): Sample[] {
  const samples = readJsonFile<Sample[]>(samplesPath(helix, record))
  return Array.isArray(samples) ? samples.filter((sample) => sample?.startedAt) : []
}

/** An Attempt does a whole task for one prompt, so it is not measured against conversations. */
function samplesPath(helix: Helix, { source }: SessionRecord): string {
  return join(
    sessionsFolder(helix),
    'baselines',
    source === 'attempt' ? 'attempts.json' : 'conversations.json',
  )
}
