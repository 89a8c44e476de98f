// Importing a whole config folder: Profiles, settings, sessions, templates, schedules and plans.
import type { Call } from './call.ts'
import { type ImportReport, type ImportRequest, summarizeImport } from './plan-import.ts'
import { listSome, plural } from './text.ts'

export interface ConfigImportRequest extends Omit<ImportRequest, 'files'> {
  /** The config folder, or the one that has it as `config/`. */
  folder: string
}

export interface ImportedProfile {
  id: string
  name: string
  isNew: boolean
  /** The names of those that came in. */
  cliTypes: string[]
  directories: number
  /** Whether its YAML gained anything, such as bindings or chips. */
  isChanged: boolean
}

const RECORD_NOUNS = {
  closedTerminals: 'closed terminal',
  drafts: 'draft',
  templates: 'prompt template',
  schedules: 'schedule',
  scheduledRuns: 'past run',
}

export type RecordCounts = Record<keyof typeof RECORD_NOUNS, number>

export interface ConfigImportReport extends ImportReport {
  profiles: ImportedProfile[]
  /** The name of the Profile that became the active one. */
  activated: string | null
  /** The keys of settings.yaml that came in. Never their values, some of which are secrets. */
  settings: string[]
  added: RecordCounts
  /** What was left out or changed on the way, and why. Unlike a problem, it stops nothing. */
  notes: string[]
  /** The folders of another system that no mapping covers. */
  unmappedFolders: string[]
}

export function importConfig(call: Call, request: ConfigImportRequest): Promise<ConfigImportReport> {
  return call('POST', '/import', request)
}

const SETUP_NAMES =
  /^(profiles|(profile|settings|cli-types|bindings|tools|directories|sessions|drafts|prompt-templates|recycle-bin|scheduled-tasks|scheduled-task-history)\.ya?ml)$/i

/** Whether a folder with these entries holds more than plans. */
export function holdsSetup(names: string[]): boolean {
  return names.some((name) => SETUP_NAMES.test(name))
}

/** One line for each thing that came in, apart from plans. */
export function listArrivals({
  profiles,
  activated,
  settings,
  added,
}: ConfigImportReport): [string, string][] {
  const records = Object.entries(RECORD_NOUNS).flatMap(([key, noun]) => {
    const count = added[key as keyof RecordCounts]
    return count > 0 ? [plural(count, noun)] : []
  })
  const lines: [string, string][] = [
    ...profiles.filter(({ isChanged }) => isChanged).map(describeProfile),
    ['Active Profile', activated ?? ''],
    ['Settings', settings.join(', ')],
    ['Records', records.join(', ')],
  ]
  return lines.filter(([, text]) => text !== '')
}

function describeProfile({ name, isNew, cliTypes, directories }: ImportedProfile): [string, string] {
  const names = cliTypes.length > 0 ? ` (${listSome(cliTypes, 6)})` : ''
  const folders = `${directories} ${directories === 1 ? 'directory' : 'directories'}`
  return [
    `${isNew ? 'New' : 'Into'} Profile ${name}`,
    `${plural(cliTypes.length, 'CLI type')}${names}, ${folders}`,
  ]
}

export function summarizeConfigImport(report: ConfigImportReport): string {
  const hasPlans = report.plans.length > 0
  if (listArrivals(report).length === 0) {
    return hasPlans ? summarizeImport(report) : 'There is nothing new to import.'
  }
  const setup = report.dryRun ? 'Would import the set-up.' : 'Imported the set-up.'
  return hasPlans ? `${setup} ${summarizeImport(report)}` : setup
}
