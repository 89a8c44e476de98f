/** Runs work one at a time for each key. */
export class KeyedMutex {
  readonly #tails = new Map<string, Promise<unknown>>()

  isLocked(key: string): boolean {
    return this.#tails.has(key)
  }

  /** Aborting `signal` gives up the wait; work that has begun must watch the signal itself. */
  async run<Result>(key: string, work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const previous = this.#tails.get(key)
    const result = (previous ? waitFor(previous, signal) : Promise.resolve()).then(work)
    const tail = Promise.allSettled([previous, result]).then(() => {
      if (this.#tails.get(key) === tail) this.#tails.delete(key)
    })
    this.#tails.set(key, tail)
    return result
  }
}

function waitFor(turn: Promise<unknown>, signal?: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal?.reason)
    if (signal?.aborted) return giveUp()
    signal?.addEventListener('abort', giveUp, { once: true })
    void turn.then(resolve).finally(() => signal?.removeEventListener('abort', giveUp))
  })
}
