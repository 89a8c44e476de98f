import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from 'node:fs'
import { codeOf } from '../protocol/errors.ts'
import { formatCount } from '../protocol/text.ts'

/** `problem` completes a sentence about the file. */
type PlainFile = { bytes: Buffer; stats: Stats } | { problem: string }

/** Reads a small regular file that has no other name. It follows no link and waits on no pipe. Null if it is missing. */
export function readPlainFile(path: string, maxBytes: number): PlainFile | null {
  let descriptor: number | undefined
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
    const stats = fstatSync(descriptor)
    if (!stats.isFile()) return { problem: 'is not a regular file' }
    if (stats.nlink !== 1) return { problem: 'has more than one hard link' }
    const buffer = Buffer.alloc(maxBytes + 1)
    const length = readSync(descriptor, buffer)
    if (length > maxBytes) return { problem: `is larger than ${formatCount(maxBytes)} bytes` }
    return { bytes: buffer.subarray(0, length), stats }
  } catch (error) {
    const code = codeOf(error)
    if (code === 'ENOENT' || code === 'ENOTDIR') return null
    return { problem: code === 'ELOOP' ? 'is a symbolic link' : `can't be read (${code})` }
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}
