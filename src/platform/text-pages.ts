import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { ifExists } from './files.ts'

export interface TextPage {
  content: string
  offset: number
  nextOffset: number
  size: number
}

/** Reads up to `limit` bytes of whole characters. A negative offset counts from the end. */
export function readPage(path: string, offset: number, limit: number): TextPage {
  const descriptor = ifExists(() => openSync(path, 'r'))
  if (descriptor === null) return { content: '', offset: 0, nextOffset: 0, size: 0 }
  try {
    const { size } = fstatSync(descriptor)
    const from = offset < 0 ? Math.max(0, size + offset) : Math.min(offset, size)
    const buffer = Buffer.alloc(Math.min(limit, size - from))
    const bytes = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, from))
    const start = from === 0 ? 0 : leadingPartialBytes(bytes)
    const end = Math.max(start, bytes.length - trailingPartialBytes(bytes))
    return { content: bytes.toString('utf8', start, end), offset: from + start, nextOffset: from + end, size }
  } finally {
    closeSync(descriptor)
  }
}

export function readTail(path: string, bytes: number): TextPage {
  return readPage(path, -bytes, bytes)
}

function isContinuationByte(byte: number | undefined): boolean {
  return byte !== undefined && (byte & 0b1100_0000) === 0b1000_0000
}

function leadingPartialBytes(bytes: Buffer): number {
  let count = 0
  while (count < 3 && isContinuationByte(bytes[count])) count++
  return count
}

function trailingPartialBytes(bytes: Buffer): number {
  let present = 1
  while (present < 4 && isContinuationByte(bytes[bytes.length - present])) present++
  const lead = bytes[bytes.length - present] ?? 0
  // The number of leading one bits in a lead byte is the length of its character.
  const needed = Math.clz32(~lead << 24)
  return needed > present && needed <= 4 ? present : 0
}
