import { readBounded } from '../../platform/read-bounded.ts'
import { formatBytes } from '../../protocol/text.ts'

export function readAtMost(body: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Buffer> {
  return readBounded(body, maxBytes, () => new Error(`the reply is larger than ${formatBytes(maxBytes)}`))
}
