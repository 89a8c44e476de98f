import { createHash } from 'node:crypto'

/** In lowercase hex. A text is hashed as UTF-8. */
export function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex')
}
