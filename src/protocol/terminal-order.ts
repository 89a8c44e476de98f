// The one way in which the app's overview and `helm term` sort terminals and group them by directory.
import type { OverviewPreferences, TerminalSort } from './terminal-desk.ts'
import type { CliType } from './terminal-types.ts'
import type { TerminalView } from './terminals.ts'

/** What most wants a person comes first. */
const STATES = [
  'blocked',
  'finished',
  'working',
  'implementing',
  'planning',
  'completed',
  'idle',
  'open',
  'exited',
  'no process',
  'closed',
] as const

type NamedType = Pick<CliType, 'id' | 'displayName'>

export interface DirectoryGroup {
  path: string
  terminals: TerminalView[]
  isCollapsed: boolean
  isBookmarked: boolean
}

/** In one language, so that a browser and a shell agree. */
function compareText(first: string, second: string): number {
  return first.localeCompare(second, 'en', { numeric: true })
}

/** What its type is called now, or was called if it has been removed. */
export function typeNameOf({ cliType, command }: TerminalView, types: NamedType[]): string {
  if (!cliType) return command ? 'Command' : 'Shell'
  return types.find(({ id }) => id === cliType.id)?.displayName ?? cliType.name
}

/** Equals stay in the order in which they were opened, in either direction. */
export function sortTerminals(
  terminals: TerminalView[],
  { field, direction }: TerminalSort,
  types: NamedType[],
): TerminalView[] {
  const comparisons: Record<TerminalSort['field'], (first: TerminalView, second: TerminalView) => number> = {
    state: (first, second) => STATES.indexOf(stateOf(first)) - STATES.indexOf(stateOf(second)),
    cliType: (first, second) => compareText(typeNameOf(first, types), typeNameOf(second, types)),
    directory: (first, second) => compareText(first.folder, second.folder),
    name: (first, second) => compareText(first.label, second.label),
  }
  const sign = direction === 'asc' ? 1 : -1
  return terminals.toSorted(
    (first, second) => sign * comparisons[field](first, second) || first.number - second.number,
  )
}

/** The terminals keep their order within each group. */
export function groupByDirectory(
  terminals: TerminalView[],
  { sort, order, collapsed, bookmarked }: OverviewPreferences,
): DirectoryGroup[] {
  const paths = new Set([...terminals.map(({ folder }) => folder), ...bookmarked])
  const placed = order.filter((path) => paths.has(path))
  const others = [...paths].filter((path) => !placed.includes(path)).sort(compareText)
  if (sort.field === 'directory' && sort.direction === 'desc') others.reverse()
  return [...placed, ...others].map((path) => ({
    path,
    terminals: terminals.filter(({ folder }) => folder === path),
    isCollapsed: collapsed.includes(path),
    isBookmarked: bookmarked.includes(path),
  }))
}

function stateOf({ closesAt, live, agentState }: TerminalView): (typeof STATES)[number] {
  if (closesAt) return 'closed'
  if (!live) return 'no process'
  if (live.exit) return 'exited'
  const { state } = live.activity
  if (state === 'blocked') return state
  if (live.needsAttention) return 'finished'
  if (state === 'working') return state
  return agentState ?? (state === 'idle' ? state : 'open')
}
