import * as z from 'zod'
import { isSamePlace } from '../../platform/files.ts'
import { expandPath } from '../../platform/paths.ts'
import { findProject } from '../../protocol/config.ts'
import { HelmError } from '../../protocol/errors.ts'
import { listSome } from '../../protocol/text.ts'
import type { Services } from '../services.ts'
import { sessionsOf } from './find-session.ts'
import { defineTool, type Sender, type Tool } from './tool.ts'

interface Directory {
  dirPath: string
  name: string | null
  projectSlug: string | null
  /** Only there can a session be created. */
  isConfigured: boolean
  sessionCount: number
}

export function directoryTools(services: Services): Tool[] {
  return [
    defineTool({
      name: 'tools_list',
      aliases: ['tool_list'],
      description:
        'Lists the CLI types that session_create can start, and the directories they can start in.',
      input: z.object({}),
      call(_, { profileId }) {
        const { types, directories } = services.terminals.cliTypes.list(profileId)
        // Commands and variables are left out, since they may hold secrets.
        return types.map(({ id, displayName, legacyKey }) => ({
          cliType: id,
          name: displayName,
          legacyKey,
          supportedDirPaths: directories.map(({ path }) => path),
        }))
      },
    }),
    defineTool({
      name: 'directories_list',
      aliases: ['directory_list'],
      description: 'Lists the configured directories, and any other that has plans or sessions.',
      input: z.object({}),
      call: (_, sender) => directoriesOf(services, sender),
    }),
  ]
}

/** The configured directories, then those that only have open plans or sessions. */
export function directoriesOf(services: Services, sender: Sender): Directory[] {
  const { terminals, items, config } = services
  const found = new Map<string, Directory>()
  function note(dirPath: string, fields: Partial<Directory>): Directory {
    const blank = { dirPath, name: null, projectSlug: null, isConfigured: false, sessionCount: 0 }
    const directory = found.get(dirPath) ?? { ...blank, ...fields }
    found.set(dirPath, directory)
    return directory
  }

  for (const { path, name, projectSlug } of terminals.cliTypes.list(sender.profileId).directories) {
    note(path, { name, projectSlug, isConfigured: true })
  }
  const open = items.of(sender.profileId).open()
  for (const slug of new Set(open.map(({ projectSlug }) => projectSlug))) {
    const project = findProject(config.current, slug)
    if (project) note(project.repoPath, { name: slug }).projectSlug = slug
  }
  for (const { folder } of sessionsOf(services, sender)) note(folder, {}).sessionCount++
  return [...found.values()]
}

export function requireConfiguredFolder({ terminals }: Services, profileId: string, dirPath: string): string {
  const paths = terminals.cliTypes.list(profileId).directories.map(({ path }) => path)
  const folder = paths.find((path) => isSameFolder(path, dirPath))
  if (folder) return folder
  const known = paths.length > 0 ? `There is ${listSome(paths)}.` : 'There is none.'
  throw new HelmError(
    'invalid_input',
    `${dirPath} is not a configured directory. ${known} A person can add one with \`helm term dirs add\`.`,
  )
}

export function isSameFolder(folder: string, given: string): boolean {
  return isSamePlace(folder, expandPath(given, '/'))
}
