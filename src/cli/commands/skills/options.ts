import type { Command, CommandOptions } from 'commander'
import { isFolder } from '../../../platform/files.ts'
import { expandPath } from '../../../platform/paths.ts'
import { HelmError, messageOf } from '../../../protocol/errors.ts'
import { loadCatalog } from '../../../skills/contracts/load.ts'
import { settleSessions } from '../../../skills/sessions/upkeep.ts'
import { type Helix, requireHelix } from '../../../skills/store/helix.ts'
import { printError, printWarning } from '../../output.ts'

export interface SkillsOptions {
  path?: string
  json?: boolean
}

/** Adds a subcommand with the options that all of them take. */
export function skillsCommand(
  parent: Command,
  usage: string,
  summary: string,
  how?: CommandOptions,
): Command {
  return parent
    .command(usage, how)
    .description(summary)
    .option('--path <folder>', 'a folder of the project (default: the current one)')
    .option('--json', 'print JSON')
}

export function folderOf({ path = '.' }: SkillsOptions): string {
  const folder = expandPath(path)
  if (isFolder(folder)) return folder
  throw new HelmError('invalid_input', `${folder} is not a folder. --path names the project.`)
}

/** First scores the sessions whose end never came, so that every command counts them. */
export function openHelix(options: SkillsOptions): Helix {
  const helix = requireHelix(folderOf(options))
  try {
    settleSessions(helix, loadCatalog(helix).config)
  } catch (error) {
    printWarning(`Some sessions could not be scored: ${messageOf(error)}`)
  }
  return helix
}

/** `debugging/v1`, or the skill alone. */
export function splitReference(reference: string): [skill: string, variant?: string] {
  const slash = reference.indexOf('/')
  return slash < 0 ? [reference] : [reference.slice(0, slash), reference.slice(slash + 1)]
}

export function reportFailures(failures: string[]): void {
  for (const failure of failures) printError(failure)
  if (failures.length > 0) process.exitCode = 1
}
