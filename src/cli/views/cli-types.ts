import type {
  CliType,
  CliTypeImport,
  CliTypeListing,
  WorkingDirectory,
} from '../../protocol/terminal-types.ts'
import { listSome, plural } from '../../protocol/text.ts'
import { color, facts, headedTable, oneLine, safe } from '../output.ts'

export function describeTypes({ types, path, problem, remarks }: CliTypeListing): string[] {
  const rows = types.map(({ displayName, legacyKey, spawnCommand }) => [
    oneLine(displayName, 40),
    oneLine(legacyKey ?? '', 30),
    spawnCommand ? oneLine(spawnCommand, 80) : color.dim('your shell'),
  ])
  const listing =
    rows.length > 0
      ? headedTable(['NAME', 'KEY', 'RUNS'], rows)
      : ['No CLI types. `helm term types add` makes one.']
  return [
    ...listing,
    '',
    ...remarks.map((remark) => color.yellow(safe(remark))),
    problem ? color.yellow(safe(problem)) : color.dim(`You can also edit ${oneLine(path)}`),
  ]
}

export function describeType(type: CliType): string[] {
  const command = (text: string | null): string | null => text && oneLine(text, 4_000)
  const variables = type.env.map(({ name, mode }) => (mode === 'replace' ? name : `${name} (${mode})`))
  return facts([
    ['Name', oneLine(type.displayName)],
    ['Key', type.legacyKey && oneLine(type.legacyKey)],
    ['Spawn', command(type.spawnCommand) ?? 'nothing; it is your shell'],
    ['Resume', command(type.resumeCommand)],
    ['Continue', command(type.continueCommand)],
    ['Initial prompts', type.initialPrompt.map(({ sequence }) => oneLine(sequence)).join('\n')],
    ['Prompt delay', type.initialPromptDelay !== null && `${type.initialPromptDelay} ms`],
    ['Rename', command(type.renameCommand)],
    ['Rules', type.patterns.length > 0 && `${type.patterns.length}; \`helm term rules\` lists them`],
    ['Variables', variables.join(', ')],
    ['Submits with', type.submitSuffix && JSON.stringify(type.submitSuffix).replaceAll('\\\\', '\\')],
    ['Messages', !type.helmPreambleForInterSession && 'come with no preamble'],
  ])
}

export function describeImport({ added, directories, notes }: CliTypeImport): string[] {
  const names = added.length > 0 ? ` (${listSome(added, 10)})` : ''
  const folders = `${directories} ${directories === 1 ? 'directory' : 'directories'}`
  return [`Brought in ${plural(added.length, 'CLI type')}${names} and ${folders}.`, ...notes].map(safe)
}

export function describeDirectories(directories: WorkingDirectory[]): string[] {
  if (directories.length === 0) return ['No directories. `helm term dirs add` names one.']
  const rows = directories.map(({ name, path, projectSlug }) => [
    oneLine(name, 40),
    oneLine(path),
    projectSlug ? color.dim('project') : '',
  ])
  return headedTable(['NAME', 'PATH', ''], rows)
}
