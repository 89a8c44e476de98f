import { HelmError } from './errors.ts'

/** The alias of this computer, which is reached without ssh. */
export const LOCAL = 'local'

/** Names a shell. Its label is empty for the host's plain `helm` session. */
export interface Target {
  alias: string
  label: string
}

export interface Shell extends Target {
  /** `web` or `web:deploy` */
  target: string
  /** How many terminals are attached. */
  attached: number
  /** The program in the foreground of its active pane. */
  command: string
  folder: string
  createdAt: string
}

/** What a host last answered. */
export interface HostShells {
  alias: string
  name: string
  shells: Shell[]
  error: string | null
  /** Null until its first answer. */
  checkedAt: string | null
  isChecking: boolean
}

export interface FleetShells {
  hosts: HostShells[]
  warnings: string[]
}

export type AuditKind = 'exec' | `shell_${'open' | 'send' | 'run' | 'read' | 'list' | 'close'}`

/** One line of `activity.jsonl`. */
export interface AuditRecord {
  ts_unix: number
  pid: number
  ppid: number
  kind: AuditKind
  alias: string
  /** The label alone. */
  session: string
  cmd: string
  output_preview: string
  has_privilege_escalation: boolean
  /** Null for an attach, which is logged before it begins. */
  exit: number | null
}

export interface Activity {
  /** Oldest first. Their text is as it was logged, control characters and all. */
  records: AuditRecord[]
  /** How many malformed lines were skipped. */
  skipped: number
}

export function isAlias(text: string): boolean {
  return /^\w[\w.@+-]{0,254}$/.test(text)
}

/** tmux rewrites `.` and `:` in a name, and expands `#`, so that two labels could come to mean one session. */
export function isLabel(text: string): boolean {
  return /^(\w[\w@+/-]{0,63})?$/.test(text)
}

export function parseAlias(text: string): string {
  if (isAlias(text)) return text
  throw new HelmError(
    'invalid_input',
    `${JSON.stringify(text)} is not a host alias. Use "local" or a Host of your ssh config: letters, digits and _ . @ + -, beginning with a letter or a digit.`,
  )
}

/** Reads `<alias>` or `<alias>:<label>`. */
export function parseTarget(text: string): Target {
  const [alias = '', ...rest] = text.split(':')
  const target = { alias: parseAlias(alias), label: rest.join(':') }
  if (isLabel(target.label)) return target
  throw new HelmError(
    'invalid_input',
    `${JSON.stringify(target.label)} is not a label. Use up to 64 of A-Z, a-z, 0-9 and _ @ + / -, beginning with a letter or a digit.`,
  )
}

export function formatTarget({ alias, label }: Target): string {
  return label ? `${alias}:${label}` : alias
}
