import type { Command } from 'commander'
import type { ExecLine, ExecRun, ExecRunDetail } from '../../protocol/exec.ts'
import { ExecClient } from '../../protocol/exec-client.ts'
import { formatDuration, plural } from '../../protocol/text.ts'
import { type ClientOptions, connect, withClientOptions } from '../connection.ts'
import { wholeNumber } from '../input.ts'
import { color, facts, formatTime, headedTable, oneLine, present, safe } from '../output.ts'
import { exitOnBadUsage } from '../usage.ts'

interface HistoryOptions extends ClientOptions {
  host?: string
  limit: number
  cancel?: boolean
}

export function defineHistory(command: Command): void {
  withClientOptions(exitOnBadUsage(command))
    .argument('[run]', 'show this run with its output', wholeNumber)
    .option('--host <alias>', "only this host's runs")
    .option('-n, --limit <count>', 'how many to list', wholeNumber, 20)
    .option('--cancel', 'end that run, if it is still going')
    .action(async (id: number | undefined, options: HistoryOptions) => {
      if (options.cancel && id === undefined) command.error('--cancel needs the number of a run.')
      const client = new ExecClient(connect(options))
      if (options.cancel && id !== undefined) await client.cancel(id)
      if (id !== undefined) return present(options, await client.get(id), describeRun)
      present(options, await client.history({ alias: options.host, limit: options.limit }), describeRuns)
    })
}

function describeRuns(runs: ExecRun[]): string[] {
  if (runs.length === 0) return ['No runs yet. `helm exec <alias> <cmd>` makes one.']
  const heading = ['RUN', 'STARTED', 'BY', 'HOST', 'RESULT', 'TOOK', 'COMMAND']
  const rows = runs.map((run) => [
    String(run.id),
    formatTime(run.startedAt),
    run.source,
    run.alias,
    describeResult(run),
    describeDuration(run),
    oneLine(run.cmd, 80),
  ])
  return headedTable(heading, rows)
}

function describeRun(run: ExecRunDetail): string[] {
  return [
    `Run ${run.id} on ${run.alias}`,
    ...facts([
      ['Command', safe(run.cmd)],
      ['Started', `${formatTime(run.startedAt)} by the ${run.source}`],
      ['Result', describeResult(run)],
      ['Took', describeDuration(run)],
    ]),
    '',
    ...(run.omittedLines > 0 ? [color.dim(`(${plural(run.omittedLines, 'earlier line')} not kept)`)] : []),
    ...run.lines.map(describeLine),
  ]
}

function describeResult({ state, exit, prompt }: ExecRun): string {
  if (prompt) return color.yellow('asks for a password')
  if (state === 'exited') return (exit === 0 ? color.green : color.red)(`exit ${exit}`)
  return (state === 'running' ? color.blue : color.yellow)(state)
}

function describeDuration({ durationMs }: ExecRun): string {
  return durationMs === null ? '' : formatDuration(durationMs)
}

function describeLine({ kind, text }: ExecLine): string {
  if (kind === 'system') return color.dim(`helm: ${safe(text)}`)
  return kind === 'err' ? color.red(safe(text)) : safe(text)
}
