const waiting: (() => void)[] = []

/**
 * Waits for a round of the event loop that no other caller gets. Work that holds the thread for a millisecond or more
 * asks first, so that a request waits for one such piece, however many runs are busy.
 */
export function takeTurn(): Promise<void> {
  return new Promise((resolve) => {
    if (waiting.push(resolve) === 1) setImmediate(giveTurn)
  })
}

function giveTurn(): void {
  waiting.shift()?.()
  if (waiting.length > 0) setImmediate(giveTurn)
}
