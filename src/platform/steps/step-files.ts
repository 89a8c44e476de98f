import { existsSync, lstatSync, readlinkSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf } from '../../protocol/errors.ts'
import { withoutEscapes } from '../escapes.ts'
import { ifExists, makePrivateFolder, readIfExists } from '../files.ts'
import { readTail } from '../text-pages.ts'
import { WRAPPER_SCRIPT } from './wrapper.ts'

/** The last three are for an agent that is watched in a terminal. */
export type StopReason =
  'timeout' | 'cancelled' | 'budget' | 'output_limit' | 'finished' | 'idle' | 'pane_closed'

/** The claim of a step that was stopped before any wrapper took it. */
const NOBODY = 'nobody'

/** The files through which the daemon and a step's wrapper speak. */
export class StepFiles {
  readonly folder: string

  constructor(folder: string) {
    this.folder = folder
  }

  path(name: 'run.sh' | 'stdin' | 'stdout' | 'stderr' | 'claim' | 'stop' | 'exit' | 'signalled'): string {
    return join(this.folder, name)
  }

  /** Leaves existing files alone, because a wrapper spawned just before a crash may be reading them. */
  prepare(stdin: string): void {
    makePrivateFolder(this.folder)
    if (existsSync(this.path('stdout'))) return
    writeFileSync(this.path('run.sh'), WRAPPER_SCRIPT)
    writeFileSync(this.path('stdin'), stdin)
    writeFileSync(this.path('stderr'), '')
    writeFileSync(this.path('stdout'), '')
  }

  isClaimed(): boolean {
    return this.#claim() !== null
  }

  wrapperPid(): number | null {
    return Number(this.#claim()) || null
  }

  /** Keeps any wrapper from running the step, unless one has claimed it already. */
  claimForNobody(): void {
    unlessPresent(() => symlinkSync(NOBODY, this.path('claim')))
  }

  /** The first reason stands. */
  requestStop(reason: StopReason): void {
    unlessPresent(() => writeFileSync(this.path('stop'), reason, { flag: 'wx' }))
  }

  stopReason(): StopReason | null {
    return (readIfExists(this.path('stop'))?.trim() || null) as StopReason | null
  }

  exitCode(): number | null {
    const text = readIfExists(this.path('exit'))?.trim()
    return text ? Number(text) : null
  }

  /** Ended from outside, as by a shutdown or a power cut, so its exit code says nothing of the command. */
  wasCutOff(): boolean {
    const exitCode = this.exitCode()
    if (this.stopReason() !== null || exitCode === 0) return false
    return exitCode === null || existsSync(this.path('signalled'))
  }

  durationMs(): number {
    const began = ifExists(() => lstatSync(this.path('claim')).mtimeMs) ?? Date.now()
    const ended = ifExists(() => statSync(this.path('exit')).mtimeMs) ?? Date.now()
    return Math.max(0, Math.round(ended - began))
  }

  outputBytes(): number {
    return statSync(this.path('stdout')).size + statSync(this.path('stderr')).size
  }

  /** The end of a stream, without terminal colours. */
  tail(stream: 'stdout' | 'stderr', bytes = 8_000): string {
    const page = readTail(this.path(stream), bytes)
    const text = withoutEscapes(page.content).trim()
    return page.offset > 0 ? `[${page.offset} earlier bytes are only in the log]\n${text}` : text
  }

  #claim(): string | null {
    return ifExists(() => readlinkSync(this.path('claim')))
  }
}

function unlessPresent(create: () => void): void {
  try {
    create()
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error
  }
}
