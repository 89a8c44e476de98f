import type { AttemptKind, CheckRun, Selection, TimelineEntry, Usage } from '../../protocol/attempts.ts'
import { excerptFailure } from '../../protocol/failure-lines.ts'
import { describePlace } from '../../protocol/labels.ts'
import { formatCost, formatCount, formatDuration } from '../../protocol/text.ts'
import { color, indent, oneLine, safe } from '../output.ts'
import { ATTENTION, FAILED, PASSED } from './marks.ts'

const FAILURE_LINES = 20

export const KIND_NAMES: Record<AttemptKind, string> = {
  solve: 'first run',
  retry: 'retry',
  follow_up: 'follow-up',
  repair: 'repair',
  pr_repair: 'pull request repair',
  resume: 'resumed',
  update_base: 'update from the base',
  answer: 'after your answer',
  loop: 'loop',
}

export function describeSelection(selection: Selection): string {
  const { agent, model, effort } = selection
  return safe([agent, model, effort, ...describePlace(selection)].filter(Boolean).join(', '))
}

export function describeUsage({ inputTokens, outputTokens, costUsd }: Usage): string {
  const tokens = `${formatCount(inputTokens)} tokens in, ${formatCount(outputTokens)} out`
  return costUsd === null ? tokens : `${tokens}, ${formatCost(costUsd)}`
}

/** Null for what only `verbose` shows. */
export function describeEntry(entry: TimelineEntry, verbose: boolean): string | null {
  switch (entry.type) {
    case 'attempt':
      return `\n${color.bold(`Attempt ${entry.number}`)} ${color.dim(`${KIND_NAMES[entry.kind]} · ${describeSelection(entry.selection)}`)}`
    case 'phase':
      return `${color.dim(new Date(entry.at).toTimeString().slice(0, 8))}  ${safe(entry.text)}`
    default: {
      const detail = describeDetail(entry, verbose)
      return detail && indent(detail, 12)
    }
  }
}

function describeDetail(
  entry: Exclude<TimelineEntry, { type: 'attempt' | 'phase' }>,
  verbose: boolean,
): string | null {
  switch (entry.type) {
    case 'message':
    case 'output':
      return safe(entry.text)
    case 'thinking':
      return verbose ? color.dim(safe(entry.text)) : null
    case 'tool_call':
      return `${color.cyan(safe(entry.tool))} ${verbose ? safe(entry.text) : oneLine(entry.text, 120)}`
    case 'tool_result':
      if (verbose) return indent(color.dim(safe(entry.text.trimEnd())), 2)
      return entry.ok ? null : `  ${FAILED} ${color.dim(oneLine(entry.text, 120))}`
    case 'command_started':
      return color.dim(`$ ${oneLine(entry.command)}`)
    case 'command_finished':
      return describeCommand(entry, verbose)
    case 'usage':
      return color.dim(describeUsage(entry.usage))
    case 'notice':
      return color.dim(safe(entry.text))
    case 'warning':
      return `${ATTENTION} ${safe(entry.text)}`
  }
}

export function describeCommand(run: CheckRun, verbose: boolean): string {
  const passed = run.exitCode === 0
  const stop = run.timedOut ? 'timed out' : 'killed'
  const exit = run.exitCode === null ? stop : `exit ${run.exitCode}`
  const details = [passed ? null : exit, formatDuration(run.durationMs)].filter(Boolean).join(', ')
  const line = `${passed ? PASSED : FAILED} ${oneLine(run.command)} ${color.dim(`(${details})`)}`
  if (!run.output || (passed && !verbose)) return line
  return `${line}\n${indent(color.dim(safe(verbose ? run.output : excerptFailure(run.output, FAILURE_LINES))), 2)}`
}
