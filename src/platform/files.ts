import {
  chmodSync,
  closeSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, join, sep } from 'node:path'
import { codeOf } from '../protocol/errors.ts'

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 })
}

/** Replaces a file in one step, so that a crash or a full disk leaves the old content. */
export function writePrivateFile(path: string, content: string | Buffer): void {
  const temporary = `${path}.${process.pid}.tmp`
  makePrivateFolder(dirname(path))
  try {
    const descriptor = openSync(temporary, 'w', 0o600)
    try {
      writeFileSync(descriptor, content)
      fsyncSync(descriptor)
    } finally {
      closeSync(descriptor)
    }
    renameSync(temporary, path)
  } catch (error) {
    rmSync(temporary, { force: true })
    throw error
  }
}

/** The same for a file that is the user's: it keeps its mode, and a link to it stays a link. */
export function replaceUserFile(path: string, content: string | Buffer): void {
  const target = realPath(path)
  const mode = ifExists(() => statSync(target))?.mode
  writePrivateFile(target, content)
  if (mode !== undefined) chmodSync(target, mode)
}

/** For a folder in which an agent writes too: a link that lies there is replaced, and never followed. */
export function writeAnew(path: string, content: string): void {
  rmSync(path, { force: true, recursive: true })
  writeFileSync(path, content, { flag: 'wx', mode: 0o600 })
}

export function writeIfChanged(path: string, content: string): void {
  if (readIfExists(path) !== content) writePrivateFile(path, content)
}

/** Runs `read`, and gives null when what it reads does not exist. */
export function ifExists<Value>(read: () => Value): Value | null {
  try {
    return read()
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return null
    throw error
  }
}

export function readIfExists(path: string): string | null {
  return ifExists(() => readFileSync(path, 'utf8'))
}

/** Also true of a link that leads nowhere. */
export function isOccupied(path: string): boolean {
  return ifExists(() => lstatSync(path)) !== null
}

/** The real path, also for something that does not exist yet. */
export function realPath(path: string): string {
  return ifExists(() => realpathSync.native(path)) ?? join(realPath(dirname(path)), basename(path))
}

/** Through links, and with or without a last slash. A path that can't be looked into has no other name. */
export function isSamePlace(first: string, second: string): boolean {
  try {
    return first === second || realPath(first) === realPath(second)
  } catch {
    return false
  }
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory()
  } catch {
    return false
  }
}

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep)
}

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
