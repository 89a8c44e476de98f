import { reachOf } from '../fleet/config/config.ts'
import type { Fleet } from '../fleet/config/hosts.ts'
import type { Reach } from '../fleet/hosts/invocation.ts'
import type { Vultr } from '../fleet/probes/vultr.ts'
import { messageOf } from '../protocol/errors.ts'
import { listSome } from '../protocol/text.ts'
import { cyan, dim, green, type Line, red, yellow } from './drawing/line.ts'
import { drawScreen } from './drawing/screen.tsx'
import type { Input } from './input/keys.ts'
import { Overlays } from './overlays.ts'
import type { Binding, Daemon, Pane, Stage } from './pane.ts'
import { Browse } from './panes/browse.ts'
import { Help } from './panes/help.ts'
import { Runners } from './runners.ts'
import type { Terminal } from './terminal.ts'

export interface TuiOptions {
  terminal: Terminal
  fleet: Fleet
  /** Reads the config anew. */
  reload(): Fleet
  daemon: Daemon
  vultr: Vultr
  /** What went wrong on the way here. */
  warning?: string | undefined
}

/** Output that pours in is drawn at most this often, and for at most a third of the time. */
const FRAME_MS = 40

/** The open panes, with Browse at the bottom. It hands them keys, and draws the top one. */
export class Tui implements Stage {
  fleet: Fleet
  overlays: Overlays
  readonly runners: Runners
  readonly vultr: Vultr
  readonly daemon: Daemon
  /** Settles when the operator quits. */
  readonly closed: Promise<void>
  readonly #options: TuiOptions
  readonly #browse: Browse
  readonly #panes: Pane[] = []
  #resolveClosed = (): void => {}
  #isClosed = false
  #notice: Line | null = null
  #quitWarning: Line | null = null
  #frame: NodeJS.Timeout | undefined
  #nextFrameAt = 0

  constructor(options: TuiOptions) {
    this.#options = options
    this.fleet = options.fleet
    this.vultr = options.vultr
    this.daemon = options.daemon
    this.overlays = this.#startOverlays()
    this.runners = new Runners(this, options.daemon)
    this.#browse = new Browse(this)
    this.closed = new Promise((resolve) => {
      this.#resolveClosed = resolve
    })
    this.#notice = this.#warnings(options.warning)
    options.terminal.listen(
      (input) => this.#take(input),
      () => this.#drawIn(0),
    )
    options.terminal.take()
    this.#drawIn(0)
  }

  get reach(): Reach {
    return reachOf(this.fleet)
  }

  get current(): Pane {
    return this.#panes.at(-1) ?? this.#browse
  }

  open(pane: Pane): void {
    if (pane !== this.current) this.#panes.push(pane)
    this.redraw()
  }

