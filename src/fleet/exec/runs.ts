import type { ServerResponse } from 'node:http'
import type { Log } from '../../platform/log.ts'
import { HelmError } from '../../protocol/errors.ts'
import { EXEC_LIMITS, type ExecEvent, type ExecRequest, type ExecRun } from '../../protocol/exec.ts'
import type { Transcript } from '../../protocol/exec-transcript.ts'
import { findAddonProblem } from '../../terminals/host-link.ts'
import { audit } from '../audit/log.ts'
import type { History } from './history.ts'
import { LiveRun } from './live-run.ts'

/** The runs under way. */
export class Runs {
  readonly #history: History
  readonly #log: Log
  readonly #onChange: () => void
  readonly #live = new Map<number, LiveRun>()
  /** A failure is not kept, since the addon may be installed meanwhile. */
  #addonLoads = false

  constructor(history: History, log: Log, onChange: () => void) {
    this.#history = history
    this.#log = log
    this.#onChange = onChange
    // The database is closed by then, so they are left as running, for the next start to mark.
    process.on('exit', () => {
      for (const live of this.#live.values()) live.cancel('Helm is stopping.')
    })
  }

  /** Answers with the run's events, and cancels it if they are closed. If it throws, nothing was started or written. */
  async stream(request: ExecRequest, response: ServerResponse): Promise<void> {
    const addonProblem = await this.#findAddonProblem(request)
    if (response.destroyed) return
    const run = this.#admit(request)
    response.writeHead(200, { 'Content-Type': 'text/event-stream' })
    const send = (event: ExecEvent): boolean =>
      response.destroyed || response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    const live = this.#launch(run, request, addonProblem, send)

    response.on('drain', () => live.resume())
    response.on('close', () => {
      this.#live.get(run.id)?.cancel('Cancelled, as its caller went away.')
      live.resume()
    })
    void live.ended.then((ended) => {
      send({ type: 'ended', run: ended })
      response.end()
    })
  }

  /** For the app, which follows it through the history: a reload of the page must not end a command. */
  async startDetached(request: ExecRequest): Promise<ExecRun> {
    const addonProblem = await this.#findAddonProblem(request)
    const run = this.#admit(request)
    this.#launch(run, request, addonProblem, () => true)
    return run
  }

  promptOf(id: number): string | undefined {
    return this.#live.get(id)?.prompt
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

  #admit(request: ExecRequest): ExecRun {
    if (this.#live.size < EXEC_LIMITS.concurrentRuns) return this.#history.begin(request)
    throw new HelmError(
      'busy',
      `${this.#live.size} commands are running already. Wait for one to end, or end it with \`helm history <run> --cancel\`.`,
    )
  }

  #launch(
    run: ExecRun,
    request: ExecRequest,
    addonProblem: string | null,
    send: (event: ExecEvent) => boolean,
  ): LiveRun {
    const live = new LiveRun({
      run,
      request,
      isAttended: request.source === 'operator' && !addonProblem,
      send: (event) => {
        if (event.type === 'started' || event.type === 'password') this.#onChange()
        return send(event)
      },
      save: (...saved) => this.#save(...saved),
    })
    this.#live.set(run.id, live)
    if (addonProblem) live.say(`This run can take no password. ${addonProblem}`)
    void live.ended.then((ended) => {
      this.#live.delete(run.id)
      recordForAudit(request, ended)
    })
    return live
  }

  /** Only an operator's run needs the addon, for its terminal. */
  async #findAddonProblem({ source }: ExecRequest): Promise<string | null> {
    if (source !== 'operator') return null
    if (this.#addonLoads) return null
    const problem = await findAddonProblem()
    this.#addonLoads = problem === null
    return problem
  }

  /** A command is not ended because its record can't be kept. */
  #save(run: ExecRun, transcript: Transcript): void {
    try {
      this.#history.save(run, transcript)
      this.#onChange()
    } catch (error) {
      this.#log.error(`Run ${run.id} could not be saved to the history.`, error)
    }
  }
}

function recordForAudit({ source, alias, cmd, caller }: ExecRequest, { exit }: ExecRun): void {
  if (source !== 'agent') return
  audit({ kind: 'exec', alias, cmd, exit, pid: caller?.pid, ppid: caller?.ppid }, caller?.auditFile)
}
