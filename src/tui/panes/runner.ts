import { messageOf } from '../../protocol/errors.ts'
import type { ExecEvent, ExecLine, ExecRun, ExecRunDetail } from '../../protocol/exec.ts'
import { Transcript } from '../../protocol/exec-transcript.ts'
import { formatDuration, plural, revealControls } from '../../protocol/text.ts'
import { bold, cyan, dim, joined, type Line, red, type Size, yellow } from '../drawing/line.ts'
import { Field } from '../input/field.ts'
import type { Input } from '../input/keys.ts'
import { Viewport } from '../input/viewport.ts'
import type { Binding, Daemon, Pane, Prompt, Stage } from '../pane.ts'
import { PasswordBox } from './password-box.ts'
import { describeOutcome } from './wording.ts'

/** The command whose output is on show. */
interface Shown {
  cmd: string
  output: Pick<ExecRunDetail, 'lines' | 'omittedLines'>
  /** Null until the daemon has started it, and if how it ended is not known. */
  run: ExecRun | null
}

export class Runner implements Pane {
  readonly title = 'Runner'
  readonly subject: string
  readonly #stage: Stage
  readonly #daemon: Daemon
  readonly #command = new Field()
  readonly #password = new PasswordBox()
  readonly #viewport = new Viewport('follow')
  #mode: 'typing' | 'running' | 'ended' = 'typing'
  #shown: Shown | null = null
  #problem: string | null = null
  #isCancelled = false

  constructor(stage: Stage, daemon: Daemon, alias: string) {
    this.subject = alias
    this.#stage = stage
    this.#daemon = daemon
  }

  get isRunning(): boolean {
    return this.#mode === 'running'
  }

  /** As its pane opens: it is ready for a command, and says at once if there is no daemon to run one. */
  enter(): void {
    if (this.isRunning) return
    this.#mode = 'typing'
    this.#stage.attempt(() => this.#daemon.connect())
  }

  /** Shows a past run, with its command ready to be run again. */
  load(run: ExecRunDetail): void {
    this.#assertFree()
    this.#show({ cmd: run.cmd, output: run, run })
    this.#command.text = run.cmd
  }

  start(cmd: string): void {
    this.#assertFree()
    const output = new Transcript()
    const shown = { cmd, output, run: null }
    this.#show(shown)
    this.#mode = 'running'
    this.#isCancelled = false
    void this.#follow(shown, output)
  }

