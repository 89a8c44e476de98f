import { CHANNELS, type Connections } from '../execution/remote/redis.ts'
import { parseJson } from '../platform/json.ts'

interface Claim {
  name: string
  /** In epoch milliseconds. */
  startedAt: number
}

/**
 * A cloned machine has its original's identity. Both would be sent every Attempt, and could each run it, so the later
 * one yields. Gives the function with which this process claims the identity.
 */
export function watchForTwins(
  connections: Connections,
  { id, name }: { id: string; name: string },
  yieldTo: (name: string) => void,
): () => Promise<boolean> {
  const channel = CHANNELS.claimsOn(id)
  const own: Claim = { name, startedAt: performance.timeOrigin }
  const claim = (): Promise<boolean> => connections.publish(channel, own)
  connections.listen(channel, (message) => {
    const other = (parseJson(message) ?? own) as Claim
    if (other.startedAt < own.startedAt) yieldTo(other.name)
    else if (other.startedAt > own.startedAt) void claim()
  })
  return claim
}
