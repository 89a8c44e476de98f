import type { ItemDetail, ItemRow, Neighbour } from '../../protocol/items.ts'
import { describeLoop, describePlanStatus, type TicketView } from '../../protocol/plans.ts'
import { STATUS_NAMES } from '../../protocol/values.ts'
import { color, type facts, headedTable, oneLine, safe } from '../output.ts'

const TICKET_STATES: Record<TicketView['state'], string> = {
  agent: 'for an agent',
  human: 'for a person',
  other: 'not ready',
  done: 'done',
}

export function ticketTable(tickets: TicketView[]): string[] {
  const rows = tickets.map(({ name, state, blockedBy, item, title }) => [
    oneLine(name, 50),
    state === 'done' ? color.green('done') : TICKET_STATES[state],
    oneLine(blockedBy.join(', '), 50),
    item?.number ?? '',
    oneLine(title, 80),
  ])
  return headedTable(['TICKET', 'STATE', 'AFTER', 'ITEM', 'TITLE'], rows)
}

/** Its plan, its loop, its links, and what it asks. */
export function planFacts(item: ItemRow & Partial<ItemDetail>): Parameters<typeof facts>[0] {
  const { question, planStatus, loopProgress, blockers, dependants = [] } = item
  const unread = planStatus?.githubAvailable === false ? color.yellow(' (GitHub could not be read)') : ''
  const current = item.status === 'running' && loopProgress?.ticket ? `: ${oneLine(loopProgress.ticket)}` : ''
  return [
    ['Question', question && color.yellow(safe(question.text))],
    ['Answer', question?.answer && safe(question.answer)],
    ['Blocked', item.blockedReason && color.yellow(safe(item.blockedReason))],
    [
      'Spec',
      item.loop &&
        safe(`${item.loop.prdPath} (${item.loop.mode === 'once' ? 'one iteration' : 'unattended'})`),
    ],
    ['Plan', planStatus && !loopProgress && `${describePlanStatus(planStatus)}${unread}`],
    ['Loop', loopProgress && `${describeLoop(loopProgress)}${current}`],
    [
      'Depends on',
      blockers
        ? blockers.map(describeNeighbour).join('\n')
        : item.blockedBy.map(({ number }) => number).join(', '),
    ],
    ['Needed by', dependants.map(describeNeighbour).join('\n')],
  ]
}

function describeNeighbour({ number, status, title }: Neighbour): string {
  return `${number}  ${color.dim(STATUS_NAMES[status])}  ${oneLine(title, 80)}`
}
