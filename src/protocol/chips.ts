import { HelmError } from './errors.ts'
import { isSameName } from './names.ts'
import type { ChipAction } from './terminal-automation.ts'
import { listSome } from './text.ts'

/** The first with this label, else with it in any letter case, else the one with this number, counted from 1. */
export function requireChip(chips: ChipAction[], reference: string): ChipAction {
  const chip =
    chips.find(({ label }) => label === reference) ??
    chips.find(({ label }) => isSameName(label, reference)) ??
    chips[Number(reference) - 1]
  if (chip) return chip
  const labels = chips.map(({ label }) => label)
  const known = labels.length > 0 ? `There is ${listSome(labels, 10)}.` : 'This Profile has none.'
  throw new HelmError('not_found', `There is no chip "${reference}". ${known}`)
}

/** Its label, which outlasts an edit of the file, unless an earlier chip has the same. */
export function chipReference(chips: ChipAction[], chip: ChipAction): string {
  const isFirst = chips.find(({ label }) => label === chip.label) === chip
  return isFirst ? chip.label : String(chips.indexOf(chip) + 1)
}

/** Where it stands in a later reading of the file, or -1 if it has been changed or removed since. */
export function indexOfChip(chips: ChipAction[], chip: ChipAction): number {
  return chips.findIndex(({ label, sequence }) => label === chip.label && sequence === chip.sequence)
}
