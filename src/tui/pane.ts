import type { Fleet } from '../fleet/config/hosts.ts'
import type { Reach } from '../fleet/hosts/invocation.ts'
import type { ExecCaller } from '../protocol/exec.ts'
import type { ExecClient } from '../protocol/exec-client.ts'
import type { Line, Size } from './drawing/line.ts'
import type { Input } from './input/keys.ts'

/** One table of these feeds a pane's keys, its key list and its help. Of two with one key, the first has it. */
export interface Binding {
  keys: string[]
  help: string
  /** Its word in the key list. Without one it is only in the help. */
  hint?: string
  /** What it throws or rejects with is shown as a notice. */
  run(): unknown
}

/** A box under the body, for something to type or to confirm. */
export interface Prompt {
  lines: Line[]
  color?: 'cyan' | 'yellow' | 'red'
}

/** State and keys live here and not in React, so that each key meets the effect of the one before it. */
export interface Pane {
  readonly title: string
  /** The host, or whatever else it is about. */
  readonly subject?: string | undefined
  keys(): Binding[]
  /** While there is one, it gets every paste and every key that `keys` leaves, `?` included. */
  typing?(): ((input: Input) => void) | null
  status?(): Line
  body(size: Size): Line[]
  detail?(size: Size): Line[] | null
  prompt?(width: number): Prompt | null
  /** Called when the pane above it has closed. */
  resume?(): void
  /** Ends whatever it has started. */
  close?(): void
}

/** What a pane may ask of the TUI. */
export interface Stage {
  readonly fleet: Fleet
  readonly reach: Reach
  readonly current: Pane
  open(pane: Pane): void
  readonly redraw: () => void
  /** Does `work`, shows what it throws or rejects with as a notice, and redraws. */
  attempt(work: () => unknown): void
  /** Shown until the next key. */
  notify(notice: Line): void
  /** Gives the terminal to another program. `work` says whether that left something to read before going back. */
  lend(work: () => Promise<boolean>): Promise<void>
}

/** Only the Runner and History need it. */
export interface Daemon {
  /** Rejects, saying what to do, while none runs. */
  connect(): Promise<ExecClient>
  caller(fleet: Fleet): ExecCaller
}
