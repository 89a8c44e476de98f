import {
  chmodSync,
  closeSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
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
