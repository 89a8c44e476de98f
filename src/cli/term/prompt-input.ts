import type { Command } from 'commander'
import { withoutEscapes } from '../../platform/escapes.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { ClientOptions } from '../connection.ts'
import { readTextFile } from '../input.ts'

export interface TextOptions extends ClientOptions {
  file?: string
}

export function withFileOption(command: Command): Command {
  return command.option('--file <path>', 'read the text from a file')
}

export function withForceOption(command: Command): Command {
  return command.option('--force', 'send it even while the agent waits for an answer, or is not running')
}

/** From the words, from stdin for "-", or from the file, where a log loses its colours. Undefined when none is given. */
export async function readText(words: string[], { file }: TextOptions): Promise<string | undefined> {
  if (file !== undefined && words.length > 0)
    throw new HelmError('invalid_input', 'Give the text or --file, not both.')
  const given = words.join(' ')
  const path = given === '-' ? given : file
  if (path !== undefined) return withoutEscapes(await readTextFile(path)).replace(/(?<!\n)\n+$/, '')
  return words.length > 0 ? given : undefined
}

export async function requireText(words: string[], options: TextOptions): Promise<string> {
  const text = await readText(words, options)
  if (text !== undefined) return text
  throw new HelmError('invalid_input', 'Give the text, "-" to read it from stdin, or --file.')
}
