import { setImmediate as nextTurn } from 'node:timers/promises'

/** Does synchronous work on a long list, a batch at a time, so that requests get their turns in between. */
export async function inBatches<Value>(
  values: readonly Value[],
  size: number,
  work: (batch: Value[]) => void,
): Promise<void> {
  for (let start = 0; start < values.length; start += size) {
    work(values.slice(start, start + size))
    await nextTurn()
  }
}
