import type { KnowledgeBinding } from '../../protocol/daemon.ts'
import {
  type BindingTrial,
  deliveryNote,
  describeDestination,
  describeUse,
  type KnowledgeDelivery,
  type KnowledgeEvidence,
  type KnowledgeSnapshot,
  type SnapshotSummary,
} from '../../protocol/knowledge.ts'
import { countCodePoints, plural } from '../../protocol/text.ts'
import { color, facts, formatTime, headedTable, indent, oneLine, safe } from '../output.ts'

export function describeBindings(bindings: KnowledgeBinding[]): string[] {
  if (bindings.length === 0) return ['No project is bound. `helm knowledge bind` binds one.']
  const rows = bindings.map((binding) => [
    safe(binding.projectSlug),
    safe(binding.providerId),
    oneLine(binding.providerProjectId),
    String(binding.characterBudget),
    binding.allowSharedProject ? 'allowed' : 'no',
  ])
  return headedTable(['PROJECT', 'PROVIDER', 'ITS PROJECT', 'BUDGET', 'SHARING'], rows)
}

export function describeTrials(trials: BindingTrial[]): string[] {
  if (trials.length === 0) return describeBindings([])
  return trials.flatMap((trial) => [
    `${trial.problem ? color.red('failed') : color.green('works')}  ${safe(trial.projectSlug)}: ${oneLine(describeDestination(trial))}`,
    ...[trial.problem ?? [], trial.warnings].flat().map((text) => indent(safe(text), 2)),
  ])
}

export function describeDelivery(delivery: KnowledgeDelivery): string[] {
  const { id, itemNumber, candidates, lastErrorMessage, nextAttemptAt } = delivery
  const destination = oneLine(describeDestination(delivery))
  return [
    `${itemNumber}  ${color.bold(deliveryNote(delivery).text)}  ${plural(candidates.length, 'candidate')} for ${destination}  ${color.dim(id)}`,
    ...candidates.map(({ type, title }) => `  ${type}: ${oneLine(title)}`),
    ...(lastErrorMessage ? [color.yellow(indent(safe(lastErrorMessage), 2))] : []),
    ...(lastErrorMessage && nextAttemptAt ? [`  Helm tries again at ${formatTime(nextAttemptAt)}.`] : []),
  ]
}

export function describeSnapshot(snapshot: KnowledgeSnapshot, summary: SnapshotSummary): string[] {
  const { context, characterBudget, manifest } = snapshot
  return [
    color.bold('Knowledge used'),
    ...facts([
      ['For', describeUse(summary)],
      ['From', oneLine(describeDestination(snapshot))],
      ['Frozen', formatTime(snapshot.createdAt)],
      ['Size', `${countCodePoints(context)} of ${characterBudget} characters`],
      ...manifest.map(({ relativePath, role }): [string, string] => [
        'Source',
        oneLine(`${relativePath} (${role})`),
      ]),
    ]),
    '',
    safe(context),
  ]
}

/** For `helm show`, which leaves the brief's text out. */
export function summarizeKnowledge(item: Partial<KnowledgeEvidence> & { number: string }): string[] {
  const { number, knowledgeSnapshot: snapshot, knowledgeRecovery: recovery, knowledgeDeliveries = [] } = item
  const lines = knowledgeDeliveries.flatMap(describeDelivery)
  if (snapshot) {
    lines.unshift(
      `A brief from ${oneLine(describeDestination(snapshot))}. \`helm knowledge show ${number}\` prints it.`,
    )
  }
  if (recovery) {
    const unsaved = plural(recovery.candidateCount, 'candidate')
    lines.push(color.yellow(`${unsaved} could not be saved. Run \`helm knowledge recover ${number}\`.`))
  }
  return lines
}
