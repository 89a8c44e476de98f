import { sha256 } from '../../platform/hash.ts'

/** Short, and the same only for the same parts. */
export function fingerprintOf(...parts: unknown[]): string {
  return sha256(JSON.stringify(parts)).slice(0, 32)
}
