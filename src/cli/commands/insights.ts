import { type Command, InvalidArgumentError } from 'commander'
import {
  type Breakdown,
  type Cell,
  DEFAULT_PERIOD,
  describeUncounted,
  describeWorker,
  type Figures,
  INSIGHT_COLUMNS,
  type Insights,
  PERIOD_PATTERN,
  readInsights,
  SMALL_SAMPLE,
} from '../../protocol/insights.ts'
import { plural } from '../../protocol/text.ts'
import { type ClientOptions, connect, withReadOptions } from '../connection.ts'
import { color, headedTable, oneLine, present } from '../output.ts'

interface InsightsOptions extends ClientOptions {
  period: string
  project?: string
}

export function defineInsights(command: Command): void {
  withReadOptions(command)
    .option('--period <period>', 'a number of days, such as 7d, or all', parsePeriod, DEFAULT_PERIOD)
    .option('--project <slug>', 'only this project')
    .action(async (options: InsightsOptions) => {
      present(options, await readInsights(connect(options).call, options), describeInsights)
    })
}

function parsePeriod(text: string): string {
  const period = /^\d+$/.test(text) ? `${text}d` : text
  if (PERIOD_PATTERN.test(period)) return period
  throw new InvalidArgumentError('It must be a number of days from 1d to 9999d, or all.')
}

function describeInsights(insights: Insights): string[] {
  const { period, projects, total } = insights
  const when = period === 'all' ? 'so far' : `in the last ${plural(Number.parseInt(period, 10), 'day')}`
  if (total.items === 0) return [`No run of a new Item has ended ${when}.`]
  const heading = ['', 'Items', ...INSIGHT_COLUMNS.map(({ title }) => title), 'Not counted']
  const rows = [
    ...(projects.length > 1 ? rowsOf('All projects', insights) : []),
    ...projects.flatMap((breakdown) => rowsOf(breakdown.project, breakdown)),
  ]
  return [
    `Agents began ${plural(total.items, 'Item')} ${when}.`,
    '',
    ...headedTable(heading, rows),
    '',
    color.dim(`~ is from a sample of fewer than ${SMALL_SAMPLE}, and - has none. Times are medians.`),
  ]
}

function rowsOf(title: string, { total, workers }: Breakdown): string[][] {
  return [
    rowOf(color.bold(oneLine(title)), total),
    ...workers.map((worker) => rowOf(`  ${oneLine(describeWorker(worker), 50)}`, worker)),
  ]
}

function rowOf(title: string, figures: Figures): string[] {
  const cells = INSIGHT_COLUMNS.map(({ cellOf }) => describeCell(cellOf(figures)))
  return [title, String(figures.items), ...cells, describeUncounted(figures)]
}

function describeCell({ value, sample, isSmall }: Cell): string {
  if (value === null) return '-'
  return `${isSmall ? '~' : ''}${value} ${color.dim(`(${sample})`)}`
}
