import { SECOND } from '../../platform/clock.ts'
import type { Activity } from '../../protocol/terminals.ts'
import type { HookReport } from '../wire.ts'
import { describePhase, parseHeartbeat } from './heartbeat.ts'

/** Three missed beats. */
const HEARTBEAT_LIFETIME = 6 * SECOND
const UNKNOWN: Activity = { state: 'unknown', source: null, detail: null }
/** Enter, Escape, Ctrl+C or an option's number. */
const DIALOG_ANSWERS = ['\r', '\x1b', '\x03', ...'123456789']

/** Follows the three protocols through which a program says what it is doing. */
export class ActivityTracker {
  current = UNKNOWN
  readonly #onChange: (before: Activity) => void
  /** While a Pi beats, the other protocols are not heard. */
  #pi: { instance: string; seq: number; expiry: NodeJS.Timeout } | null = null
  #claudeSession: string | null = null
  /** What Claude Code last said that it would ask, until that is answered. */
  #dialog: string | null = null
  #showsProgress = false

  constructor(onChange: (before: Activity) => void) {
    this.#onChange = onChange
  }

  /** What follows `OSC 9 ;`. */
  progress(data: string): void {
    const [, kind, percent] = /^4;([0-4])(?:;(\d*))?$/.exec(data) ?? []
    if (!kind || this.#pi) return
    const report = (state: Activity['state'], detail: string | null = null): void =>
      this.#set({ state, source: 'progress', detail })
    this.#showsProgress = kind !== '0'
    // Claude Code also clears its progress while a dialog waits.
    if (kind === '0' && this.#dialog) this.#set({ state: 'blocked', source: 'claude', detail: this.#dialog })
    else if (kind === '0') report('idle')
    else if (this.#isInDialog) this.#dialog = null
    if (kind === '1') report('working', percent ? `${Math.min(Number(percent), 100)}%` : null)
    if (kind === '2') report('blocked', 'error')
    if (kind === '3') report('working')
    if (kind === '4') report('blocked')
  }

  /** What follows `OSC 777 ;`. */
  heartbeat(data: string): void {
    const beat = parseHeartbeat(data)
    if (!beat) return
    const { instance, seq, state } = beat
    if (this.#pi && (this.#pi.instance !== instance || seq <= this.#pi.seq)) return
    if (state === 'absent') {
      this.forget()
      return
    }
    clearTimeout(this.#pi?.expiry)
    this.#pi = { instance, seq, expiry: setTimeout(() => this.forget(), HEARTBEAT_LIFETIME) }
    this.#set({ state, source: 'pi', detail: describePhase(beat) })
  }

  hook({ event, session, subject }: HookReport): void {
    // A Claude that is at work may run another, whose hooks say nothing of the terminal.
    const isBusy = ['working', 'blocked'].includes(this.current.state)
    if (this.#pi || (isBusy && (this.#claudeSession ?? session) !== session)) return
    this.#claudeSession = session
    const report = (state: Activity['state'], detail: string | null = null): void =>
      this.#set({ state, source: 'claude', detail })

    const dialog = describeDialog(event, subject)
    if (event === 'Notification' && !dialog && subject !== 'idle_prompt') return
    this.#dialog = dialog
    // The user's own hook may yet answer it, in which case the progress goes on and no dialog shows.
    if (dialog && this.#showsProgress) return
    if (dialog) report('blocked', dialog)
    else if (event === 'SessionEnd') this.forget()
    else if (event === 'UserPromptSubmit') report('working')
    else report('idle', event === 'StopFailure' ? 'error' : null)
  }

  /** No hook tells of a dialog that was refused, so after an answer the state is unknown until the next report. */
  typed(data: string): void {
    if (!DIALOG_ANSWERS.includes(data)) return
    this.#dialog = null
    if (this.#isInDialog) this.#set(UNKNOWN)
  }

  forget(): void {
    clearTimeout(this.#pi?.expiry)
    this.#pi = null
    this.#claudeSession = null
    this.#dialog = null
    this.#showsProgress = false
    this.#set(UNKNOWN)
  }

  get #isInDialog(): boolean {
    return this.current.source === 'claude' && this.current.state === 'blocked'
  }

  #set(activity: Activity): void {
    const before = this.current
    this.current = activity
    this.#onChange(before)
  }
}

/** Not for the notification of a permission prompt, which comes late and may arrive after the answer. */
function describeDialog(event: string, subject: string | null): string | null {
  if (event === 'PermissionRequest') return `asks to use ${subject ?? 'a tool'}`
  return event === 'Notification' && subject === 'elicitation_dialog' ? 'has a question' : null
}
