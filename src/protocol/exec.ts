export const EXEC_LIMITS = {
  commandCharacters: 32_000,
  concurrentRuns: 32,
  /** History keeps this many runs, and of each its last lines. */
  runs: 500,
  lines: 2_000,
  characters: 256_000,
  /** A longer line goes on in the next. */
  lineCharacters: 4_000,
} as const

/** What a run gives when a signal ended it. */
export const SIGNAL_EXIT = 130

/** `helm exec` is the agent's. The Runner is the operator's: it has a terminal, and may ask for a password. */
export const EXEC_SOURCES = ['agent', 'operator'] as const
export type ExecSource = (typeof EXEC_SOURCES)[number]

/** `system` is what Helm says about the run. */
export type LineKind = 'out' | 'err' | 'system'

export interface ExecLine {
  kind: LineKind
  text: string
}

export const EXEC_STATES = ['running', 'exited', 'cancelled', 'interrupted'] as const

export interface ExecRun {
  id: number
  source: ExecSource
  alias: string
  cmd: string
  startedAt: string
  /** `interrupted`: Helm stopped during the run, so how it ended is not known. */
  state: (typeof EXEC_STATES)[number]
  /** Null while it runs, and if it was interrupted. */
  exit: number | null
  durationMs: number | null
  /** The question of a run that is waiting for a password. */
  prompt?: string | undefined
}

export interface HistoryFilter {
  alias?: string | undefined
  state?: ExecRun['state'] | undefined
  limit?: number | undefined
}

export interface ExecRunDetail extends ExecRun {
  lines: ExecLine[]
  /** How many earlier lines were not kept. */
  omittedLines: number
}

/** The process that asks for a run, whose surroundings it gets in place of the daemon's. */
export interface ExecCaller {
  pid: number
  ppid: number
  folder: string
  env: Record<string, string>
  /** For `ssh -F`. */
  sshConfigFile: string | null
  auditFile: string
}

export interface ExecRequest {
  alias: string
  cmd: string
  source: ExecSource
  /** Sends `bytes` in place of `output`, and gives a remote command no terminal. Only for `agent`. */
  raw?: boolean
  caller?: ExecCaller
}

/** `started` comes first and `ended` last. */
export type ExecEvent =
  | { type: 'started'; run: ExecRun }
  /** Safe to print: no control character but tab and newline. It may end in the middle of a line. */
  | { type: 'output'; kind: LineKind; text: string }
  | { type: 'bytes'; kind: 'out' | 'err'; base64: string }
  /** An operator's run waits for a password. A null prompt withdraws the question, as the command has gone on. */
  | { type: 'password'; prompt: string | null }
  | { type: 'ended'; run: ExecRun }
