import { isDeepStrictEqual } from 'node:util'
import type { Terminal } from '@xterm/headless'
import { isFolder } from '../../platform/files.ts'
import { CSI } from '../../platform/terminal-modes.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { SendRequest } from '../../protocol/terminal-requests.ts'
import {
  type Activity,
  FOCUS_REPORTS,
  type FromViewer,
  type LiveState,
  TERMINAL_LIMITS,
  type TerminalExit,
  type TerminalSize,
} from '../../protocol/terminals.ts'
import { formatBytes, truncate } from '../../protocol/text.ts'
import type { HookReport, Inspection, Launch, SendOptions } from '../wire.ts'
import { ActivityTracker } from './activity.ts'
import { PLAIN, styledText } from './paint.ts'
import { whenAtPrompt } from './prompt-wait.ts'
import { Pty } from './pty.ts'
import { ReporterWatch } from './reporter.ts'
import { BufferSaver, loadSaved } from './saved-buffer.ts'
import { createScreen, draw, readLines } from './screen.ts'
import { ScreenWatch } from './screen-watch.ts'
import { SequenceJoiner, withoutQueries } from './sequences.ts'
import { snapshotOf, transcriptOf } from './snapshot.ts'
import { type Outlet, Viewer } from './viewer.ts'

const DEFAULT_SIZE: TerminalSize = { cols: 120, rows: 30 }
const MAX_WRITE_IDS = 1_000
const MAX_TITLE_CHARACTERS = 200
/** Agent CLIs take an Enter that comes soon after the text for part of a paste. */
const PAUSE_BEFORE_ENTER = { pasted: 100, typed: 300 }
const INTERRUPT = '\x03'
const RESTORED = `${CSI}2m--- restored; the programs above have ended ---${PLAIN}\r\n`
const INPUT_FULL = `At most ${formatBytes(TERMINAL_LIMITS.inputBytes)} can wait for the program to read it. Send less, or Ctrl+C to drop what waits.`

export interface SessionOptions extends Partial<TerminalSize> {
  launch: Launch
  savePath: string
  /** Shared by all terminals, so that a program that asks as it starts is answered too. By OSC number. */
  colors: Map<number, string>
  isWatched: boolean
  onChange(): void
  onPrinted(): void
}

/** One terminal in the host: its program, its screen, and those who look at it. */
export class Session {
  readonly #activity = new ActivityTracker((before) => this.#activityChanged(before))
  readonly saver: BufferSaver
  /** Only while it has pattern rules. */
  watch: ScreenWatch | null = null
  readonly #options: SessionOptions
  readonly #screen: Terminal
  readonly #pty: Pty
  readonly #reporter: ReporterWatch
  readonly #joiner = new SequenceJoiner()
  readonly #viewers = new Set<Viewer>()
  #writeIds: string[]
  #title: string | null = null
  #exit: TerminalExit | null = null
  #needsAttention = false
  #isEnded = false
  #lastOutputAt: number | null = null
  #promptWait: NodeJS.Timeout | undefined

