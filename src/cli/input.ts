import { createReadStream, fstatSync } from 'node:fs'
import type { Readable } from 'node:stream'
import { type Command, InvalidArgumentError, Option } from 'commander'
import { decodeText } from '../platform/decode.ts'
import { isObject, parseJson } from '../platform/json.ts'
import { expandPath } from '../platform/paths.ts'
import { readBounded } from '../platform/read-bounded.ts'
import { codeOf, HelmError, messageOf } from '../protocol/errors.ts'
import { plural } from '../protocol/text.ts'
import { LIMITS } from '../protocol/values.ts'

const SILENT_SOCKET_WAIT = 1_000
const TEXT_LIMIT = { bytes: LIMITS.bodyBytes, advice: 'Put long material in the repository.' }

export interface PromptOptions {
  prompt?: string
  promptFile?: string
}

export function withPromptOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--prompt <text>', 'what the agent is to do; "-" reads stdin').conflicts('promptFile'),
    )
    .option('--prompt-file <path>', 'read the prompt from a file')
}

/** From the flag, the file, or whatever is piped in. `isOptional` gives up on a stdin that stays silent. */
export async function readPrompt(options: PromptOptions, isOptional: boolean): Promise<string | undefined> {
  if (options.prompt === '-') return readTextFile('-')
  if (options.prompt !== undefined) return options.prompt
  if (options.promptFile !== undefined) return readTextFile(options.promptFile)
  return readPiped('prompt', isOptional)
}

export function missingPrompt(): HelmError {
  return new HelmError('invalid_input', 'Say what to do with --prompt, --prompt-file or text on stdin.')
}

/** The words joined, or stdin for "-". */
export async function readWords(words: string[]): Promise<string> {
  const text = words.join(' ')
  return text === '-' ? readTextFile('-') : text
}

/** Whatever text is piped in. `role` is what a person is told that it was taken for. */
export async function readPiped(role: string, isOptional: boolean): Promise<string | undefined> {
  if (isOptional ? !(await isPiped()) : process.stdin.isTTY) return undefined
  const piped = await readTextFile('-')
  // In a `while read` loop this takes the lines that were meant for later rounds.
  if (piped && isOptional) {
    process.stderr.write(
      `Read the ${role} from stdin (${plural(piped.trim().split('\n').length, 'line')}).\n`,
    )
  }
  return piped || undefined
}

export async function isPiped(): Promise<boolean> {
  return !process.stdin.isTTY && !(await isSilentSocket())
}

/** A program that starts Helm often leaves it a socket for stdin, and neither writes to it nor closes it. */
async function isSilentSocket(): Promise<boolean> {
  if (!fstatSync(0).isSocket()) return false
  const isSilent = await new Promise<boolean>((resolve) => {
    const timer = setTimeout(() => resolve(true), SILENT_SOCKET_WAIT)
    process.stdin.once('readable', () => {
      clearTimeout(timer)
      resolve(false)
    })
  })
  if (isSilent) process.stdin.destroy()
  return isSilent
}

/** `-` is stdin. */
export async function readTextFile(path: string): Promise<string> {
  const text = decodeText(await readBytes(path, TEXT_LIMIT))
  if (text.includes('\0')) {
    throw new HelmError('invalid_input', `${nameOf(path)} is not text. Save it as plain text or Markdown.`)
  }
  return text
}

function nameOf(path: string): string {
  return path === '-' ? 'The input' : path
}

/** `-` is stdin. `advice` is for a file that is too large. */
export async function readBytes(path: string, limit: { bytes: number; advice: string }): Promise<Buffer> {
  const name = nameOf(path)
  const stream: Readable = path === '-' ? process.stdin : createReadStream(expandPath(path))
  const tooLarge = (): HelmError =>
    new HelmError('too_large', `${name} is larger than ${limit.bytes / 1024 / 1024} MiB. ${limit.advice}`)
  try {
    return await readBounded(stream, limit.bytes, tooLarge)
  } catch (error) {
    if (error instanceof HelmError) throw error
    const reasons: Record<string, string> = { ENOENT: 'there is no such file', EISDIR: 'it is a folder' }
    throw new HelmError(
      'invalid_input',
      `${name} can't be read: ${reasons[codeOf(error) ?? ''] ?? messageOf(error)}.`,
    )
  }
}

export function wholeNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError('It must be a whole number.')
  return Number(value)
}

/** `--base-ref` for `baseRef`. */
export function flagOf(option: string): string {
  return `--${option.replace(/[A-Z]/g, '-$&').toLowerCase()}`
}

/** For a flag that may be repeated. */
export function collect(value: string, earlier: string[] | undefined | false): string[] {
  return [...(earlier || []), value]
}

/** For a repeated `key=value` flag, split at the first `=`. */
export function collectPairs(
  pair: string,
  earlier: Record<string, string> | undefined,
): Record<string, string> {
  const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? []
  if (!key) throw new InvalidArgumentError('It must be two parts, joined by "=".')
  return { ...earlier, [key]: value }
}

/** For a flag that takes a JSON object. */
export function jsonObject(text: string): Record<string, unknown> {
  const value = parseJson(text)
  if (isObject(value)) return value
  throw new InvalidArgumentError('It must be a JSON object, such as \'{"ok": true}\'.')
}
