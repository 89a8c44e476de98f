import { labelOf } from '../../items/item.ts'
import type { Items } from '../../items/store.ts'
import { now } from '../../platform/clock.ts'
import type { Database } from '../../platform/database.ts'
import { groupBy } from '../../platform/group-by.ts'
import type { Profiles } from '../../profiles/profiles.ts'
import type { Projects } from '../../projects/projects.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import {
  assertImportFits,
  type FileProblem,
  IMPORT_LIMITS,
  type ImportedPlan,
  type ImportReport,
  type ImportRequest,
  tooMuchToImport,
} from '../../protocol/plan-import.ts'
import { listSome, plural, truncate } from '../../protocol/text.ts'
import { isUuid } from '../../protocol/values.ts'
import { findByPlanId } from './identity.ts'
import { isPath, type Placement, Placer } from './placement.ts'
import type { Plan } from './plan.ts'
import { type Contents, type PlanFile, readPlanFiles } from './plan-files.ts'
import { type Arrival, addPlanItem } from './plan-items.ts'
import { PlanLinker, type PlanWithItem } from './plan-links.ts'
import { keepIf } from './trial.ts'

const PROBLEMS_IN_A_REFUSAL = 20

export interface ImportDependencies {
  database: Database
  items: Items
  profiles: Profiles
  projects: Projects
}

/** By `dirPath`. Null is a folder in no project, and text says why it could not be looked at. */
type Placements = Map<string, Placement | string | null>

type Options = Omit<ImportRequest, 'files'>

/** A person's import. It only reads the files, and changes no Item that is already here except to link it. */
export async function importFiles(
  request: ImportRequest,
  profileId: string,
  dependencies: ImportDependencies,
): Promise<ImportReport> {
  const files = request.files.map(({ name, dataBase64 }) => ({
    name,
    bytes: Buffer.from(dataBase64, 'base64'),
  }))
  const store = await placePlans(readPlans(files), request, profileId, dependencies)
  const report = keepIf(
    dependencies.database,
    () => store(profileId),
    (result) => isToBeKept(result, request),
  )
  return unlessRefused(report, request)
}

export function readPlans(files: PlanFile[]): Contents {
  assertImportFits(files.map(({ bytes }) => bytes.length))
  const contents = readPlanFiles(files)
  const { plans, links } = IMPORT_LIMITS
  if (contents.plans.length + contents.problems.length > plans || contents.links.length > links) {
    throw tooMuchToImport(`${plans} plans and ${links} links`)
  }
  return contents
}

/** Finds each plan's project among those of a Profile. Gives the function that stores them, within a transaction. */
export async function placePlans(
  contents: Contents,
  options: Options,
  projectsOf: string,
  dependencies: ImportDependencies,
): Promise<(profileId: string) => ImportReport> {
  const { database, items, profiles } = dependencies
  const slugs = Object.values(options.folders ?? {}).filter((target) => !isPath(target))
  for (const slug of [options.projectSlug ?? [], slugs].flat()) profiles.requireProject(projectsOf, slug)
  const placer = new Placer(dependencies)
  const placements: Placements = new Map()
  for (const dirPath of new Set(contents.plans.map((plan) => plan.dirPath))) {
    placements.set(dirPath, await placer.inProfile(projectsOf, dirPath, options).catch(messageOf))
  }
  return (profileId) => {
    const arrival: Arrival = { database, store: items.of(profileId), origin: 'person', time: now() }
    return storeAll(contents, placements, arrival, options.dryRun ?? false)
  }
}

export function isToBeKept({ problems }: ImportReport, { dryRun, skipInvalid }: Options): boolean {
  return !dryRun && (skipInvalid || problems.length === 0)
}

export function unlessRefused<Report extends ImportReport>(report: Report, options: Options): Report {
  if (options.dryRun || isToBeKept(report, options)) return report
  throw refusal(report)
}

