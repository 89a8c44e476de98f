import type { Command } from 'commander'
import { requireChip } from '../../protocol/chips.ts'
import { HelmError } from '../../protocol/errors.ts'
import { CHIP_VARIABLES, type ChipAction } from '../../protocol/terminal-automation.ts'
import { listChoices } from '../../protocol/text.ts'
import { type ClientOptions, clientCommand, readCommand } from '../connection.ts'
import { wholeNumber } from '../input.ts'
import { oneLine, present, printWarning } from '../output.ts'
import { describeChips } from '../views/prompts.ts'
import { cliTypeClient, promptClient } from './clients.ts'

const VARIABLES = `A sequence may name ${listChoices(CHIP_VARIABLES.map((name) => `{${name}}`))}, and is submitted only by {Enter}.`

export function defineChips(chips: Command): void {
  readCommand(chips, 'list', 'List the chips', { isDefault: true }).action(async (options: ClientOptions) => {
    const { chipActions, problem } = await cliTypeClient(options).list()
    if (problem) printWarning(problem)
    present(options, chipActions, describeChips)
  })

  clientCommand(chips, 'add <label> <sequence>', 'Add a chip')
    .addHelpText('after', `\n${VARIABLES}`)
    .action((label: string, sequence: string, options: ClientOptions) =>
      change(options, (all) => [...all, { label, sequence }]),
    )

  clientCommand(chips, 'set <chip>', 'Change a chip, named by its label or number')
    .option('--label <label>', 'what its button says')
    .option('--sequence <sequence>', 'what it types')
    .action((reference: string, options: ClientOptions & Partial<ChipAction>) => {
      if (options.label === undefined && options.sequence === undefined) {
        throw new HelmError('invalid_input', 'Say what to change: --label or --sequence.')
      }
      return change(options, (all) => {
        const chip = requireChip(all, reference)
        const { label = chip.label, sequence = chip.sequence } = options
        return all.with(all.indexOf(chip), { label, sequence })
      })
    })

  clientCommand(chips, 'move <chip>', 'Give a chip another place in the row')
    .argument('<number>', 'its new number, from 1', wholeNumber)
    .action((reference: string, number: number, options: ClientOptions) =>
      change(options, (all) => {
        const chip = requireChip(all, reference)
        if (!all[number - 1])
          throw new HelmError('invalid_input', `The number must be from 1 to ${all.length}.`)
        return all.toSpliced(all.indexOf(chip), 1).toSpliced(number - 1, 0, chip)
      }),
    )

  clientCommand(chips, 'remove <chip>', 'Remove a chip').action((reference: string, options: ClientOptions) =>
    change(options, (all) => all.toSpliced(all.indexOf(requireChip(all, reference)), 1)),
  )

  clientCommand(chips, 'press <terminal> <chip>', "Type a chip's sequence into a terminal").action(
    async (terminal: string, chip: string, options: ClientOptions) =>
      present(options, await promptClient(options).pressChip(terminal, chip), ({ sequence }) => [
        `Typed ${oneLine(sequence)}`,
      ]),
  )
}

/** Ends by showing the chips as they now are. */
async function change(options: ClientOptions, edit: (all: ChipAction[]) => ChipAction[]): Promise<void> {
  const client = cliTypeClient(options)
  const chipActions = edit((await client.list()).chipActions)
  present(options, (await client.updateSetup({ chipActions })).chipActions, describeChips)
}
