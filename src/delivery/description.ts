import { type StoredAttempt, summaryOf } from '../evidence/attempts.ts'
import { describeExit } from '../execution/project-command.ts'
import { type Item, labelOf } from '../items/item.ts'
import { CHECK_FINDINGS, type CheckRun } from '../protocol/attempts.ts'
import {
  firstLine,
  formatCost,
  formatDuration,
  inlineCode,
  plural,
  shortCommit,
  truncate,
} from '../protocol/text.ts'

const MAX_TITLE_CHARACTERS = 250
const MAX_BODY_CHARACTERS = 65_000
const END_MARKER = '<!-- /helm -->'

/** What a pull request is written from. */
export interface Story {
  item: Item
  commit: string
  /** Those whose work the pull request holds. */
  attempts: StoredAttempt[]
}

export function markerOf(item: Pick<Item, 'id'>): string {
  return `<!-- helm:item ${item.id} -->`
}

export function pullRequestTitle(story: Story, prefix: string): string {
  const title = firstLine(mainAttempt(story)?.state.report?.prTitle ?? story.item.title)
  return truncate(`${prefix} ${title}`.trim(), MAX_TITLE_CHARACTERS)
}

/** The agent's account, the source, then Helm's own evidence between markers. */
export function pullRequestBody(story: Story): string {
  const { item } = story
  const main = mainAttempt(story)
  const account = main?.state.report?.prBody ?? (main && summaryOf(main)) ?? ''
  // GitHub closes an issue that a merged pull request names in this way.
  const isIssue = item.tracker !== null && item.source?.provider === 'GitHub'
  const source = item.source?.url && (isIssue ? `Closes ${item.source.url}` : `Source: <${item.source.url}>`)
  return withEvidence([defuse(account), source].filter(Boolean).join('\n\n'), story)
}

/** Puts today's evidence in place of the old, and keeps whatever else people have written. */
export function withEvidence(body: string, story: Story): string {
  const evidence = `${markerOf(story.item)}\n${describeEvidence(story)}\n${END_MARKER}`
  const start = body.indexOf(markerOf(story.item))
  const end = body.indexOf(END_MARKER, start)
  if (start !== -1 && end !== -1) return body.slice(0, start) + evidence + body.slice(end + END_MARKER.length)
  return `${truncate(body, MAX_BODY_CHARACTERS - evidence.length)}\n\n${evidence}`.trimStart()
}

/** An open comment or code block in the agent's text would swallow the evidence that follows it. */
function defuse(account: string): string {
  const text = account.replaceAll('<!--', '&lt;!--')
  let openFence: string | null = null
  for (const [, fence = ''] of text.matchAll(/^ {0,3}(`{3,}|~{3,})/gm)) {
    if (openFence === null) openFence = fence
    else if (fence.startsWith(openFence)) openFence = null
  }
  return openFence ? `${text}\n${openFence}` : text
}

/** A repair or a follow-up speaks of its own part, so the words come from the latest run of the whole task. */
function mainAttempt({ attempts }: Story): StoredAttempt | undefined {
  const told = attempts.filter(summaryOf)
  return told.findLast(({ spec }) => spec.job.instruction === null) ?? told[0]
}

function describeEvidence({ item, commit, attempts }: Story): string {
  const attempt = attempts.findLast(({ state }) => state.verification?.commit === commit)
  const checks = attempt?.state.checks ?? []
  const flags = [
    ...(attempt ? describeUnfinished(attempt) : []),
    ...(attempt?.state.verification?.flags ?? []),
  ]
  const repairs = attempt?.spec.run.repairsUsed ?? 0

  const lines = ['### Checked by Helm', '', verdict(attempt, commit, repairs)]
  if (checks.length > 0) lines.push('', ...checks.map(describeCheck))
  if (flags.length > 0) lines.push('', '**Look at:**', '', ...flags.map((flag) => `- ${plainText(flag)}`))
  const { agent, model } = (attempt ?? attempts.at(-1))?.spec.job.selection ?? {}
  const cost = item.costUsd === null ? null : formatCost(item.costUsd)
  const footer = [labelOf(item), agent, model && inlineCode(model), plural(attempts.length, 'attempt'), cost]
  return [...lines, '', `<sub>${footer.filter(Boolean).join(' · ')}</sub>`].join('\n')
}

function describeUnfinished({ state: { agent, ending } }: StoredAttempt): string[] {
  if (ending?.outcome === 'unfinished' && ending.error) return [ending.error]
  return agent?.kind === 'completed' ? [] : ['The agent did not finish its work.']
}

function verdict(attempt: StoredAttempt | undefined, commit: string, repairs: number): string {
  const at = shortCommit(commit)
  const after = repairs > 0 ? `, after ${plural(repairs, 'repair')}` : ''
  switch (attempt?.state.verification?.state) {
    case 'passed':
      return `Helm ran these checks itself at ${at}${after}. All passed.`
    case 'failed':
      return `**The checks failed** at ${at}${after}.`
    case 'none':
      return `**No checks were run** at ${at}: the project has none.`
    default:
      return `**Helm has not checked ${at}.**`
  }
}

function describeCheck(check: CheckRun): string {
  const command = inlineCode(truncate(check.command, 300))
  const result = check.exitCode === 0 ? 'passed' : describeExit(check)
  const finding = check.finding ? `, ${CHECK_FINDINGS[check.finding]}` : ''
  return `- ${check.exitCode === 0 ? '✅' : '❌'} ${command} ${result} (${formatDuration(check.durationMs)})${finding}`
}

function plainText(flag: string): string {
  return truncate(firstLine(flag), 500).replaceAll('<', '&lt;')
}