function storeAll(
  contents: Contents,
  placements: Placements,
  arrival: Arrival,
  dryRun: boolean,
): ImportReport {
  const problems = [...contents.problems]
  const stored: PlanWithItem[] = []
  const homeless: Plan[] = []
  for (const plan of oldestFirst(latestVersions(contents.plans, problems))) {
    const known = findByPlanId(arrival.store, plan.id)
    const placement = placements.get(plan.dirPath)
    if (known && !isSamePlan(plan, arrival.store.texts(known).sourceTask ?? known)) {
      problems.push(idClash(plan, `${labelOf(known)} ("${truncate(known.title, 60)}")`))
    } else if (known) {
      stored.push({ plan, item: known, isNew: false })
    } else if (placement && typeof placement !== 'string') {
      stored.push({ plan, item: addPlanItem(plan, placement, arrival), isNew: true })
    } else {
      homeless.push(plan)
    }
  }

  const linker = new PlanLinker(stored, arrival)
  linker.linkAll(contents.links)
  const byFolder = [...groupBy(homeless, ({ dirPath }) => dirPath)]
  return {
    dryRun,
    plans: stored.map((entry) => present(entry, dryRun)),
    linksAdded: linker.added,
    droppedLinks: linker.dropped,
    problems: [...problems, ...byFolder.map(([dirPath, plans]) => noProject(dirPath, plans, placements))],
    unknownFolders: byFolder.map(([dirPath]) => dirPath),
  }
}

/** A plan may be in plans.yaml and in a file of its own. The one that was changed last counts. */
function latestVersions(plans: Plan[], problems: FileProblem[]): Plan[] {
  const latest = new Map<string, Plan>()
  for (const plan of plans) {
    const key = plan.id.toLowerCase()
    const other = latest.get(key)
    const isVersion =
      other && isSamePlan(plan, other) && (plan.file !== other.file || saysTheSame(plan, other))
    if (other && !isVersion) problems.push(idClash(plan, `"${truncate(other.title, 60)}" in ${other.file}`))
    else if (!other || changedAt(plan) > changedAt(other)) latest.set(key, plan)
    else if (changedAt(plan) === changedAt(other) && !saysTheSame(plan, other)) {
      problems.push(idClash(plan, `a plan in ${other.file}, and updatedAt doesn't tell which is newer`))
    }
  }
  return [...latest.values()]
}

/** An id such as `1` or `setup` may well have been given to two plans. */
function isSamePlan(plan: Plan, namesake: { title: string }): boolean {
  return isUuid(plan.id) || plan.title === namesake.title
}

function saysTheSame(first: Plan, second: Plan): boolean {
  return (['title', 'description', 'dirPath', 'status'] as const).every((key) => first[key] === second[key])
}

function changedAt({ updatedAt }: Plan): number {
  return updatedAt?.getTime() ?? 0
}

/** So that the new numbers are in the order of the old. */
function oldestFirst(plans: Plan[]): Plan[] {
  const age = ({ createdAt }: Plan): number => createdAt?.getTime() ?? Number.MAX_SAFE_INTEGER
  return plans.toSorted((first, second) => age(first) - age(second))
}

function idClash({ file, id, title }: Plan, holder: string): FileProblem {
  const message = `${file}: "${truncate(title, 60)}" has the id ${id}, as does ${holder}. Give it one of its own.`
  return { file, message }
}

function noProject(dirPath: string, plans: Plan[], placements: Placements): FileProblem {
  const files = [...new Set(plans.map(({ file }) => file))]
  const failure = placements.get(dirPath)
  const reason =
    typeof failure === 'string'
      ? `can't be used: ${failure}`
      : "is in none of this Profile's projects. Say which it belongs to, or add it with `helm project add <path>`."
  const message = `${listSome(files, 1)}: ${dirPath}, the folder of ${plural(plans.length, 'plan')}, ${reason}`
  return { file: files[0] ?? '', message }
}

function present({ plan, item, isNew }: PlanWithItem, dryRun: boolean): ImportedPlan {
  const { id, title, projectSlug, status } = item
  const number = dryRun && isNew ? null : labelOf(item)
  const names = { file: plan.file, planId: plan.id, humanId: plan.humanId ?? null }
  return { ...names, isNew, id, number, title, projectSlug, status }
}

function refusal({ problems, unknownFolders }: ImportReport): HelmError {
  const lines = problems.slice(0, PROBLEMS_IN_A_REFUSAL).map(({ message }) => `  ${message}`)
  if (problems.length > lines.length) {
    lines.push(`  And ${problems.length - lines.length} more; --dry-run lists all.`)
  }
  const mapping =
    unknownFolders.length > 0 ? 'Name a project with --project <slug> or --map <folder>=<slug>. ' : ''
  const message = [
    `Nothing was imported, because of ${plural(problems.length, 'problem')}:`,
    ...lines,
    `${mapping}Put that right and import again, or add --skip-invalid to import the rest.`,
  ]
  return new HelmError('invalid_input', message.join('\n'), { problems, unknownFolders })
}
