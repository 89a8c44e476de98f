import { setTimeout as delay } from 'node:timers/promises'
import type { Reach } from '../hosts/invocation.ts'
import { isAtPasswordPrompt, isAtShellPrompt, isInFullScreenProgram } from './etiquette.ts'
import { inspectPane, type Pane } from './pane.ts'

/** The pause between looks at a quiet pane doubles from the first to the second. */
const PAUSE_MS = { least: 200, most: 2_000 }
/** A slow line editor is still at its prompt while it takes the command in. */
const TYPING_MS = 10_000

/** Why a wait ended with no exit code. But for `interrupted` and `closed`, the command is still running. */
export type Unfinished = 'timeout' | 'cancelled' | 'password' | 'full-screen' | 'interrupted' | 'closed'

export interface WaitOptions extends Reach {
  waitMs: number
  /** Ends the wait, and not the command. */
  signal: AbortSignal
}

/** Watches a pane for the signs that its command will not end by itself. */
export class RunWatch {
  readonly #alias: string
  readonly #paneId: string
  readonly #options: WaitOptions
  readonly #stopped = new AbortController()
  readonly #began = Date.now()
  #chunks = 0
  #hasCommandBegun = false

  constructor(alias: string, paneId: string, options: WaitOptions) {
    this.#alias = alias
    this.#paneId = paneId
    this.#options = options
  }

  noteOutput(hasCommandBegun: boolean): void {
    this.#chunks++
    this.#hasCommandBegun = hasCommandBegun
  }

  /** There is no more output to wait for. */
  end(): void {
    this.#stop('closed')
  }

  async wait(): Promise<Unfinished> {
    const { waitMs, signal } = this.#options
    const timer = setTimeout(() => this.#stop('timeout'), waitMs)
    const cancel = (): void => this.#stop('cancelled')
    signal.addEventListener('abort', cancel)
    if (signal.aborted) cancel()
    await this.#lookUntilStopped()
    clearTimeout(timer)
    signal.removeEventListener('abort', cancel)
    return this.#stopped.signal.reason
  }

  /** The first reason stands. */
  #stop(reason: Unfinished): void {
    this.#stopped.abort(reason)
  }

  /** A sign counts when two looks in a row show it, with no output in between: a marker may be on its way. */
  async #lookUntilStopped(): Promise<void> {
    const { signal } = this.#stopped
    let pause = PAUSE_MS.least
    let earlier: Unfinished | null = null
    while (!signal.aborted) {
      const chunks = this.#chunks
      await delay(pause, null, { signal }).catch(() => {})
      const isQuiet = (): boolean => chunks === this.#chunks && !signal.aborted
      const sign = isQuiet() ? await this.#look() : null
      if (sign && sign === earlier && isQuiet()) this.#stop(sign)
      earlier = isQuiet() ? sign : null
      pause = isQuiet() && !sign ? Math.min(pause * 2, PAUSE_MS.most) : PAUSE_MS.least
    }
  }

  async #look(): Promise<Unfinished | null> {
    if (!this.#hasCommandBegun && Date.now() - this.#began < TYPING_MS) return null
    const options = { ...this.#options, signal: this.#stopped.signal }
    // A lost connection ends the output too, which reports it.
    const pane = await inspectPane(this.#alias, this.#paneId, options).catch(() => null)
    return pane && signOf(pane)
  }
}

function signOf(pane: Pane): Unfinished | null {
  if (pane.isDead) return 'closed'
  // A finished line that ends in "password:" is only output, unless the terminal hides what is typed.
  if (isAtPasswordPrompt(pane) && (pane.beforeCursor !== '' || !pane.echoes)) return 'password'
  if (isInFullScreenProgram(pane)) return 'full-screen'
  return isAtShellPrompt(pane) ? 'interrupted' : null
}
