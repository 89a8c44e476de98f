import { plural } from './text.ts'

export const PLAN_TYPES = ['bug', 'feature', 'research'] as const
export type PlanType = (typeof PLAN_TYPES)[number]

export const LOOP_ENGINES = ['almanac', 'builtin'] as const
export type LoopEngine = (typeof LOOP_ENGINES)[number]

/** An Item that another still waits for. */
export interface Blocker {
  id: string
  number: string
  /** Of one that is Done, `landing` means that git has yet to be asked, and `unlanded` that the base lacks its commits. */
  reason: 'open' | 'cancelled' | 'landing' | 'unlanded'
}

/** What an agent has asked a person. */
export interface Question {
  text: string
  askedAt: string
  /** Where the answer is typed. Null when a headless run asked, which the answer resumes. */
  terminalId: string | null
  /** Given while the agent that asked was still ending its turn. */
  answer: string | null
}

export interface Ticket {
  /** A file's name without `.md`, or `#12` for a GitHub issue. */
  name: string
  title: string
  /** Who may take it; `other` is open, and ready for nobody. */
  state: 'agent' | 'human' | 'other' | 'done'
  blockedBy: string[]
  url: string | null
}

export interface TicketView extends Ticket {
  /** The Item that it has been turned into. */
  item: { id: string; number: string } | null
}

export interface TicketSummary {
  total: number
  open: number
  readyForAgent: number
  readyForHuman: number
}

export interface PlanStatus {
  stage: 'planning' | 'plan_ready' | 'tickets_ready'
  specName: string | null
  localTickets: TicketSummary
  /** Empty once there is a local ticket, since a loop then takes none from GitHub. */
  githubTickets: TicketSummary
  githubAvailable: boolean
  checkedAt: string
}

export type AlmanacRun = Record<
  'runId' | 'statusPath' | 'status' | 'round' | 'summary' | 'failureReason',
  string | null
>

export interface LoopProgress {
  engine: LoopEngine
  iteration: number
  iterations: number
  /** The title of the one that is being worked on. */
  ticket: string | null
  /** Null for a spec with no tickets. */
  tickets: { done: number; total: number } | null
  almanac: AlmanacRun | null
}

export interface SpawnerView {
  name: string
  label: string
  /** Why it can't be used. */
  problem: string | null
}

export function describePlanStatus({ stage, localTickets, githubTickets }: PlanStatus): string {
  if (stage !== 'tickets_ready') return stage === 'planning' ? 'Planning' : 'Plan ready'
  const total = localTickets.total + githubTickets.total
  return `${total - localTickets.open - githubTickets.open} of ${plural(total, 'ticket')}`
}

export function describeLoop({ iteration, iterations, tickets }: LoopProgress): string {
  const round = `iteration ${iteration} of ${iterations}`
  return tickets ? `${tickets.done} of ${plural(tickets.total, 'ticket')}, ${round}` : `Loop, ${round}`
}

const BLOCKER_NOTES: Record<Blocker['reason'], string> = {
  open: '',
  cancelled: ' (cancelled)',
  landing: ' (Done; Helm looks for its commits in the base)',
  unlanded: ' (Done, but its commits are not in the base)',
}

export function describeBlocker({ number, reason }: Blocker): string {
  return `${number}${BLOCKER_NOTES[reason]}`
}

/** A spawner's hint is a shell command, or a sentence, which begins with a capital. */
export function isCommandHint(hint: string): boolean {
  return !/^\p{Lu}/u.test(hint)
}
