import type { Call } from './call.ts'
import { HelmError } from './errors.ts'
import { sum } from './numbers.ts'
import { plural } from './text.ts'
import type { Status } from './values.ts'

/** For one import, and for one look at the inbox folder. */
export const IMPORT_LIMITS = { files: 2_500, bytes: 20 * 1024 * 1024, plans: 2_000, links: 10_000 } as const

export interface ImportRequest {
  files: { name: string; dataBase64: string }[]
  /** For each folder that has moved, its project's slug or its absolute path. */
  folders?: Record<string, string> | undefined
  /** For the plans whose folder is in no project. */
  projectSlug?: string | undefined
  dryRun?: boolean | undefined
  /** Imports the rest, where a problem would otherwise stop all of it. */
  skipInvalid?: boolean | undefined
}

export interface ImportedPlan {
  file: string
  planId: string
  /** The number that the plan had before. */
  humanId: string | null
  /** False when it already had an Item, which is left as it is. */
  isNew: boolean
  id: string
  /** Null for an Item that a dry run would add. */
  number: string | null
  title: string
  projectSlug: string | null
  status: Status
}

/** A file, or a part of one, that can't be imported. The message names the file. */
export interface FileProblem {
  file: string
  message: string
}

export interface DroppedLink {
  file: string
  fromId: string
  toId: string
  reason: string
}

export interface ImportReport {
  dryRun: boolean
  plans: ImportedPlan[]
  linksAdded: number
  droppedLinks: DroppedLink[]
  problems: FileProblem[]
  /** Each `dirPath` that is in no project. Its plans are among the problems. */
  unknownFolders: string[]
}

export interface PlanInboxView {
  folder: string
  stuck: FileProblem[]
}

export function importPlans(call: Call, request: ImportRequest): Promise<ImportReport> {
  return call('POST', '/plans/import', request)
}

export function readPlanInbox(call: Call): Promise<PlanInboxView> {
  return call('GET', '/plans/inbox')
}

/** Of the paths within a folder, those that hold plans. A `plans.yaml.bak` is outdated by the files beside it. */
export function pickPlanFiles(paths: string[]): string[] {
  const ofConfig = /^(config\/)?(plans\.ya?ml|plan-dependencies\.json|plans\/(incoming\/)?[^./][^/]*\.json)$/i
  const ofPlansFolder = /^(incoming\/)?[^./][^/]*\.json$/i
  const pattern = paths.some((path) => ofConfig.test(path)) ? ofConfig : ofPlansFolder
  return paths.filter((path) => pattern.test(path)).sort()
}

export function assertImportFits(sizes: number[]): void {
  const bytes = sum(sizes)
  if (sizes.length <= IMPORT_LIMITS.files && bytes <= IMPORT_LIMITS.bytes) return
  throw tooMuchToImport(`${IMPORT_LIMITS.files} files and ${IMPORT_LIMITS.bytes / 1024 / 1024} MiB`)
}

export function tooMuchToImport(limit: string): HelmError {
  return new HelmError(
    'too_large',
    `An import takes up to ${limit}. Import the plans in parts, and plan-dependencies.json last.`,
  )
}

export function summarizeImport({ dryRun, plans, linksAdded }: ImportReport): string {
  const added = plans.filter(({ isNew }) => isNew).length
  const known = plans.length - added
  const summary = `${dryRun ? 'Would add' : 'Added'} ${plural(added, 'Item')} and ${plural(linksAdded, 'link')}.`
  if (known === 0) return summary
  return `${summary} ${plural(known, 'plan')} ${known === 1 ? 'is' : 'are'} already here.`
}
