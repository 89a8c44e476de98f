import { readFileSync, rmSync } from 'node:fs'
import { SECOND } from '../../platform/clock.ts'
import type { ConfigFile } from '../../platform/config/config-file.ts'
import type { Log } from '../../platform/log.ts'
import { KeyedMutex } from '../../platform/mutex.ts'
import { Setting } from '../../platform/setting.ts'
import { messageOf } from '../../protocol/errors.ts'
import { type FileProblem, IMPORT_LIMITS, type PlanInboxView } from '../../protocol/plan-import.ts'
import { plural } from '../../protocol/text.ts'
import { addDroppedPlans, type DroppedPlan } from './dropped-plans.ts'
import type { ImportDependencies } from './importer.ts'
import { type Placement, Placer } from './placement.ts'
import { readPlanFiles } from './plan-files.ts'
import { isUnchanged, type SettledFile, SettlingFolder } from './settling-folder.ts'

const MAX_FILE_BYTES = 1024 * 1024
const MAX_WARNINGS = 5
const RETRY_MS = 30 * SECOND
/** Hidden and temporary files are a writer's own. YAML is looked at only to say that it does not belong here. */
const PLAN_FILE = /^[^.].*\.(json|ya?ml)$/is

interface Dependencies extends ImportDependencies {
  config: ConfigFile
  log: Log
}

type ReadFile = Omit<DroppedPlan, 'placement'> & { file: SettledFile }

/** The folder where a file becomes an Item in Inbox. */
export class PlanInbox {
  readonly #path: string
  readonly #dependencies: Dependencies
  readonly #folder: SettlingFolder
  readonly #turns = new KeyedMutex()
  /** The files that have their Item and are still to be deleted. Written with the Item, to outlast a crash. */
  readonly #receipts: Setting<string[]>
  #stuck: FileProblem[] = []

  constructor(path: string, dependencies: Dependencies) {
    this.#path = path
    this.#dependencies = dependencies
    this.#receipts = new Setting<string[]>(dependencies.database, 'plan-inbox-receipts', [])
    this.#folder = new SettlingFolder(
      path,
      (name) => PLAN_FILE.test(name),
      () => this.#lookInTurn(),
    )
  }

  start(): void {
    const { config, profiles, items } = this.#dependencies
    const retry = (): void => {
      if (this.#stuck.length > 0 || this.#turns.isLocked(this.#path)) this.#folder.lookAgain()
    }
    config.changed.on(retry)
    profiles.changed.on(retry)
    items.added.on(retry)
    this.#lookInTurn()
  }

  view(): PlanInboxView {
    return { folder: this.#path, stuck: this.#stuck }
  }

  warnings(): string[] {
    const shown = this.#stuck.slice(0, MAX_WARNINGS).map(({ message }) => `Left in ${this.#path}: ${message}`)
    const others = this.#stuck.length - shown.length
    if (others === 0) return shown
    return [
      ...shown,
      `Left in ${this.#path}: ${plural(others, 'more file')}. \`helm import --inbox\` lists all.`,
    ]
  }

  #lookInTurn(): void {
    void this.#turns.run(this.#path, async () => {
      const stuck = await this.#look().catch((error): FileProblem[] => {
        this.#folder.lookAgain(RETRY_MS)
        return [{ file: '', message: `every file, since the import failed: ${messageOf(error)}` }]
      })
      const told = new Set(this.#stuck.map(({ message }) => message))
      for (const { message } of stuck) {
        if (!told.has(message)) this.#dependencies.log.warn(`Plan inbox: ${message}`)
      }
      this.#stuck = stuck
    })
  }

  async #look(): Promise<FileProblem[]> {
    const problems: FileProblem[] = []
    const receipts = new Set(this.#receipts.get())
    const files = this.#folder.look()
    const fresh = files.filter((file) => !receipts.has(receiptOf(file)))
    const placed = await this.#place(readAll(fresh, problems), problems)

    // From here on nothing waits, so that no write falls between the check of a file and its deletion.
    const current = placed.filter(({ file }) => isUnchanged(file))
    const imported = files.filter((file) => receipts.has(receiptOf(file)))
    this.#dependencies.database.transaction(() => {
      const refused = addDroppedPlans(current, this.#dependencies)
      const left = new Set(refused.map(({ file }) => file))
      const added = current.map(({ file }) => file).filter(({ name }) => !left.has(name))
      if (added.length > 0) this.#receipts.set([...receipts, ...added.map(receiptOf)])
      problems.push(...refused)
      imported.push(...added)
    })
    this.#delete(imported, problems)
    return problems
  }

  async #place(files: ReadFile[], problems: FileProblem[]): Promise<(ReadFile & DroppedPlan)[]> {
    const placer = new Placer(this.#dependencies)
    const byFolder = new Map<string, Placement | string>()
    const placed: (ReadFile & DroppedPlan)[] = []
    for (const entry of files) {
      const { dirPath } = entry.plan
      const placement = byFolder.get(dirPath) ?? (await placer.inAnyProfile(dirPath).catch(messageOf))
      byFolder.set(dirPath, placement)
      if (typeof placement === 'string') problems.push(problemOf(entry.file, placement))
      else placed.push({ ...entry, placement })
    }
    return placed
  }

  #delete(files: SettledFile[], problems: FileProblem[]): void {
    const spent = new Set<string>()
    for (const file of files) {
      try {
        if (isUnchanged(file)) rmSync(file.path, { force: true })
        spent.add(receiptOf(file))
      } catch (error) {
        problems.push(
          problemOf(file, `it is imported, but can't be deleted (${messageOf(error)}). Delete it.`),
        )
      }
    }
    if (spent.size > 0) this.#receipts.set(this.#receipts.get().filter((receipt) => !spent.has(receipt)))
  }
}

function readAll(files: SettledFile[], problems: FileProblem[]): ReadFile[] {
  const read: ReadFile[] = []
  let bytes = 0
  for (const file of files) {
    const isRoom = read.length < IMPORT_LIMITS.plans && bytes < IMPORT_LIMITS.bytes
    const result = isRoom ? readOne(file) : problemOf(file, 'it waits until fewer files are in the folder.')
    if ('plan' in result) read.push(result)
    else problems.push(result)
    if (file.stats.size <= MAX_FILE_BYTES) bytes += file.stats.size
  }
  return read
}

function readOne(file: SettledFile): ReadFile | FileProblem {
  const { name, path, stats } = file
  const notForHere = problemOf(
    file,
    'this folder takes one plan in each .json file. Use `helm import` for this.',
  )
  if (!stats.isFile()) return problemOf(file, 'it is a link or a folder. Put the file itself here.')
  if (!/\.json$/i.test(name)) return notForHere
  if (stats.size > MAX_FILE_BYTES) return problemOf(file, 'it is larger than 1 MiB. Shorten the plan.')
  try {
    const { plans, links, problems } = readPlanFiles([{ name, bytes: readFileSync(path) }])
    const [plan, another] = plans
    return problems[0] ?? (plan && !another ? { file, plan, links } : notForHere)
  } catch (error) {
    return problemOf(file, `it can't be read (${messageOf(error)}).`)
  }
}

function problemOf({ name }: SettledFile, reason: string): FileProblem {
  return { file: name, message: `${name}: ${reason}` }
}

function receiptOf({ name, stamp }: SettledFile): string {
  return `${stamp} ${name}`
}
