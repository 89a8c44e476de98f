import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { type ClosingLine, parseStatusFile, readClosingLine, readRunId } from '../../agents/almanac.ts'
import { readPage } from '../../platform/text-pages.ts'
import type { AlmanacRun, LoopProgress } from '../../protocol/plans.ts'
import { truncate } from '../../protocol/text.ts'
import type { KeyedActivity, Run } from '../job.ts'
import { workspaceOf } from '../run-scope.ts'

const MAX_TIMELINE_LINES = 5_000
const MAX_LINE_CHARACTERS = 2_000
const MAX_STATUS_BYTES = 16_000

/** Follows an Almanac run: its output goes to the timeline, and its status file to the Item. */
export class AlmanacWatch {
  /** The last one, since an agent's own output may look like one. */
  closingLine: ClosingLine | undefined
  readonly #run: Run
  #runId: string | undefined
  #lineCount = 0

  constructor(run: Run) {
    this.#run = run
  }

  read(lines: string[]): void {
    const batch: KeyedActivity[] = []
    for (const line of lines.filter((text) => text.trim())) {
      this.#runId ??= readRunId(line)
      this.closingLine = readClosingLine(line) ?? this.closingLine
      if (++this.#lineCount > MAX_TIMELINE_LINES) continue
      batch.push([
        `agent:${this.#lineCount}`,
        { type: 'output', text: truncate(line.trimEnd(), MAX_LINE_CHARACTERS) },
      ])
    }
    this.#run.journal.emit(batch)
    this.#look()
  }

  tryLook(): void {
    try {
      this.#look()
    } catch {
      // The next line of output meets the same fault, where it can be dealt with.
    }
  }

  /** Killed, it leaves its status file saying that it runs. */
  noteEnd(): void {
    this.#look()
    const shown = this.#run.journal.progress.loopProgress
    if (shown?.almanac?.status === 'running')
      this.#record({ ...shown, almanac: { ...shown.almanac, status: 'aborted' } })
  }

  #look(): void {
    const shown = this.#run.journal.progress.loopProgress
    if (!this.#runId || !shown) return
    const statusPath = join(workspaceOf(this.#run).path, '.almanac/runs', this.#runId, 'status.tsv')
    const file = parseStatusFile(readPage(statusPath, 0, MAX_STATUS_BYTES).content)
    const almanac: AlmanacRun = {
      runId: this.#runId,
      statusPath,
      status: file.status ?? shown.almanac?.status ?? null,
      round: file.round ?? shown.almanac?.round ?? null,
      summary: file.summary ?? shown.almanac?.summary ?? null,
      failureReason: file.failure_reason ?? shown.almanac?.failureReason ?? null,
    }
    const [, done, total] = /^(\d+)\/([1-9]\d*)$/.exec(file.queue_progress ?? '') ?? []
    const tickets = total ? { done: Number(done), total: Number(total) } : shown.tickets
    this.#record({ ...shown, almanac, tickets, iteration: Number(almanac.round) || shown.iteration })
  }

  #record(loopProgress: LoopProgress): void {
    const { journal } = this.#run
    if (!isDeepStrictEqual(loopProgress, journal.progress.loopProgress)) journal.record({ loopProgress })
  }
}
