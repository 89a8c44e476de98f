import { now } from '../../platform/clock.ts'
import type { Database } from '../../platform/database.ts'
import { HelmError } from '../../protocol/errors.ts'
import {
  EXEC_LIMITS,
  type ExecLine,
  type ExecRequest,
  type ExecRun,
  type ExecRunDetail,
  type HistoryFilter,
} from '../../protocol/exec.ts'
import type { Transcript } from '../../protocol/exec-transcript.ts'

const RUN = 'id, source, alias, cmd, started_at AS startedAt, state, exit, duration_ms AS durationMs'

const INTERRUPTED: ExecLine = {
  kind: 'system',
  text: 'Helm stopped during this run, so how it ended is not known.',
}

/** The latest runs. One is stored before its command starts, so that none goes unrecorded. */
export class History {
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  begin({ source, alias, cmd }: ExecRequest): ExecRun {
    return this.#database.transaction(() => {
      const { lastInsertRowid } = this.#database.run(
        "INSERT INTO exec_runs (source, alias, cmd, started_at, state) VALUES (?, ?, ?, ?, 'running')",
        source,
        alias,
        cmd,
        now(),
      )
      const id = Number(lastInsertRowid)
      this.#database.run("DELETE FROM exec_runs WHERE id <= ? AND state != 'running'", id - EXEC_LIMITS.runs)
      return this.require(id)
    })
  }

  save({ id, state, exit, durationMs }: ExecRun, { lines, omittedLines }: Transcript): void {
    this.#database.run(
      'UPDATE exec_runs SET state = ?, exit = ?, duration_ms = ?, omitted_lines = ?, lines = ? WHERE id = ?',
      state,
      exit,
      durationMs,
      omittedLines,
      JSON.stringify(lines),
      id,
    )
  }

  /** For a daemon that starts, and so runs nothing yet. */
  interruptAll(): void {
    this.#database.run(
      "UPDATE exec_runs SET state = 'interrupted', lines = json_insert(lines, '$[#]', json(?)) WHERE state = 'running'",
      JSON.stringify(INTERRUPTED),
    )
  }

  list({ alias, state, limit = EXEC_LIMITS.runs }: HistoryFilter): ExecRun[] {
    return this.#database.all(
      `SELECT ${RUN} FROM exec_runs WHERE alias = coalesce(?, alias) AND state = coalesce(?, state)
       ORDER BY id DESC LIMIT ?`,
      alias ?? null,
      state ?? null,
      limit,
    )
  }

  require(id: number): ExecRun {
    return this.#row(RUN, id)
  }

  detail(id: number): ExecRunDetail {
    type Row = Omit<ExecRunDetail, 'lines'> & { lines: string }
    const row = this.#row<Row>(`${RUN}, omitted_lines AS omittedLines, lines`, id)
    return { ...row, lines: JSON.parse(row.lines) }
  }

  #row<Row>(columns: string, id: number): Row {
    const row = this.#database.get<Row>(`SELECT ${columns} FROM exec_runs WHERE id = ?`, id)
    if (row) return row
    throw new HelmError('not_found', `There is no run ${id}. \`helm history\` lists those that are kept.`)
  }
}
