import { type Command, Option } from 'commander'
import { HelmError } from '../../protocol/errors.ts'
import { SEQUENCE_MODES, type SequenceMode, unknownTokensIn } from '../../protocol/sequence.ts'
import type { SendRequest } from '../../protocol/terminal-requests.ts'
import { listSome } from '../../protocol/text.ts'
import type { ClientOptions } from '../connection.ts'
import { readTextFile } from '../input.ts'
import { oneLine, printJson } from '../output.ts'
import { terminalClient } from './clients.ts'
import { collectKeys } from './keys.ts'

interface SendOptions extends ClientOptions {
  enter: boolean
  paste?: boolean
  key?: string[]
  sequence?: boolean
  mode?: SequenceMode
}

export function defineSend(command: Command): void {
  command
    .option('--no-enter', 'leave out the Enter')
    .option('--paste', 'paste it, as text of several lines always is')
    .option('--key <name>', 'press a key in place of Enter, such as ctrl+c or esc; repeatable', collectKeys)
    .addOption(
      new Option('--sequence', 'the text is a sequence, such as "{Esc}/clear{Enter}"').conflicts([
        'enter',
        'paste',
        'key',
      ]),
    )
    .addOption(
      new Option('--mode <mode>', 'how the sequence is read (default: keys, which adds no Enter)')
        .choices(SEQUENCE_MODES)
        .implies({ sequence: true }),
    )
    .action(send)
}

async function send(reference: string, words: string[], options: SendOptions): Promise<void> {
  const { key: keys = [] } = options
  if (words.length === 0 && keys.length === 0) {
    throw new HelmError('invalid_input', 'Give the text to type, "-" to read it from stdin, or --key.')
  }
  const given = words.join(' ')
  const data = given === '-' ? (await readTextFile('-')).replace(/(\r\n?|\n)$/, '') : given
  if (options.sequence) return sendSequence(reference, data.replace(/\r\n?/g, '\n'), options)
  const text = {
    data,
    paste: options.paste || /[\r\n]/.test(data),
    enter: options.enter && keys.length === 0,
  }
  const requests: SendRequest[] = [...(words.length > 0 ? [text] : []), ...keys.map((key) => ({ data: key }))]
  const client = terminalClient(options)
  for (const request of requests) await client.send(reference, request)
  if (options.json) printJson({ sent: true })
}

async function sendSequence(reference: string, sequence: string, options: SendOptions): Promise<void> {
  const { mode = 'keys' } = options
  const unknown = mode === 'relayed' ? [] : unknownTokensIn(sequence)
  if (unknown.length > 0) {
    throw new HelmError(
      'invalid_input',
      `Nothing was sent: there is no key ${oneLine(listSome(unknown))}. Write {{ and }} for braces, or give --mode relayed.`,
    )
  }
  await terminalClient(options).type(reference, { sequence, mode })
  if (options.json) printJson({ sent: true })
}
