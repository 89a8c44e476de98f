import { setTimeout as delay } from 'node:timers/promises'
import type { Item } from '../../items/item.ts'
import { Okena } from '../../okena/client.ts'
import { unavailable } from '../../okena/discovery.ts'
import type { Project } from '../../okena/wire.ts'
import { type Config, findProject } from '../../protocol/config.ts'
import { findPlacement, type Placement } from './placement.ts'

/** The longest that reading an Item waits for Okena. */
const PATIENCE = 200

/** What Okena has open, for a reader that can't wait: an answer that comes late serves the next one. */
class Glance {
  readonly #repoPath: string
  #latest: Promise<Project[]> | null = null
  #wait: Promise<unknown> | null = null
  #wasLate = false

  constructor(repoPath: string) {
    this.#repoPath = repoPath
  }

  async projects(): Promise<Project[]> {
    this.#wait ??= this.#ask()
    await this.#wait
    if (!this.#latest) throw unavailable('Okena has not answered yet.')
    return this.#latest
  }

  #ask(): Promise<unknown> {
    const began = performance.now()
    const answer = new Okena(this.#repoPath).projects()
    const answered = Promise.allSettled([answer]).then(() => {
      this.#latest = answer
      this.#wasLate = performance.now() - began > PATIENCE
      this.#wait = null
    })
    return this.#wasLate ? Promise.resolve() : Promise.race([answered, delay(PATIENCE)])
  }
}

/** One for each repository. */
const glances = new Map<string, Glance>()

/** Throws the reason why the Item can't be opened in Okena. */
export async function previewPlacement(item: Item, config: Config): Promise<Placement> {
  const repoPath = findProject(config, item.projectSlug)?.repoPath
  if (!repoPath) throw unavailable('It has no project.')
  const glance = glances.get(repoPath) ?? new Glance(repoPath)
  glances.set(repoPath, glance)
  return findPlacement(item, { repoPath, config, projects: await glance.projects() })
}