  readonly redraw = (): void => {
    if (!this.#frame) this.#drawIn(this.#nextFrameAt - performance.now())
  }

  async attempt(work: () => unknown): Promise<void> {
    try {
      await work()
    } catch (error) {
      this.#notice = red(messageOf(error))
    }
    this.redraw()
  }

  notify(notice: Line): void {
    this.#notice = notice
    this.redraw()
  }

  async lend(work: () => Promise<boolean>): Promise<void> {
    const { terminal } = this.#options
    terminal.giveBack()
    try {
      const hasLeftText = await work()
      terminal.tidy()
      if (hasLeftText && !this.#isClosed) await terminal.waitForKey()
    } finally {
      if (!this.#isClosed) terminal.take()
      this.#drawIn(0)
    }
  }

  /** Ends every probe and gives the terminal back. It is done at once, and safe to repeat. */
  close(): void {
    this.#isClosed = true
    clearTimeout(this.#frame)
    for (const pane of this.#panes.splice(0)) pane.close?.()
    this.overlays.abort()
    this.#options.terminal.giveBack()
    this.#resolveClosed()
  }

  #startOverlays(): Overlays {
    const overlays = new Overlays(this.fleet, this.vultr, this.redraw)
    overlays.refresh()
    return overlays
  }

  #warnings(other = ''): Line | null {
    const text = [other, ...this.fleet.warnings].join(' ').trim()
    return text ? yellow(text) : null
  }

  #reload(): void {
    try {
      this.fleet = this.#options.reload()
    } catch (error) {
      throw new Error(`Not reloaded. ${messageOf(error).split('\n')[0]}`)
    }
    this.overlays.abort()
    this.overlays = this.#startOverlays()
    this.notify(this.#warnings() ?? green(`Reloaded ${this.fleet.path ?? 'the ssh config'}.`))
  }

  /** Quitting cancels what the Runner has going, so then it takes a second press. */
  #quit(wasWarned: boolean): void {
    const { busyHosts } = this.runners
    if (busyHosts.length === 0 || wasWarned) {
      this.close()
      return
    }
    this.#quitWarning = yellow(`A command is running on ${listSome(busyHosts)}. Quit again to cancel it.`)
    this.notify(this.#quitWarning)
  }

  /** Each with only the keys that no earlier one has. */
  #bindings(): Binding[] {
    const pane = this.current
    const wasWarned = this.#notice !== null && this.#notice === this.#quitWarning
    const quit = (): void => this.#quit(wasWarned)
    const back = (): void => this.#back()
    const isTyping = Boolean(pane.typing?.())
    const all: Binding[] = [
      ...pane.keys(),
      ...(pane === this.#browse
        ? [
            { keys: ['F5'], help: 'Reload the config', hint: 'reload', run: () => this.#reload() },
            { keys: ['q', 'Esc'], help: 'Quit', hint: 'quit', run: quit },
          ]
        : [{ keys: isTyping ? ['Esc'] : ['Esc', 'q'], help: 'Go back', hint: 'back', run: back }]),
      { keys: ['Ctrl+C'], help: 'Quit', run: quit },
      { keys: ['Ctrl+Z'], help: 'Suspend Helm', run: () => this.lend(suspend) },
      { keys: ['Ctrl+L'], help: 'Redraw the screen', run: () => this.#options.terminal.forget() },
    ]
    if (pane instanceof Help) all.push({ keys: ['?'], help: 'Go back', run: back })
    else if (!isTyping) all.push({ keys: ['?'], help: 'This help', hint: 'help', run: () => this.#help() })
    const ownerOf = (key: string): Binding | undefined => all.find(({ keys }) => keys.includes(key))
    return all
      .map((binding) => ({ ...binding, keys: binding.keys.filter((key) => ownerOf(key) === binding) }))
      .filter(({ keys }) => keys.length > 0)
  }

  #back(): void {
    this.#panes.pop()?.close?.()
    this.current.resume?.()
  }

  #help(): void {
    this.open(new Help(this.current.title, this.#bindings()))
  }

  #take(input: Input): void {
    const binding = 'key' in input && this.#bindings().find(({ keys }) => keys.includes(input.key))
    this.#notice = null
    if (binding) void this.attempt(binding.run)
    else this.current.typing?.()?.(input)
    this.#drawIn(0)
  }

  #drawIn(delay: number): void {
    clearTimeout(this.#frame)
    if (!this.#isClosed) this.#frame = setTimeout(() => this.#draw(), Math.max(0, delay))
  }

  #draw(): void {
    this.#frame = undefined
    const { terminal } = this.#options
    if (!terminal.isTaken) return
    const began = performance.now()
    const hints = this.#bindings().flatMap(({ keys: [key = ''], hint }) =>
      hint ? [[cyan(key), ' ', dim(hint)]] : [],
    )
    terminal.show(drawScreen({ pane: this.current, notice: this.#notice, hints }, terminal.size))
    const ended = performance.now()
    this.#nextFrameAt = ended + Math.max(FRAME_MS, 2 * (ended - began))
  }
}

/** In raw mode the terminal sends no signal itself. This returns when the job is continued. */
async function suspend(): Promise<boolean> {
  process.kill(0, 'SIGTSTP')
  return false
}
