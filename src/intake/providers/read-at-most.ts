import * as z from 'zod'
import { readBounded } from '../../platform/read-bounded.ts'
import { formatBytes } from '../../protocol/text.ts'

/** In one form for every tracker, so that times compare as text. */
export const timestamp = z.iso.datetime({ offset: true }).transform((text) => new Date(text).toISOString())

/** It ends up in a link. */
export const pageAddress = z.url({ protocol: /^https?$/ })

export function readAtMost(body: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Buffer> {
  return readBounded(body, maxBytes, () => new Error(`the reply is larger than ${formatBytes(maxBytes)}`))
}
