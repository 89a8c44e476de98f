// Imports a whole config folder. All is worked out in memory and in one transaction, and a failure undoes all of it.
import { findByPlanId } from '../planning/import/identity.ts'
import {
  type ImportDependencies,
  isToBeKept,
  placePlans,
  readPlans,
  unlessRefused,
} from '../planning/import/importer.ts'
import type { Contents } from '../planning/import/plan-files.ts'
import { keepIf } from '../planning/import/trial.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { realPath } from '../platform/files.ts'
import { expandPath } from '../platform/paths.ts'
import { Setting } from '../platform/setting.ts'
import type { Timers } from '../platform/timers.ts'
import { type Config, findProject } from '../protocol/config.ts'
import type { ConfigImportReport, ConfigImportRequest } from '../protocol/config-import.ts'
import { HelmError } from '../protocol/errors.ts'
import type { ImportReport } from '../protocol/plan-import.ts'
import { SCHEDULES_OFF } from '../protocol/schedules.ts'
import { isUuid } from '../protocol/values.ts'
import { swapIn } from '../terminals/cli-types/file-swap.ts'
import type { PromptStorage } from '../terminals/prompts/storage.ts'
import { ConfigFolder } from './config-folder.ts'
import { Findings } from './findings.ts'
import { FolderMap } from './folder-map.ts'
import { type ImportContext, storeOverview, TerminalRecords } from './records.ts'
import { remapFolders } from './remap.ts'
import { ScheduledTasks } from './scheduled-tasks.ts'
import { type ConfigChange, configChanges, readSettings, type Settings } from './settings.ts'
import { SetupStager, type StagedProfiles } from './setups.ts'
import { readSourceProfiles, type SourceProfile } from './source-profiles.ts'

export interface ConfigImportDependencies extends ImportDependencies, PromptStorage {
  dataFolder: string
  config: ConfigFile
  timers: Timers
}

/** All that the folder holds. */
interface Source {
  settings: Settings
  profiles: [SourceProfile, ...SourceProfile[]]
  records: TerminalRecords
  tasks: ScheduledTasks
  storePlans(): ImportReport
}

export class ConfigImport {
  readonly #request: ConfigImportRequest
  readonly #callerId: string
  readonly #dependencies: ConfigImportDependencies
  readonly #context: ImportContext
  /** The keys of this folder's settings.yaml that have come in. What the user makes of them afterwards stays. */
  readonly #applied: Setting<string[]>

  /** `callerId` is the active Profile, whose projects the new ones get. */
  constructor(request: ConfigImportRequest, callerId: string, dependencies: ConfigImportDependencies) {
    const { database, profiles } = dependencies
    const folder = new ConfigFolder(expandPath(request.folder))
    const folderMap = new FolderMap(
      request.folders ?? {},
      (slug) => profiles.requireProject(callerId, slug).repoPath,
    )
    this.#request = request
    this.#callerId = callerId
    this.#dependencies = dependencies
    this.#context = { folder, folderMap, findings: new Findings() }
    this.#applied = new Setting(database, `imported-settings:${realPath(folder.path)}`, [])
  }

