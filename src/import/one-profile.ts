import { HelmError } from '../protocol/errors.ts'
import { isSameName } from '../protocol/names.ts'
import type { CliTypeImport } from '../protocol/terminal-types.ts'
import { listSome } from '../protocol/text.ts'
import { swapIn } from '../terminals/cli-types/file-swap.ts'
import { ConfigFolder } from './config-folder.ts'
import { Findings } from './findings.ts'
import { FolderMap } from './folder-map.ts'
import { readSettings } from './settings.ts'
import { SetupStager } from './setups.ts'
import { activeFileOf } from './source-profiles.ts'

/** Brings the YAML of one of a folder's profiles into a Profile that exists, and nothing else of the folder. */
export function importOneProfile(
  dataFolder: string,
  { id, name }: { id: string; name: string },
  path: string,
  from: string | undefined,
): CliTypeImport {
  const folder = new ConfigFolder(path)
  if (!folder.holdsSetup) {
    throw new HelmError(
      'invalid_input',
      `${path} has no profiles/*.yaml, cli-types.yaml or tools.yaml. Name the config folder itself.`,
    )
  }
  const files = folder.profileFiles()
  const keys = files.map(({ key }) => key)
  if (from !== undefined && !keys.some((key) => isSameName(key, from))) {
    const known = keys.length > 0 ? `Choose ${listSome(keys, 10)} with --from.` : 'Leave out --from.'
    throw new HelmError('invalid_input', `${path} has no profile "${from}". ${known}`)
  }
  const chosen = activeFileOf(files, from ?? readSettings(folder, new Findings()).activeProfile)
  const others = keys.filter((key) => key !== chosen?.key)

  const findings = new Findings()
  if (others.length > 0) {
    findings.note(`This was the profile ${chosen?.key}. --from brings in another: ${listSome(others, 10)}.`)
  }
  const folderMap = new FolderMap({}, String)
  const source = { id, name, isNew: false, setup: folder.readSetup(chosen ?? null) }
  const { summary, files: changes } = new SetupStager({ dataFolder, folderMap, findings }).stage(source)
  const [problem] = findings.problems
  if (problem) throw new HelmError('invalid_config', problem.message)
  swapIn(changes)
  const rest = '`helm import` brings in the rest of a folder, such as its sessions, templates and schedules.'
  return {
    added: summary.cliTypes,
    directories: summary.directories,
    notes: [...findings.notes, ...folderMap.notes, rest],
  }
}
