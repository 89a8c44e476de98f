import { setTimeout as delay } from 'node:timers/promises'

interface Patience {
  limitMs: number
  intervalMs: number
  /** Aborting it rejects. */
  signal?: AbortSignal | undefined
}

/** Gives the first truthy value of `look`, or undefined when the time is up. It looks at least once. */
export async function poll<Value>(
  { limitMs, intervalMs, signal }: Patience,
  look: () => Value | Promise<Value>,
): Promise<Value | undefined> {
  const deadline = performance.now() + limitMs
  for (;;) {
    const value = await look()
    if (value) return value
    if (performance.now() > deadline) return undefined
    await delay(intervalMs, null, { signal })
  }
}