  constructor(options: SessionOptions) {
    const { launch, savePath } = options
    const saved = loadSaved(savePath)
    const { cols, rows } = saved ?? DEFAULT_SIZE
    const size = { cols: options.cols ?? cols, rows: options.rows ?? rows }
    this.#options = options
    this.#writeIds = saved?.writeIds ?? []
    const folder = saved && isFolder(saved.folder) ? saved.folder : launch.folder

    this.#screen = createScreen(size)
    if (saved?.transcript) draw(this.#screen, saved.transcript + RESTORED)
    this.#listenToScreen()
    this.setWatched(options.isWatched)
    this.#pty = new Pty({ ...launch, folder }, size, (chunk) => this.#output(chunk))
    this.#reporter = new ReporterWatch(this.#pty.pid, () => this.#activity.forget())
    void this.#pty.exited.then((exit) => this.#exited(exit))
    this.saver = new BufferSaver(savePath, () => ({
      ...this.#size,
      transcript: transcriptOf(this.#screen),
      folder: this.#pty.folder,
      writeIds: this.#writeIds,
    }))
  }

  get live(): LiveState {
    return {
      ...this.#size,
      pid: this.#pty.pid,
      title: this.#title,
      exit: this.#exit,
      activity: this.#activity.current,
      needsAttention: this.#needsAttention,
    }
  }

  get folder(): string {
    return this.#pty.folder
  }

  read(count: number | undefined): string[] {
    return readLines(this.#screen, count)
  }

  inspect(count: number | undefined): Inspection {
    return {
      lines: this.read(count),
      styled: readLines(this.#screen, count, styledText),
      lastOutputAt: this.#lastOutputAt,
      takesPaste: this.#screen.modes.bracketedPasteMode,
    }
  }

  send(request: SendRequest & SendOptions): { isRepeat: boolean } {
    const { data, paste, enter, writeId, awaitsPrompt, replays, submitKey = '\r' } = request
    if (writeId && this.#writeIds.includes(writeId)) return { isRepeat: true }
    if (this.#exit) {
      throw new HelmError('wrong_state', 'Its program has exited. `helm term restart` starts it again.')
    }
    if (awaitsPrompt) this.#holdUntilPrompt()
    const text = paste ? this.#asPaste(data) : data
    const submit = enter
      ? [data ? PAUSE_BEFORE_ENTER[paste ? 'pasted' : 'typed'] : 0, Buffer.from(submitKey)]
      : []
    if (!this.#type(enter ? '\r' : data, Buffer.from(text), ...submit))
      throw new HelmError('too_large', INPUT_FULL)
    this.watch?.typed(enter ? `${text}\r` : text)
    if (replays) this.watch?.expectTranscript()
    if (writeId) {
      this.#writeIds = [...this.#writeIds, writeId].slice(-MAX_WRITE_IDS)
      this.saver.saveSoon()
    }
    return { isRepeat: false }
  }

  setWatched(isWatched: boolean): void {
    if (isWatched === (this.watch !== null)) return
    this.watch?.stop()
    this.watch = isWatched ? new ScreenWatch(this.#screen, this.#options.onPrinted) : null
  }

  /** A hook's process may outlive the program, whose state would then never be taken back. */
  hook(report: HookReport): void {
    if (!this.#exit && !this.#isEnded) this.#activity.hook(report)
  }

  attach(outlet: Outlet, { cols, rows }: Partial<TerminalSize>): Viewer {
    const viewer = new Viewer(outlet, (withScrollback) => ({
      type: 'snapshot',
      ...this.#size,
      data: snapshotOf(this.#screen, withScrollback),
    }))
    viewer.size = cols && rows ? { cols, rows } : null
    this.#fit(viewer)
    this.#viewers.add(viewer)
    viewer.sendSnapshot(true)
    if (this.#exit) viewer.tell({ type: 'exit', ...this.#exit })
    return viewer
  }

  /** A size that nobody wants any more gives way to that of a viewer that is left. */
  detach(viewer: Viewer): void {
    if (!this.#viewers.delete(viewer)) return
    viewer.close()
    const sized = [...this.#viewers].filter(({ size }) => size)
    const heir = sized.find(({ isFocused }) => isFocused) ?? sized.at(-1)
    if (heir && !this.#isEnded && !sized.some(({ size }) => isDeepStrictEqual(size, this.#size)))
      this.#fit(heir)
  }

  receive(viewer: Viewer, message: FromViewer): void {
    if (!this.#viewers.has(viewer)) return
    switch (message.type) {
      case 'ack':
        viewer.acknowledge(message.length)
        break
      case 'input':
        // The window that a person has just left must not take the size back.
        if (!FOCUS_REPORTS.includes(message.data)) this.#fit(viewer)
        viewer.expectEcho()
        this.watch?.typed(message.data)
        if (!this.#type(message.data, Buffer.from(message.data, message.isBinary ? 'latin1' : 'utf8'))) {
          viewer.tell({ type: 'refused', message: INPUT_FULL })
        }
        break
      case 'resize':
        viewer.size = { cols: message.cols, rows: message.rows }
        this.#fit(viewer)
        break
      case 'focus':
        viewer.isFocused = message.isFocused
        if (message.isFocused) this.#attend()
        break
      case 'colors':
        this.#options.colors.set(10, message.foreground).set(11, message.background)
    }
  }

  /** Resolves once the program is gone and the saved buffer is written no more. */
  async end(): Promise<void> {
    this.#isEnded = true
    clearInterval(this.#promptWait)
    this.setWatched(false)
    for (const viewer of this.#viewers) this.detach(viewer)
    this.#activity.forget()
    await this.#pty.hangUp()
    await this.saver.stop()
    this.#screen.dispose()
  }

  get #size(): TerminalSize {
    return { cols: this.#screen.cols, rows: this.#screen.rows }
  }

  #listenToScreen(): void {
    const answer = (text: string): void => this.#pty.answer(Buffer.from(text))
    const onOsc = (number: number, listener: (data: string) => void): void => {
      this.#screen.parser.registerOscHandler(number, (data) => {
        listener(data)
        return true
      })
    }
    this.#screen.onData(answer)
    this.#screen.onTitleChange((title) => {
      this.#title = truncate(title.replace(/\p{Cc}/gu, '').trim(), MAX_TITLE_CHARACTERS) || null
      this.#changed()
    })
    onOsc(9, (data) => this.#activity.progress(data))
    onOsc(777, (data) => this.#activity.heartbeat(data))
    for (const number of [10, 11]) {
      onOsc(number, (data) => {
        const channels = data === '?' && this.#options.colors.get(number)?.match(/\w\w/g)
        if (channels) answer(`\x1b]${number};rgb:${channels.map((hex) => hex + hex).join('/')}\x1b\\`)
      })
    }
  }

  #holdUntilPrompt(): void {
    this.#pty.hold()
    clearInterval(this.#promptWait)
    const lastOutputAt = (): number => this.#lastOutputAt ?? Date.now()
    this.#promptWait = whenAtPrompt(this.#screen, lastOutputAt, () => this.#pty.release())
  }

  #output(chunk: string): void {
    const text = this.#joiner.next(chunk)
    if (text === '' || this.#isEnded) return
    this.#lastOutputAt = Date.now()
    if (this.#viewers.size > 0) {
      const shown = withoutQueries(text)
      for (const viewer of this.#viewers) viewer.output(shown)
    }
    draw(this.#screen, Buffer.from(text, 'latin1'))
    this.watch?.printed()
    this.saver.saveSoon()
  }

  #exited(exit: TerminalExit): void {
    if (this.#isEnded) return
    this.#exit = exit
    for (const viewer of this.#viewers) viewer.tell({ type: 'exit', ...exit })
    this.#activity.forget()
  }

  /** `key` is what the parts amount to for whoever reads them. */
  #type(key: string, ...parts: (Buffer | number)[]): boolean {
    if (key === INTERRUPT) this.#pty.dropInput()
    if (!this.#pty.write(...parts)) return false
    this.#activity.typed(key)
    return true
  }

  /** Without ESC, the text can't end the paste early and have its rest run. */
  #asPaste(data: string): string {
    const text = data.replace(/\r?\n/g, '\r').replaceAll('\x1b', '')
    return this.#screen.modes.bracketedPasteMode ? `${CSI}200~${text}${CSI}201~` : text
  }

  /** The viewer that last attached, resized or typed decides the size. */
  #fit({ size }: Viewer): void {
    if (!size || (size.cols === this.#screen.cols && size.rows === this.#screen.rows)) return
    this.watch?.look()
    this.#screen.resize(size.cols, size.rows)
    this.#pty.resize(size)
    for (const viewer of this.#viewers) viewer.tell({ type: 'resized', ...size })
    this.#changed()
  }

  #activityChanged(before: Activity): void {
    const { state, source } = this.#activity.current
    // A heartbeat expires by itself.
    if ((state === 'working' || state === 'blocked') && source !== 'pi') void this.#reporter.reported()
    else this.#reporter.stop()

    // A progress bar may also stand for loading.
    const hasBegun = state === 'working' && before.state !== state && before.state !== 'blocked'
    if (hasBegun && source !== 'progress') this.watch?.endReplay()

    const hasStopped =
      state === 'blocked' ? before.state !== state : state === 'idle' && before.state === 'working'
    const isAnswered = before.state === 'blocked' && state !== 'blocked'
    if (state === 'working' || isAnswered) this.#needsAttention = false
    if (hasStopped) this.#needsAttention = ![...this.#viewers].some(({ isFocused }) => isFocused)
    this.#changed()
  }

  #attend(): void {
    this.#needsAttention = false
    this.#changed()
  }

  #changed(): void {
    if (!this.#isEnded) this.#options.onChange()
  }
}
