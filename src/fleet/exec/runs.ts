import type { ServerResponse } from 'node:http'
import type { Log } from '../../platform/log.ts'
import { HelmError } from '../../protocol/errors.ts'
import { EXEC_LIMITS, type ExecEvent, type ExecRequest, type ExecRun } from '../../protocol/exec.ts'
import type { Transcript } from '../../protocol/exec-transcript.ts'
import { findAddonProblem } from '../../terminals/host-link.ts'
import { audit } from '../audit/log.ts'
import type { History } from './history.ts'
import { LiveRun } from './live-run.ts'

/** The runs under way. Each belongs to the request that began it, and ends if that goes away. */
export class Runs {
  readonly #history: History
  readonly #log: Log
  readonly #live = new Map<number, LiveRun>()
  #addonProblem: Promise<string | null> | undefined

  constructor(history: History, log: Log) {
    this.#history = history
    this.#log = log
    // The database is closed by then, so they are left as running, for the next start to mark.
    process.on('exit', () => {
      for (const live of this.#live.values()) live.cancel('Helm is stopping.')
    })
  }

  /** Answers with the run's events. If it throws, nothing was started or written. */
  async start(request: ExecRequest, response: ServerResponse): Promise<void> {
    const isOperators = request.source === 'operator'
    const addonProblem = isOperators ? await this.#findAddonProblem() : null
    if (response.destroyed) return
    if (this.#live.size >= EXEC_LIMITS.concurrentRuns) {
      throw new HelmError('busy', `${this.#live.size} commands are running already. Wait for one to end.`)
    }
    const run = this.#history.begin(request)
    response.writeHead(200, { 'Content-Type': 'text/event-stream' })
    const send = (event: ExecEvent): boolean =>
      response.destroyed || response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    const isAttended = isOperators && !addonProblem
    const live = new LiveRun({ run, request, isAttended, send, save: (...saved) => this.#save(...saved) })
    this.#live.set(run.id, live)
    if (addonProblem) live.say(`This run can take no password. ${addonProblem}`)

    response.on('drain', () => live.resume())
    response.on('close', () => {
      this.#live.get(run.id)?.cancel('Cancelled, as its caller went away.')
      live.resume()
    })
    void live.ended.then((ended) => {
      this.#live.delete(run.id)
      recordForAudit(request, ended)
      send({ type: 'ended', run: ended })
      response.end()
    })
  }

  answerPassword(id: number, password: string): ExecRun {
    const run = this.#history.require(id)
    const live = this.#live.get(id)
    if (!live) throw new HelmError('wrong_state', `Run ${id} has ended, so nothing was typed.`)
    live.answer(password)
    return run
  }

  async cancel(id: number): Promise<ExecRun> {
    const live = this.#live.get(id)
    live?.cancel('Cancelled.')
    return live?.ended ?? this.#history.require(id)
  }

  #findAddonProblem(): Promise<string | null> {
    this.#addonProblem ??= findAddonProblem()
    return this.#addonProblem
  }

  /** A command is not ended because its record can't be kept. */
  #save(run: ExecRun, transcript: Transcript): void {
    try {
      this.#history.save(run, transcript)
    } catch (error) {
      this.#log.error(`Run ${run.id} could not be saved to the history.`, error)
    }
  }
}

function recordForAudit({ source, alias, cmd, caller }: ExecRequest, { exit }: ExecRun): void {
  if (source !== 'agent') return
  audit({ kind: 'exec', alias, cmd, exit, pid: caller?.pid, ppid: caller?.ppid }, caller?.auditFile)
}