  async run(): Promise<ConfigImportReport> {
    const source = await this.#read()
    // Nothing is awaited from here on, so no edit can come between reading a Profile's files and replacing them.
    const profiles = this.#stage(source)
    const changes = configChanges(
      source.settings,
      this.#applied.get(),
      this.#dependencies.config,
      this.#context.findings,
    )
    const undoings: (() => void)[] = []
    const work = (): ConfigImportReport => {
      const report = this.#store(source, profiles, changes)
      if (!isToBeKept(report, this.#request)) return report
      undoings.push(swapIn(profiles.flatMap(({ files }) => files)))
      if (changes.length > 0) undoings.push(this.#changeConfig(changes))
      return report
    }
    try {
      const report = keepIf(this.#dependencies.database, work, (result) => isToBeKept(result, this.#request))
      return unlessRefused(report, this.#request)
    } catch (error) {
      for (const undo of undoings) undo()
      throw error
    } finally {
      this.#dependencies.profiles.reload()
    }
  }

  async #read(): Promise<Source> {
    const { folder, findings } = this.#context
    const planFiles = folder.readPlanFiles()
    if (!folder.holdsSetup && planFiles.length === 0) {
      throw new HelmError(
        'not_found',
        `${folder.path} holds no profiles folder, settings.yaml, cli-types.yaml or plans. Name the config folder itself.`,
      )
    }
    const settings = readSettings(folder, findings)
    const context = { folder, findings, profiles: this.#dependencies.profiles }
    const profiles = readSourceProfiles(context, settings.activeProfile, this.#callerId)
    const tasks = new ScheduledTasks(this.#context)
    await tasks.checkCronLines()

    const plans = readPlans(planFiles)
    const [home] = profiles
    const holderId = this.#profileWith(plans, home.id)
    const projectsOf = holderId ?? (home.isNew ? this.#callerId : home.id)
    const store = await placePlans(plans, this.#request, projectsOf, this.#dependencies)
    const storePlans = (): ImportReport => store(holderId ?? home.id)
    return { settings, profiles, records: new TerminalRecords(this.#context), tasks, storePlans }
  }

  /** The plans may have been imported by themselves before, into another Profile. */
  #profileWith({ plans }: Contents, homeId: string): string | undefined {
    const { items, profiles } = this.#dependencies
    const ids = [homeId, ...profiles.state.profiles.flatMap(({ id, archivedAt }) => (archivedAt ? [] : id))]
    return ids.find((profileId) =>
      plans.some(({ id, title }) => {
        const item = findByPlanId(items.of(profileId), id)
        return item && (isUuid(id) || item.title === title)
      }),
    )
  }

  #stage({ profiles: [home, ...others] }: Source): StagedProfiles {
    const stager = new SetupStager({ ...this.#context, dataFolder: this.#dependencies.dataFolder })
    const { findings } = this.#context
    return [
      stager.stage(home),
      ...others.flatMap((other) => findings.attempt(() => stager.stage(other)) ?? []),
    ]
  }

  /** All that goes into the database. */
  #store(source: Source, staged: StagedProfiles, changes: ConfigChange[]): ConfigImportReport {
    const { profiles, config } = this.#dependencies
    const { folderMap, findings } = this.#context
    const { enabledProjects } = profiles.require(this.#callerId)
    const configured = enabledProjects.filter((slug) => findProject(config.current, slug))
    const summaries = staged.map(({ summary }) => summary)
    for (const { id, name, isNew } of summaries) {
      if (isNew) profiles.create({ name, enabledProjects: configured }, { id })
    }

    const profileIds = summaries.map(({ id }) => id)
    findings.note(...remapFolders(this.#dependencies, profileIds, folderMap))
    const plans = source.storePlans()
    const added = {
      ...source.records.store(this.#dependencies, staged),
      ...source.tasks.store(this.#dependencies, staged),
    }
    if (added.schedules > 0 && !config.current.scheduledRuns.enabled) findings.note(SCHEDULES_OFF)
    const { settings, activated } = this.#storeSettings(source.settings, staged, changes)
    return {
      ...plans,
      problems: [...findings.problems, ...plans.problems],
      profiles: summaries,
      activated,
      settings,
      added,
      notes: [...folderMap.notes, ...findings.notes],
      unmappedFolders: [...folderMap.unmapped],
    }
  }

  #storeSettings(
    settings: Settings,
    staged: StagedProfiles,
    changes: ConfigChange[],
  ): Pick<ConfigImportReport, 'settings' | 'activated'> {
    const { profiles } = this.#dependencies
    const { folderMap, findings } = this.#context
    const applied = this.#applied.get()
    const [{ summary: home }] = staged
    const left = profiles.active
    const switches = left.id !== home.id && !applied.includes('activeProfile')
    if (switches) {
      profiles.activate(home.id)
      findings.note(
        `${left.name} keeps its Items and terminals, and its queued work waits until you switch back.`,
      )
    }

    const overview = applied.includes('sorting') ? { ...settings, sorting: undefined } : settings
    const keys = [
      ...changes.map(({ key }) => key),
      ...staged.flatMap(({ summary }) => storeOverview(this.#dependencies, summary.id, overview, folderMap)),
    ]
    for (const { note } of changes) if (note) findings.note(note)
    this.#applied.set([...new Set([...applied, ...keys, 'activeProfile'])])
    return { settings: [...new Set(keys)], activated: switches ? home.name : null }
  }

  /** Gives the function that changes it back. */
  #changeConfig(changes: ConfigChange[]): () => void {
    const { config } = this.#dependencies
    let before: Config
    config.update((current) => {
      before = structuredClone(current)
      for (const { apply } of changes) apply(current)
      return current
    })
    return () => config.update(() => before)
  }
}
