import {
  type CaptureEvent,
  LAYERS,
  type Layer,
  type MemoryCapture,
  type ReviewFlag,
  type Supersession,
  unwrittenLayers,
} from '../../protocol/ledger/capture.ts'
import type { TaskRecord } from '../../protocol/ledger/tasks.ts'
import { listSome } from '../../protocol/text.ts'
import { decidingValidation } from '../tasks/proofs.ts'
import { detectEvents, textOf } from './events.ts'
import { hasFailed, wentThrough } from './supersession.ts'

const MAX_ENTITIES = 8
const ONTOLOGY_WORDS = /ontology|entity|relation/
const REPLACING_WORDS = /replace|rewrite|rename|correct|refresh|update|fix|supersede/i

/** Plans what should remain of a finished task. What an earlier plan of it had written stays written. */
export function planCapture(
  task: TaskRecord,
  touchedPaths: string[],
  supersession: Supersession,
): MemoryCapture {
  const detected = detectEvents(task, touchedPaths)
  const events = detected.map(({ type }) => type)
  const isRiskyFailure = hasFailed(task) && task.meta.harness.policy?.high_risk === true
  const relevant = isRiskyFailure || (wentThrough(task) && events.length > 0)
  const reasons = [
    ...(isRiskyFailure ? [`A failure under ${task.policy} is worth remembering.`] : []),
    ...detected.flatMap((event) => event.reasons),
  ]

  const result = describeResult(task)
  const summary = `${task.task_name}: ${result}`
  const entities = [task.skill, task.runtime_target, ...touchedPaths].filter((entity) => entity !== null)
  const layers = relevant ? recommendLayers(events, textOf(task, touchedPaths)) : []
  const progress = { recommended_layers: layers, written: task.memory_capture?.written ?? [] }
  const claim = judgeClaim(task, touchedPaths, events)

  return {
    relevant,
    priority: relevant ? 'required' : 'none',
    event_types: events,
    ...progress,
    reasons,
    suggested_entries: Object.fromEntries(
      layers.map((layer) => [layer, suggestEntry(layer, summary, entities)]),
    ),
    summary,
    touched_paths: touchedPaths,
    task_exit_code: task.exit_code,
    finalization_status: finalizationStatus(progress),
    claim_state: claim,
    retention: chooseRetention(events),
    supersession,
    crystallization: {
      question: task.task_name,
      action: task.command_preview,
      result,
      lesson: reasons[0] ?? null,
      affected_entities: entities.slice(0, MAX_ENTITIES),
    },
    review_flags: raiseFlags(task, touchedPaths, supersession, claim),
    write_validation: decidingValidation(task)?.result ?? null,
  }
}

export function finalizationStatus(
  capture: Pick<MemoryCapture, 'recommended_layers' | 'written'>,
): MemoryCapture['finalization_status'] {
  if (capture.written.length === 0) {
    return capture.recommended_layers.length > 0 ? 'capture_planned' : 'no_capture_needed'
  }
  return unwrittenLayers(capture).length > 0 ? 'capture_partial' : 'capture_written'
}

function describeResult({ status, failure_reason, runtime_target }: TaskRecord): string {
  if (status === 'handoff_required') return `to be handed off to ${runtime_target}`
  const words = status.replace('_', ' ')
  return failure_reason ? `${words} (${failure_reason.replace(/\.$/, '')})` : words
}

function recommendLayers(events: CaptureEvent[], text: string): Layer[] {
  const isWanted: Record<Layer, boolean> = {
    daily_memory: true,
    long_term_memory: events.includes('project_state') || events.includes('operational_state'),
    notes: events.includes('knowledge_state'),
    ontology: ONTOLOGY_WORDS.test(text),
  }
  return LAYERS.filter((layer) => isWanted[layer])
}

function suggestEntry(layer: Layer, summary: string, entities: string[]): string {
  const subject = entities.length > 0 ? listSome(entities) : 'this task'
  const entries: Record<Layer, string> = {
    daily_memory: `${summary}.`,
    long_term_memory: `Any lasting rule or decision about ${subject}.`,
    notes: `What changed in ${subject}, and why, for a person to read.`,
    ontology: `The entities and relations that ${subject} added or changed.`,
  }
  return entries[layer]
}

function judgeClaim(
  task: TaskRecord,
  touchedPaths: string[],
  events: CaptureEvent[],
): MemoryCapture['claim_state'] {
  const { browser_evidence, retrieval_evidence } = task.meta.harness
  const sources = [task.checkpoint_id, touchedPaths.length, browser_evidence, retrieval_evidence].filter(
    Boolean,
  )
  const isConfirmed = task.status === 'completed' || task.status === 'handoff_required'
  const isWellSourced = task.status === 'completed' && sources.length >= 2
  const lesserHint = isConfirmed && events.length > 0 ? 'medium' : 'low'
  return {
    last_confirmed_at: isConfirmed ? (task.postflight?.at ?? task.finished_at) : null,
    source_count: sources.length,
    confidence_hint: isWellSourced ? 'high' : lesserHint,
    recency_hint: events.length > 0 ? 'fresh' : 'unscoped',
  }
}

function chooseRetention(events: CaptureEvent[]): MemoryCapture['retention'] {
  if (events.includes('knowledge_state'))
    return { tier: 'durable_knowledge', decay_hint: 'keep_until_superseded' }
  if (events.length > 0) return { tier: 'durable_operational', decay_hint: 'keep_until_workflow_changes' }
  return { tier: 'ephemeral', decay_hint: 'drop_if_unreferenced' }
}

function raiseFlags(
  task: TaskRecord,
  touchedPaths: string[],
  supersession: Supersession,
  claim: MemoryCapture['claim_state'],
): ReviewFlag[] {
  const flags: ReviewFlag[] = []
  const hasTouched = touchedPaths.length > 0
  if (supersession.supersedes_task_ids.length > 0)
    flags.push({ type: 'supersession_review', severity: 'medium' })
  if (claim.confidence_hint === 'low') flags.push({ type: 'low_confidence_review', severity: 'low' })
  if (hasTouched && REPLACING_WORDS.test(task.task_name)) {
    flags.push({ type: 'contradiction_review', severity: 'medium' })
  }
  if (hasTouched && task.meta.harness.policy?.writes_allowed === false) {
    flags.push({ type: 'unexpected_writes_review', severity: 'medium' })
  }
  return flags
}
