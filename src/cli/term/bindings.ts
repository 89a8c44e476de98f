import { type Command, Option } from 'commander'
import { didYouMean } from '../../platform/suggest.ts'
import {
  ACTION_NAMES,
  BINDING_ORDERS,
  type BindingOrder,
  caveatOf,
  SCROLL_LINES,
  SHORT_NAMES,
} from '../../protocol/bindings.ts'
import { HelmError } from '../../protocol/errors.ts'
import { isSameName } from '../../protocol/names.ts'
import {
  type Binding,
  type Bindings,
  BUTTON_NAMES,
  type PadButton,
} from '../../protocol/terminal-automation.ts'
import type { CliType } from '../../protocol/terminal-types.ts'
import { listChoices } from '../../protocol/text.ts'
import { VoiceClient } from '../../protocol/voice-client.ts'
import { type ClientOptions, clientCommand, connect, readCommand } from '../connection.ts'
import { present, printWarning } from '../output.ts'
import { describeBindings } from '../views/bindings.ts'
import { cliTypeClient } from './clients.ts'

interface SetOptions extends ClientOptions {
  hold?: boolean
  terminal?: boolean
  lines?: string
}

const ACTIONS_HELP = `
Actions:
  keyboard <sequence>   type it, such as '/clear{Enter}'
  voice <key>           press a key on the desktop, such as F9 or Ctrl+Alt
  scroll <up|down>
  context-menu, prompt-tree, new-draft

Buttons: ${BUTTON_NAMES.join(', ')}`

export function defineBindings(bindings: Command): void {
  readCommand(bindings, 'list [type]', 'List the bindings of a CLI type, or of all', { isDefault: true })
    .addOption(new Option('--sort <by>', 'the order').choices(BINDING_ORDERS).default('button'))
    .action(list)

  clientCommand(bindings, 'set <type> <button> <action> [value]', 'Bind a button, in place of what it did')
    .option('--hold', 'voice: keep the key down as long as the button')
    .option('--terminal', 'voice: send the key to the terminal, not the desktop')
    .option('--lines <count>', `scroll: by how many (default: ${SCROLL_LINES})`)
    .addHelpText('after', ACTIONS_HELP)
    .action(set)

  clientCommand(bindings, 'remove <type> <buttons...>', 'Take the bindings of these buttons away').action(
    remove,
  )

  clientCommand(
    bindings,
    'copy <from> <to>',
    "Give a type another's bindings; its other buttons keep theirs",
  ).action(async (from: string, to: string, options: ClientOptions) => {
    const source = await cliTypeClient(options).get(from)
    await change(to, options, (type) => ({ ...type.bindings, ...source.bindings }))
  })
}

async function list(
  type: string | undefined,
  options: ClientOptions & { sort: BindingOrder },
): Promise<void> {
  const client = cliTypeClient(options)
  const { types, problem } = await client.list()
  const shown = type === undefined ? types : [await client.get(type)]
  const data = shown.map(({ id, displayName, bindings }) => ({ id, displayName, bindings }))
  present(options, data, () =>
    shown.length > 0
      ? shown.flatMap((each) => ['', ...describeBindings(each, options.sort)]).slice(1)
      : ['No CLI types. `helm term types add` makes one.'],
  )
  if (problem) printWarning(problem)
}

async function set(
  type: string,
  name: string,
  action: string,
  value: string | undefined,
  options: SetOptions,
): Promise<void> {
  const button = buttonNamed(name)
  const binding = bindingOf(action.toLowerCase(), value, options)
  await change(type, options, ({ bindings }) => ({ ...bindings, [button]: binding }))

  const caveat = caveatOf(button)
  if (caveat) printWarning(`${button}: ${caveat}`)
  if (binding.action !== 'voice' || binding.target) return
  const { problem, warning } = await new VoiceClient(connect(options).call).status()
  const notice = problem ?? warning
  if (notice) printWarning(notice)
}

function remove(type: string, names: string[], options: ClientOptions): Promise<void> {
  const buttons = names.map(buttonNamed)
  return change(type, options, ({ bindings, displayName }) => {
    const unbound = buttons.find((button) => !bindings[button])
    if (unbound) throw new HelmError('not_found', `${displayName} has no binding for ${unbound}.`)
    return Object.fromEntries(
      Object.entries(bindings).filter(([button]) => !buttons.includes(button as PadButton)),
    )
  })
}

async function change(
  reference: string,
  options: ClientOptions,
  edit: (type: CliType) => Bindings,
): Promise<void> {
  const client = cliTypeClient(options)
  const type = await client.get(reference)
  const changed = await client.update(type.id, { bindings: edit(type) })
  present(options, changed.bindings, () => describeBindings(changed, 'button'))
}

function buttonNamed(written: string): PadButton {
  const button = BUTTON_NAMES.find((known) =>
    [known, SHORT_NAMES[known]].some((name) => isSameName(name, written)),
  )
  if (button) return button
  const advice = didYouMean(written, BUTTON_NAMES) || ` There is ${listChoices(BUTTON_NAMES)}.`
  throw new HelmError('invalid_input', `"${written}" is not a button.${advice}`)
}

/** The daemon checks the values. */
function bindingOf(
  action: string,
  value: string | undefined,
  { hold, terminal, lines }: SetOptions,
): Binding {
  const refusal = (message: string): HelmError => new HelmError('invalid_input', message)
  if ((hold || terminal) && action !== 'voice') throw refusal('--hold and --terminal go only with voice.')
  if (lines !== undefined && action !== 'scroll') throw refusal('--lines goes only with scroll.')
  switch (action) {
    case 'keyboard':
      if (!value) throw refusal("Say what to type, as in: keyboard '/clear{Enter}'")
      return { action, sequence: value }
    case 'voice':
      if (!value) throw refusal('Name the key, as in: voice Ctrl+Alt')
      return { action, key: value, mode: hold ? 'hold' : 'tap', target: terminal ? 'terminal' : undefined }
    case 'scroll':
      if (value !== 'up' && value !== 'down') throw refusal('Say which way: scroll up, or scroll down.')
      return { action, direction: value, lines: lines === undefined ? undefined : Number(lines) }
    case 'context-menu':
    case 'prompt-tree':
    case 'new-draft':
      if (value !== undefined) throw refusal(`${action} takes no value.`)
      return { action }
    default:
      throw refusal(`"${action}" is not an action. There is ${listChoices(Object.keys(ACTION_NAMES))}.`)
  }
}