  keys(): Binding[] {
    if (this.#password.isOpen) {
      return [
        { keys: ['Enter'], help: 'Send the password', hint: 'send', run: () => this.#sendPassword() },
        { keys: ['Esc', 'Ctrl+C'], help: 'Cancel the command', hint: 'cancel', run: () => this.#decline() },
      ]
    }
    const scrolling = this.#viewport.keys()
    if (this.#mode === 'typing') {
      const clear = { keys: ['Ctrl+C'], help: 'Clear the line', hint: 'clear', run: () => this.#clear() }
      return [
        { keys: ['Enter'], help: 'Run it', hint: 'run', run: () => this.#submit() },
        ...(this.#command.text ? [clear] : []),
        {
          keys: ['Up'],
          help: 'The last command',
          hint: this.#shown ? 'last command' : '',
          run: () => this.#recall(),
        },
        ...scrolling.filter(({ keys }) => keys.includes('PgUp') || keys.includes('PgDn')),
      ]
    }
    const action = this.isRunning
      ? { keys: ['Ctrl+C'], help: 'Cancel the command', hint: 'cancel', run: () => this.#cancel() }
      : { keys: ['r'], help: 'Type another command', hint: 'another command', run: () => this.enter() }
    return [action, ...scrolling]
  }

  typing(): ((input: Input) => void) | null {
    if (this.#password.isOpen) return (input) => this.#password.take(input)
    return this.#mode === 'typing' ? (input) => this.#command.take(input) : null
  }

  status(): Line {
    if (this.isRunning) return cyan(this.#isCancelled ? 'cancelling…' : 'running')
    const run = this.#shown?.run
    return run
      ? joined([describeOutcome(run), run.durationMs !== null && dim(formatDuration(run.durationMs))])
      : ''
  }

  body(size: Size): Line[] {
    if (!this.#shown) return [dim(`Type a command to run on ${this.subject}.`)]
    const { cmd, output } = this.#shown
    const { lines, omittedLines } = output
    const heading = [
      [cyan('$ '), bold(revealControls(cmd))],
      ...(omittedLines > 0 ? [dim(`${plural(omittedLines, 'earlier line')} not kept`)] : []),
    ]
    const problem = this.#problem?.split('\n').map(red) ?? []
    const all = [...heading, ...lines.map(describeLine), ...problem]
    return this.#viewport.show(all, size, { dropped: omittedLines })
  }

  prompt(width: number): Prompt | null {
    if (this.#password.isOpen) return this.#password.prompt(this.subject)
    if (this.#mode !== 'typing') return null
    return { color: 'cyan', lines: [[cyan('$ '), this.#command.draw(width - 2)]] }
  }

  #assertFree(): void {
    if (this.isRunning) throw new Error(`A command is still running on ${this.subject}. Ctrl+C cancels it.`)
  }

  #show(shown: Shown): void {
    this.#shown = shown
    this.#problem = null
    this.#viewport.move(Infinity)
  }

  #recall(): void {
    if (this.#shown) this.#command.text = this.#shown.cmd
  }

  #clear(): void {
    this.#command.text = ''
  }

  #submit(): void {
    const cmd = this.#command.text.trim()
    if (!cmd) return
    this.#clear()
    this.start(cmd)
  }

  async #follow(shown: Shown, output: Transcript): Promise<void> {
    try {
      const client = await this.#daemon.connect()
      const caller = this.#daemon.caller(this.#stage.fleet)
      for await (const event of client.run({
        alias: this.subject,
        cmd: shown.cmd,
        source: 'operator',
        caller,
      })) {
        this.#take(event, shown, output)
        this.#stage.redraw()
      }
    } catch (error) {
      this.#problem = messageOf(error)
      // One that never started is ready for another try.
      if (!shown.run) this.#command.text = shown.cmd
      shown.run = null
    }
    this.#mode = 'ended'
    this.#password.withdraw()
    this.#tellFromAfar(['has ended: ', shown.run ? describeOutcome(shown.run) : red('failed')])
    this.#stage.redraw()
  }

  #take(event: ExecEvent, shown: Shown, output: Transcript): void {
    if (event.type === 'output') output.append(event.kind, event.text)
    if (event.type === 'started' || event.type === 'ended') shown.run = event.run
    if (event.type === 'started' && this.#isCancelled) this.#stage.attempt(() => this.#cancel())
    if (event.type !== 'password') return
    if (event.prompt === null) {
      this.#password.withdraw()
      return
    }
    this.#password.ask(event.prompt)
    this.#tellFromAfar(yellow('waits for a password in the Runner.'))
  }

  #tellFromAfar(news: Line): void {
    if (this.#stage.current !== this) this.#stage.notify([`The command on ${this.subject} `, news])
  }

  async #sendPassword(): Promise<void> {
    const password = this.#password.close()
    const id = this.#shown?.run?.id
    if (password !== null && id !== undefined)
      await (await this.#daemon.connect()).answerPassword(id, password)
  }

  async #decline(): Promise<void> {
    if (this.#password.close() !== null) await this.#cancel()
  }

  async #cancel(): Promise<void> {
    this.#isCancelled = true
    const id = this.#shown?.run?.id
    if (id !== undefined) await (await this.#daemon.connect()).cancel(id)
  }
}

function describeLine({ kind, text }: ExecLine): Line {
  if (kind === 'out') return text
  return kind === 'err' ? yellow(text) : dim(text)
}
