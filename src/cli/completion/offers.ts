import type { Argument, Command, Option } from 'commander'
import { SECOND } from '../../platform/clock.ts'
import type { HelmClient } from '../../protocol/client.ts'
import { AGENT_NAMES, EFFORTS, STATUS_NAMES } from '../../protocol/values.ts'
import { connect } from '../connection.ts'
import { oneLine, print } from '../output.ts'

type Offer = [word: string, description?: string]
type Source = (client: HelmClient) => Offer[] | Promise<Offer[]>

/** A person is waiting at the prompt. */
const PATIENCE = 2 * SECOND
const MAX_ITEMS = 200

const plain = (words: readonly string[]): Offer[] => words.map((word) => [word])

const items: Source = async (client) =>
  (await client.items({ limit: MAX_ITEMS })).map((item) => [item.number, item.displayName ?? item.title])

const projects: Source = async (client) => plain((await client.status()).projects)

/** By how the help writes the argument or the option. */
const SOURCES: Record<string, Source> = {
  ref: items,
  item: items,
  slug: projects,
  '--project <slug>': projects,
  '--agent <name>': () => plain(AGENT_NAMES),
  '--effort <level>': () => plain(EFFORTS),
  '--profile <name>': async (client) => (await client.profiles()).profiles.map(({ id, name }) => [id, name]),
}

const ITEM_STATUSES = plain(Object.values(STATUS_NAMES).map((name) => name.toLowerCase()))

/** Prints what may follow `before` and begins with `typed`. It never starts the daemon, and does without one. */
export async function printOffers(program: Command, before: string[], typed: string): Promise<void> {
  setTimeout(() => process.exit(0), PATIENCE).unref()
  const offers = await findOffers(program, before, typed).catch(() => [])
  for (const [word, description = ''] of offers) {
    if (word.startsWith(typed)) print(`${oneLine(word)}\t${oneLine(description, 80)}`)
  }
}

async function findOffers(program: Command, before: string[], typed: string): Promise<Offer[]> {
  if (before.includes('--')) return []
  const { command, argumentCount, openOption } = follow(program, before)
  const help = command.createHelp()
  if (openOption) return valuesOf(openOption, openOption.flags, command)
  if (typed.startsWith('-')) {
    return help.visibleOptions(command).map(({ long, flags, description }) => [long ?? flags, description])
  }
  const subcommands = argumentCount === 0 ? help.visibleCommands(command) : []
  if (subcommands.length > 0) return subcommands.map((one) => [one.name(), one.description()])

  const last = command.registeredArguments.at(-1)
  const argument = command.registeredArguments[argumentCount] ?? (last?.variadic ? last : undefined)
  return argument ? valuesOf(argument, argument.name(), command) : []
}

interface Place {
  command: Command
  argumentCount: number
  /** The option whose value comes next. */
  openOption: Option | undefined
}

function follow(program: Command, words: string[]): Place {
  const place: Place = { command: program, argumentCount: 0, openOption: undefined }
  for (const word of words) {
    const subcommand = place.command.commands.find((one) => [one.name(), ...one.aliases()].includes(word))
    if (place.openOption) {
      place.openOption = undefined
    } else if (word.startsWith('-')) {
      place.openOption = place.command.options.find(
        (one) => one.required && [one.long, one.short].includes(word),
      )
    } else if (subcommand && place.argumentCount === 0) {
      place.command = subcommand
    } else {
      place.argumentCount++
    }
  }
  return place
}

async function valuesOf({ argChoices }: Argument | Option, key: string, command: Command): Promise<Offer[]> {
  if (argChoices) return plain(argChoices)
  if (key === '--status <status>' && command.parent?.parent === null) return ITEM_STATUSES
  return (await SOURCES[key]?.(connect({}))) ?? []
}
