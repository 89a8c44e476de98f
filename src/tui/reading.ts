import { messageOf } from '../protocol/errors.ts'
import { dim, type Line, red } from './drawing/line.ts'

/** The latest result of a probe. It stays while the next is fetched, but never outlives a failure. */
export class Reading<Value> {
  value: Value | undefined
  error: string | undefined
  readonly #probe: (signal: AbortSignal) => Promise<Value>
  readonly #onChange: () => void
  #running: AbortController | undefined

  constructor(probe: (signal: AbortSignal) => Promise<Value>, onChange: () => void) {
    this.#probe = probe
    this.#onChange = onChange
  }

  get isLoading(): boolean {
    return this.#running !== undefined
  }

  /** Takes the place of a probe that is under way. */
  refresh(): this {
    this.abort()
    this.#running = new AbortController()
    void this.#read(this.#running.signal)
    return this
  }

  abort(): void {
    this.#running?.abort()
    this.#running = undefined
  }

  /** The value as `describe` has it, or else the error, or else a word about the wait. */
  lines(describe: (value: Value) => Line[]): Line[] {
    if (this.value !== undefined) return describe(this.value)
    return this.error === undefined ? [dim('Loading…')] : this.error.split('\n').map(red)
  }

  line(describe: (value: Value) => Line): Line {
    return this.lines((value) => [describe(value)])[0] ?? ''
  }

  async #read(signal: AbortSignal): Promise<void> {
    const { value, error } = await this.#probe(signal).then(
      (value) => ({ value, error: undefined }),
      (error: unknown) => ({ value: undefined, error: messageOf(error) }),
    )
    if (signal.aborted) return
    this.value = value
    this.error = error
    this.#running = undefined
    this.#onChange()
  }
}

/** `3/5`, while some are under way. */
export function progressOf(readings: Reading<unknown>[]): Line | null {
  const done = readings.filter((reading) => !reading.isLoading).length
  if (done === readings.length) return null
  return dim(readings.length > 1 ? `loading ${done}/${readings.length}` : 'loading…')
}

export function refreshAll(readings: Reading<unknown>[]): void {
  for (const reading of readings) reading.refresh()
}

export function abortAll(readings: Reading<unknown>[]): void {
  for (const reading of readings) reading.abort()
}
