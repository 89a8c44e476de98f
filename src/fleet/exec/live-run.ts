import { SECOND } from '../../platform/clock.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import { EXEC_LIMITS, type ExecEvent, type ExecRun, type LineKind, SIGNAL_EXIT } from '../../protocol/exec.ts'
import { Transcript } from '../../protocol/exec-transcript.ts'
import { asksForPassword } from '../hosts/password-prompt.ts'
import { type RunningCommand, type Start, startCommand } from './command.ts'
import { Redactor } from './redactor.ts'
import { TextStream } from './text-stream.ts'

const SAVE_DELAY = SECOND
/** A line that is merely cut after "password:" goes on sooner than this. */
const PROMPT_DELAY = 100
const END_OF_INPUT = '\x04'
const HOST_KEY_QUESTION = /continue connecting \(yes\/no\S*\)\? $/

interface Parts extends Omit<Start, 'onOutput'> {
  run: ExecRun
  /** False asks for a pause, until `resume`. */
  send(event: ExecEvent): boolean
  /** Must not throw. */
  save(run: ExecRun, transcript: Transcript): void
}

/** One run under way. All of its text passes through the redactor before anything else sees it. */
export class LiveRun {
  readonly ended: Promise<ExecRun>
  readonly #parts: Parts
  readonly #transcript = new Transcript()
  readonly #texts = { out: new TextStream(), err: new TextStream() }
  /** A terminal has one stream, and only a run with a terminal is given a password. */
  readonly #redactor = new Redactor()
  #command: RunningCommand | undefined
  /** Not redacted, since the password may be "password". */
  #unfinishedLine = ''
  #prompt: string | undefined
  #isCancelled = false
  #promptTimer: NodeJS.Timeout | undefined
  #saveTimer: NodeJS.Timeout | undefined

  constructor(parts: Parts) {
    this.#parts = parts
    this.ended = this.#carryOut()
  }

  /** The question, for as long as it waits for a password. */
  get prompt(): string | undefined {
    return this.#prompt
  }

  resume(): void {
    this.#command?.resume()
  }

  cancel(reason: string): void {
    if (this.#isCancelled) return
    this.#isCancelled = true
    this.#withdrawQuestion()
    this.say(reason)
    this.#command?.cancel()
  }

  answer(password: string): void {
    if (!this.#prompt) {
      throw new HelmError('wrong_state', 'The command is not asking for a password, so nothing was typed.')
    }
    this.#redactor.hide(password)
    this.#unfinishedLine = ''
    this.#withdrawQuestion()
    this.#command?.type?.(`${password}\n`)
  }

  say(text: string): void {
    this.#emit('system', `${text}\n`)
  }

  async #carryOut(): Promise<ExecRun> {
    const { run, send, save } = this.#parts
    const began = performance.now()
    send({ type: 'started', run })
    const exit = await this.#runCommand()
    this.#withdrawQuestion()
    this.#emit('out', this.#redactor.push(this.#texts.out.end()) + this.#redactor.end())
    this.#emit('err', this.#texts.err.end())
    clearTimeout(this.#saveTimer)
    const ended: ExecRun = {
      ...run,
      state: this.#isCancelled ? 'cancelled' : 'exited',
      exit: this.#isCancelled ? SIGNAL_EXIT : exit,
      durationMs: Math.round(performance.now() - began),
    }
    save(ended, this.#transcript)
    return ended
  }

  async #runCommand(): Promise<number> {
    try {
      this.#command = startCommand({ ...this.#parts, onOutput: (kind, bytes) => this.#take(kind, bytes) })
      return await this.#command.exited
    } catch (error) {
      this.say(`The command could not be started: ${messageOf(error)}`)
      return 1
    }
  }

  #take(kind: 'out' | 'err', bytes: Buffer): void {
    if (this.#parts.request.raw) this.#send({ type: 'bytes', kind, base64: bytes.toString('base64') })
    const text = this.#texts[kind].push(bytes)
    this.#emit(kind, kind === 'out' ? this.#redactor.push(text) : text)
    if (kind === 'out' && text && this.#command?.type) this.#watchForPrompt(text)
  }

  #emit(kind: LineKind, text: string): void {
    if (!text) return
    this.#transcript.append(kind, text)
    if (kind === 'system' || !this.#parts.request.raw) this.#send({ type: 'output', kind, text })
    this.#saveTimer ??= setTimeout(() => {
      this.#saveTimer = undefined
      this.#parts.save(this.#parts.run, this.#transcript)
    }, SAVE_DELAY)
  }

  #send(event: ExecEvent): void {
    if (!this.#parts.send(event)) this.#command?.pause()
  }

  #watchForPrompt(text: string): void {
    const recent = (this.#unfinishedLine + text).slice(-EXEC_LIMITS.lineCharacters)
    const line = recent.slice(recent.lastIndexOf('\n') + 1)
    this.#unfinishedLine = line
    this.#withdrawQuestion()
    if (this.#isCancelled) return
    if (asksForPassword(line)) this.#promptTimer = setTimeout(() => this.#ask(line), PROMPT_DELAY)
    else if (HOST_KEY_QUESTION.test(line))
      this.#promptTimer = setTimeout(() => this.#refuseHostKey(), PROMPT_DELAY)
  }

  #ask(line: string): void {
    if (this.#parts.isAttended) {
      this.#prompt = this.#redactor.redact(line).trim()
      this.#send({ type: 'password', prompt: this.#prompt })
      return
    }
    this.say('No password can be typed here. Use `helm shell`, or the Runner of `helm fleet`.')
    // That fails a real prompt at once, and does nothing to a command that only printed such words.
    this.#command?.type?.(END_OF_INPUT)
  }

  #refuseHostKey(): void {
    this.cancel('ssh does not know that host yet. Connect once with ssh itself, and check its key.')
  }

  #withdrawQuestion(): void {
    clearTimeout(this.#promptTimer)
    if (!this.#prompt) return
    this.#prompt = undefined
    this.#send({ type: 'password', prompt: null })
  }
}
