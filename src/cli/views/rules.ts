import { DEFAULT_COOLDOWN_MS, type PatternRule } from '../../protocol/terminal-automation.ts'
import type { RuleTrial } from '../../protocol/terminals.ts'
import { formatDuration } from '../../protocol/text.ts'
import { formatTime, headedTable, oneLine } from '../output.ts'

export function describeRules(rules: (PatternRule & { cliTypeName: string; number: number })[]): string[] {
  if (rules.length === 0) return ['No rules. `helm term rules add` makes one.']
  const rows = rules.map((rule) => [
    oneLine(rule.cliTypeName, 30),
    String(rule.number),
    oneLine(rule.regex, 60),
    oneLine(rule.action === 'send-text' ? rule.sequence : rule.onResume, 40),
    describeWhen(rule),
    formatDuration(rule.cooldownMs ?? DEFAULT_COOLDOWN_MS),
  ])
  return headedTable(['CLI TYPE', '#', 'REGEX', 'SENDS', 'WHEN', 'COOLDOWN'], rows)
}

function describeWhen(rule: PatternRule): string {
  if (rule.action === 'send-text') return 'at once'
  const { timeGroup, waitMs } = rule
  const ways = [
    timeGroup && `at group ${timeGroup}`,
    waitMs !== undefined && `after ${formatDuration(waitMs)}`,
  ]
  return ways.filter(Boolean).join(', else ') || 'never'
}

export function describeTrials(trials: RuleTrial[]): string[] {
  if (trials.length === 0) return describeRules([])
  return trials.map((trial, index) => `Rule ${index + 1} ${describeTrial(trial)}`)
}

function describeTrial({ matched, sequence, dueAt, problem }: RuleTrial): string {
  if (matched === null) return problem ? `is skipped. ${oneLine(problem)}` : 'does not match.'
  const match = `matches "${oneLine(matched)}"`
  if (sequence === null) return `${match}, and would do nothing. ${problem}`
  return `${match}, and would send ${oneLine(sequence)} ${dueAt ? `at ${formatTime(dueAt)}` : 'at once'}.`
}
