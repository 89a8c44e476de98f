import { createHash } from 'node:crypto'

/** In lowercase hex. A text is hashed as UTF-8. */
export function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex')
}

/** The same text always gives the same id. Version 8 is the one for ids that are made in a way of one's own. */
export function uuidFrom(text: string, version: 4 | 8 = 8): string {
  return sha256(text).replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, `$1-$2-${version}$3-8$4-$5`)
}
