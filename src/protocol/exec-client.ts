import { query } from './call.ts'
import type { HelmClient } from './client.ts'
import { HelmError, isUnreachable } from './errors.ts'
import type { ExecEvent, ExecRequest, ExecRun, ExecRunDetail, HistoryFilter } from './exec.ts'

/** Single commands on the fleet's hosts, and their history. */
export class ExecClient {
  readonly #client: HelmClient

  constructor(client: HelmClient) {
    this.#client = client
  }

  /** Throws unless it gets as far as `ended`. A slow reader slows the command, and one that leaves cancels it. */
  async *run(request: ExecRequest): AsyncGenerator<ExecEvent> {
    let hasStarted = false
    try {
      for await (const event of this.#client.stream<ExecEvent>('POST', '/exec/runs', request)) {
        hasStarted = true
        yield event
        if (event.type === 'ended') return
      }
    } catch (error) {
      if (!hasStarted || !isUnreachable(error)) throw error
    }
    const message = 'Helm stopped before the command ended, so how far it got is not known.'
    throw new HelmError('unavailable', message, { unreachable: true })
  }

  /** An operator's run that needs no reader: it goes on until it ends or is cancelled. */
  startDetached(alias: string, cmd: string): Promise<ExecRun> {
    return this.#client.call('POST', '/exec/runs', { alias, cmd, source: 'operator', detach: true })
  }

  answerPassword(id: number, password: string): Promise<ExecRun> {
    return this.#client.call('POST', `/exec/runs/${id}/password`, { password })
  }

  /** Also the way to decline a password. It answers once the run has ended, and does nothing to one that had. */
  cancel(id: number): Promise<ExecRun> {
    return this.#client.call('POST', `/exec/runs/${id}/cancel`)
  }

  /** Newest first. */
  history(filter: HistoryFilter = {}): Promise<ExecRun[]> {
    return this.#client.call('GET', `/exec/runs${query({ ...filter })}`)
  }

  get(id: number): Promise<ExecRunDetail> {
    return this.#client.call('GET', `/exec/runs/${id}`)
  }
}
