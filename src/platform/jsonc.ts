import { readFileSync, statSync } from 'node:fs'
import { findNodeAtLocation, type ParseError, parse, parseTree, printParseErrorCode } from 'jsonc-parser'
import { HelmError } from '../protocol/errors.ts'
import { truncate } from '../protocol/text.ts'
import { decodeText } from './decode.ts'
import { ifExists } from './files.ts'

const JSONC = { allowTrailingComma: true, allowEmptyContent: true }
/** The keys whose values are secret, or hold a password. */
const SECRET_KEY = /(Token|secret|redis|url)\W*$/
const MAX_FILE_BYTES = 1024 * 1024

/** The text of a settings file that a repository holds, and which may thus be anything. Null when there is none. */
export function readJsoncText(path: string): string | null {
  const stats = ifExists(() => statSync(path))
  if (!stats) return null
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES) {
    throw new HelmError('invalid_config', `${path} must be a JSON file of at most 1 MiB.`)
  }
  return decodeText(readFileSync(path))
}

/** Reads JSON that may have comments and trailing commas. An empty file is an empty object. */
export function parseJsonc(text: string, path: string): unknown {
  const errors: ParseError[] = []
  const value: unknown = parse(text, errors, JSONC)
  const [error] = errors
  if (!error) return value ?? {}
  const problem = printParseErrorCode(error.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase()
  const found = truncate(text.slice(error.offset, error.offset + error.length), 30)
  // The message goes to the log and the status.
  const isSecret = SECRET_KEY.test(text.slice(0, error.offset))
  const quoted = isSecret ? 'its secret value' : found.replaceAll('\u00a0', '<no-break space>')
  const place = found ? `at ${quoted}` : 'at the end'
  const hint = /^['“”‘’]/.test(found) ? ' JSON needs straight double quotes.' : ''
  throw new HelmError(
    'invalid_config',
    `${path}, line ${lineAt(text, error.offset)}: not valid JSON (${problem} ${place}).${hint} Correct that line.`,
  )
}

/** Begins a message about the value at `keys`, with its line where it has one. */
export function locateInJsonc(text: string, path: string, keys: PropertyKey[]): string {
  const tree = parseTree(text, [], JSONC)
  const node = tree && findNodeAtLocation(tree, keys as (string | number)[])
  return node ? `${path}, line ${lineAt(text, node.offset)}: ` : `${path}: `
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length
}
