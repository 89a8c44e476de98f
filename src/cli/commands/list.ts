import { type Command, InvalidArgumentError } from 'commander'
import { didYouMean } from '../../platform/suggest.ts'
import { attentionOf, progressOf } from '../../protocol/cards.ts'
import type { HelmClient } from '../../protocol/client.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { ItemRow } from '../../protocol/items.ts'
import { PHASE_LABELS } from '../../protocol/labels.ts'
import type { ListItemsQuery } from '../../protocol/requests.ts'
import { formatCost, listChoices, listSome } from '../../protocol/text.ts'
import { LIMITS, STATUS_NAMES, STATUSES, type Status } from '../../protocol/values.ts'
import { type ClientOptions, connect, withReadOptions } from '../connection.ts'
import { wholeNumber } from '../input.ts'
import { color, formatTime, headedTable, oneLine, print, printJson, printWarning } from '../output.ts'
import { statusOf, titleOf, verdictOf } from '../views/item.ts'
import { noteOnPullRequest } from '../views/pull-request.ts'
import { describeStoppages } from '../views/queue.ts'
import { verdictOfTriage } from '../views/triage.ts'

/** What the daemon gives for a filter with no limit. */
const USUAL_PAGE = 50

interface ListOptions extends ClientOptions {
  status?: Status
  project?: string
  search?: string
  needsYou?: boolean
  limit?: number
  offset?: number
}

export function defineList(command: Command): void {
  withReadOptions(command)
    .option('--status <status>', 'only Items in this state', parseStatus)
    .option('--project <slug>', 'only this project')
    .option('--search <words>', 'only Items whose title, text or result has all of these')
    .option('--needs-you', 'only Items that cannot go on without you')
    .option('--limit <count>', `the size of a page (default: ${USUAL_PAGE} with any filter)`, wholeNumber)
    .option('--offset <count>', 'how many Items to skip', wholeNumber)
    .action(list)
}

/** Takes the name that Helm shows, such as Queue, as well as the one on the wire. */
export function parseStatus(typed: string): Status {
  const status = STATUSES.find((name) =>
    [name, STATUS_NAMES[name].toLowerCase()].includes(typed.toLowerCase()),
  )
  if (status) return status
  throw new InvalidArgumentError(
    `It must be ${listChoices(STATUSES.map((name) => STATUS_NAMES[name].toLowerCase()))}.`,
  )
}

async function list(options: ListOptions): Promise<void> {
  const client = connect(options)
  const filter = {
    status: options.status,
    project: options.project,
    q: options.search,
    limit: options.limit,
    offset: options.offset,
  }
  const [items, { queue, projects, warnings, sources, watches }] = await Promise.all([
    options.needsYou ? itemsThatNeedYou(client, filter) : client.items(filter),
    client.status(),
  ])
  if (options.project !== undefined && items.length === 0 && !projects.includes(options.project)) {
    const suggestion = didYouMean(options.project, projects) || ' `helm project list` shows them.'
    throw new HelmError('unknown_project', `There is no project "${options.project}".${suggestion}`)
  }
  if (options.json) return printJson(items)

  for (const warning of warnings) printWarning(warning)
  if ([...sources, ...watches].some(({ error }) => error)) {
    printWarning('A tracker or GitHub could not be read, so this may be out of date. `helm status` says why.')
  }
  const isFiltered = options.needsYou || Object.values(filter).some((value) => value !== undefined)
  const empty = isFiltered ? 'No Item matches.' : 'No Items yet. Add one with `helm add --prompt "..."`.'
  const headings = ['ITEM', 'STATUS', 'PROJECT', 'CHECKS', 'COST', 'NOTE', 'TITLE']
  const isCut = isFiltered && !options.needsYou && options.limit === undefined && items.length >= USUAL_PAGE
  const nextPage = `There may be more: add --offset ${(options.offset ?? 0) + USUAL_PAGE}, or a higher --limit.`
  const stoppages = describeStoppages(queue)
  print(
    ...(items.length > 0 ? headedTable(headings, items.map(rowOf)) : [empty]),
    ...(isCut ? [color.dim(nextPage)] : []),
    ...(stoppages.length > 0 ? ['', ...stoppages] : []),
  )
}

/** They are picked before a page is cut, or the page could hide them all. */
async function itemsThatNeedYou(client: HelmClient, filter: ListItemsQuery): Promise<ItemRow[]> {
  const { status, project, q, limit = Infinity, offset = 0 } = filter
  if (limit < 1) throw new HelmError('invalid_input', 'limit must be at least 1.')
  // With no filter, every open Item comes.
  const candidates = await client.items(q === undefined ? {} : { status, project, q, limit: LIMITS.pageSize })
  return candidates
    .filter((item) => status === undefined || item.status === status)
    .filter((item) => project === undefined || item.projectSlug === project)
    .filter(attentionOf)
    .slice(offset, offset + limit)
}

function rowOf(item: ItemRow): string[] {
  const sibling = item.group ? color.dim(` (${item.group.position}/${item.group.size})`) : ''
  const cost = item.costUsd === null ? '' : formatCost(item.costUsd)
  const project = oneLine(item.projectSlug ?? 'draft', 24)
  return [
    item.number,
    statusOf(item),
    project,
    verdictOf(item.verification),
    cost,
    noteOf(item),
    titleOf(item, 80) + sibling,
  ]
}

function noteOf(item: ItemRow): string {
  if (item.waitingUntil) return `until ${formatTime(item.waitingUntil)}`
  if (item.pullRequest?.repairs.underWay.length) return `${oneLine(item.links.pr?.label ?? '')} repair`
  if (item.question?.answer === null) return color.yellow('has a question')
  if (item.blockedReason) return color.yellow('blocked')
  if (item.status === 'running')
    return progressOf(item) ?? (item.phase ? PHASE_LABELS[item.phase].toLowerCase() : '')
  if ((item.status === 'ready' || item.status === 'active') && item.blockedBy.length > 0) {
    return `after ${listSome(
      item.blockedBy.map(({ number }) => number),
      2,
    )}`
  }
  if (item.status === 'active') return progressOf(item) ?? noteOnPullRequest(item)
  if (item.status === 'ready') return item.workMode === 'agent' ? 'in line' : 'not handed to an agent'
  if (item.status === 'review' && item.runOutcome === 'errored') return color.red('unfinished')
  if (item.delivery?.state === 'failed') return color.red('PR failed')
  if (item.status === 'inbox' && item.assessment) return verdictOfTriage(item.assessment)
  return noteOnPullRequest(item)
}
