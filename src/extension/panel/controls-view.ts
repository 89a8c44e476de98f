import type { AllowedAction } from '../../protocol/items.ts'
import { AGENT_LABELS } from '../../protocol/labels.ts'
import { itemLink } from '../../protocol/links.ts'
import { isCommandHint } from '../../protocol/plans.ts'
import { AGENT_NAMES, type AgentName, type Status } from '../../protocol/values.ts'
import type { ActionId, PanelItem } from '../messages.ts'
import { command } from '../ui/copyable.ts'
import { button, element, withCode } from '../ui/dom.ts'
import { icon } from '../ui/icons.ts'
import { detail } from './lines.ts'
import type { PanelState } from './state.ts'

type Action = Omit<AllowedAction, 'id'> & { id: ActionId }

const IMPORT: Action = { id: 'import', label: 'Add to Helm', tone: 'primary' }
const PLAN: Action = { id: 'plan', label: 'Plan', tone: 'muted' }
/** Beyond `allowedActions`. In Active, Plan brings back the session's command after the page was left. */
const EXTRA_ACTIONS: Partial<Record<Status, Action[]>> = {
  inbox: [
    { id: 'start', label: 'Start', tone: 'muted' },
    PLAN,
    { id: 'done', label: 'Mark done', tone: 'muted' },
  ],
  active: [PLAN],
}
const TAKES_AGENT: ActionId[] = ['approve', 'start', 'plan', 'retry']

/** Nothing can be done to what may be out of date. */
function actionsOf({ item, staleSince }: PanelState): Action[] {
  if (item === undefined || staleSince) return []
  if (item === null) return [IMPORT]
  const offered: Action[] = item.allowedActions
  const extras = EXTRA_ACTIONS[item.status] ?? []
  const actions = [...offered, ...extras.filter((extra) => !offered.some(({ id }) => id === extra.id))]
  return actions.toSorted((a, b) => Number(a.tone === 'danger') - Number(b.tone === 'danger'))
}

export function controlsView(state: PanelState, act: (action: ActionId) => void): (HTMLElement | null)[] {
  const { item, pending, outcome } = state
  const actions = actionsOf(state)
  // One accent at most, and none that invites running finished work again.
  const isFinished = item?.status === 'review' || item?.status === 'done'
  const accented = isFinished ? undefined : actions.find(({ tone }) => tone === 'primary')
  const buttons = actions.map((action) => {
    const { id, label, tone } = action
    const attributes = {
      class: `button ${action === accented || tone === 'danger' ? tone : ''}`,
      'aria-disabled': String(pending !== null),
      'data-pulses': pending === id,
      'data-action': id,
    }
    return button(attributes, () => act(id), label)
  })
  const { hint, error } = outcome
  return [
    hint ? planningHint(hint) : null,
    buttons.length > 0 ? element('div', { class: 'buttons' }, ...buttons) : null,
    error ? element('p', { class: 'error', role: 'alert' }, ...withCode(error)) : null,
  ]
}

function planningHint(hint: string): HTMLElement {
  if (!isCommandHint(hint)) return element('p', {}, ...withCode(hint))
  const instruction = detail('Run this in a terminal to open the planning session.')
  return element('div', { class: 'stack' }, instruction, command(hint, 'Copy the planning command'))
}

export function footerView(state: PanelState, choose: (agent?: AgentName) => void): HTMLElement[] {
  const { item, agent, staleSince } = state
  if (!item || staleSince) return []
  const takesAgent = actionsOf(state).some(({ id }) => TAKES_AGENT.includes(id))
  // There is room for two things.
  return [
    element('a', { href: itemLink(item) }, 'Open in Helm'),
    takesAgent ? agentChoice(item, agent, choose) : command(`helm show ${item.number}`),
  ]
}

function agentChoice(
  { solverAgent }: PanelItem,
  chosen: AgentName | undefined,
  choose: (agent?: AgentName) => void,
): HTMLElement {
  // Naming no agent keeps the one that the Item has, so there is no way back to the default.
  const select = element(
    'select',
    {},
    !solverAgent && element('option', { value: '' }, 'Default'),
    ...AGENT_NAMES.map((name) =>
      element('option', { value: name, selected: name === solverAgent }, AGENT_LABELS[name]),
    ),
  )
  if (chosen) select.value = chosen
  select.addEventListener('change', () => choose(AGENT_NAMES.find((name) => name === select.value)))
  return element('label', {}, 'Agent', select, icon('chevron'))
}
