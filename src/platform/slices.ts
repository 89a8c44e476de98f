import { takeTurn } from './turns.ts'

/** Takes no more of `values` than the next slice needs. The last may be shorter, and none is empty. */
export function* slicesOf<Value>(values: Iterable<Value>, size: number): Generator<Value[], undefined> {
  let slice: Value[] = []
  for (const value of values) {
    if (slice.push(value) < size) continue
    yield slice
    slice = []
  }
  if (slice.length > 0) yield slice
}

/** Does synchronous work on a long list, a slice at a time, so that requests get through in between. */
export async function inSlices<Value>(
  values: Iterable<Value>,
  size: number,
  work: (slice: Value[]) => void,
): Promise<void> {
  for (const slice of slicesOf(values, size)) {
    work(slice)
    await takeTurn()
  }
}
