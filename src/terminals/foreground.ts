// Which program has a terminal's keyboard. This decides where typed text would go, and never what activity is shown.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { basename } from 'node:path'
import type { CliType } from '../protocol/terminal-types.ts'
import { AGENT_NAMES } from '../protocol/values.ts'

const SHELLS = /^(a|ba|da|z|k|mk|c|tc|fi|pw)?sh$|^nu$/
/** Whatever runs behind these can't be seen, and may be a shell. */
const RELAYS = /^(ssh|mosh(-client)?|tmux:?|screen|zellij|docker|podman|kubectl|sudo|su)$/
/** The word after one of these is its value and no script, or else the shell reads the keyboard all the same. */
const SHELL_OPTIONS = /^(--rcfile|--init-(file|command)|[-+][a-zA-Z]*[oOCs])$/
const INTERPRETERS = /^(node|bun|deno|python[\d.]*|ruby|perl)$/

export interface Foreground {
  /** What it was started as: a script's name rather than its interpreter's. */
  name: string
  /** A shell at its prompt, or a program that may lead to one. */
  mayBeShell: boolean
  /** It is the terminal's first process. */
  isLeader: boolean
  /** Its process group, which tells one run of a program from the next. */
  job: number
}

/** Null when it can't be told, as when a job has just ended. */
export function foregroundOf(leader: number): Foreground | null {
  try {
    const group = process.platform === 'linux' ? linuxForegroundGroup(leader) : Number(ps('tpgid', leader))
    if (!(group > 1)) return null
    const argv =
      process.platform === 'linux'
        ? readFileSync(`/proc/${group}/cmdline`, 'utf8').split('\0')
        : ps('args', group).split(' ')
    return argv[0] ? { ...describeProgram(argv), isLeader: group === leader, job: group } : null
  } catch {
    return null
  }
}

/** The command that the terminal was opened for is one. In a shell, so is a program of its type, or one that Helm knows. */
export function isAgent(
  foreground: Foreground,
  command: string[] | null,
  type: CliType | undefined,
): boolean {
  if (foreground.mayBeShell) return false
  if (command && !describeProgram(command).mayBeShell) return true
  return [...AGENT_NAMES, ...(type ? programsOf(type) : [])].includes(foreground.name)
}

/** The sixth field after the program's name, which may itself hold spaces and brackets. */
export function linuxForegroundGroup(pid: number): number {
  return Number(readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)?.split(' ')[5])
}

export function describeProgram([first = '', ...args]: string[]): Omit<Foreground, 'isLeader' | 'job'> {
  // A program that sets its title, as npm does, has all of it in its first argument.
  const program = nameOf(first.startsWith('/') ? first : (first.split(' ')[0] ?? ''))
  const isShell = SHELLS.test(program)
  const script = isShell || INTERPRETERS.test(program) ? args.find((word) => /^[^-]/.test(word)) : undefined
  const options = script ? args.slice(0, args.indexOf(script) + 1) : []
  const mayPrompt = isShell && options.some((word) => SHELL_OPTIONS.test(word))
  if (script && !mayPrompt) return { name: nameOf(script), mayBeShell: false }
  return { name: program, mayBeShell: isShell || RELAYS.test(program) }
}

export function programsOf({ spawnCommand, resumeCommand, continueCommand }: CliType): string[] {
  return namesIn([spawnCommand, resumeCommand, continueCommand].join(' '))
}

/** The names under which a command line's programs may show. */
export function namesIn(commandLine: string): string[] {
  const names = commandLine.split(/[\s;&|()'"]+/).flatMap((word) => (/^[^-]/.test(word) ? nameOf(word) : []))
  return names.map((name) => (name === 'npx' ? 'npm' : name))
}

/** A login shell has a dash in front. */
function nameOf(path: string): string {
  return basename(path).replace(/^-|\.(exe|[cm]?js|py|sh)$/g, '')
}

function ps(field: string, pid: number): string {
  return execFileSync('/bin/ps', ['-o', `${field}=`, '-p', String(pid)], { encoding: 'utf8' }).trim()
}
