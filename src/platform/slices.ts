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
