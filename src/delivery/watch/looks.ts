import { type Item, labelOf } from '../../items/item.ts'
import type { Items } from '../../items/store.ts'
import { SECOND } from '../../platform/clock.ts'
import type { ConfigFile } from '../../platform/config/config-file.ts'
import { RateLimited } from '../../platform/failures.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import type { Forge, Observation } from '../forge.ts'
import { parsePullUrl } from '../forges.ts'
import type { PullRequestLinks } from '../links.ts'
import { DeploymentWatch, isMerged } from './deployments.ts'
import { linkLatePulls, mayGetLatePull } from './late-pulls.ts'
import type { PullProgress } from './progress.ts'
import type { PullRepairs } from './repairs.ts'
import { dueForDeployments } from './watch-list.ts'

interface Dependencies {
  items: Items
  config: ConfigFile
  links: PullRequestLinks
  progress: PullProgress
  repairs: PullRepairs
}

/** A pull request as it is at this moment, with its Item brought up to date. */
export interface Sighting {
  item: Item
  observation: Observation
  forge: Forge
}

/** What one look at a repository does. When to look is the watcher's business. */
export class Looks {
  readonly #dependencies: Dependencies
  readonly #deployments: DeploymentWatch

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
    this.#deployments = new DeploymentWatch(dependencies.items)
  }

  async atPull(item: Item, forge: Forge): Promise<Sighting> {
    const observation = (await forge.observe([numberOf(item)])).get(numberOf(item))
    if (!observation) throw new HelmError('forge_failed', `${item.prUrl} no longer exists.`)
    return { item: await this.#dependencies.progress.record(item, observation), observation, forge }
  }

  /**
   * Throws when the forge can't be asked. Any other trouble keeps no Item from being seen to, and the first is
   * given back.
   */
  async atRepository(forge: Forge, asked: Item[], isForced: boolean): Promise<string | null> {
    const { items, config, progress, repairs } = this.#dependencies
    const current = (): Item[] => asked.map((item) => items.reload(item))
    const troubles: string[] = []
    const note = (error: unknown, item?: Item): void => {
      if (error instanceof RateLimited) throw error
      troubles.push(item ? `${labelOf(item)}: ${messageOf(error)}` : messageOf(error))
    }
    await linkLatePulls(current().filter(mayGetLatePull), forge, this.#dependencies).catch(note)

    const unmerged = current().filter((item) => item.prUrl && item.pullRequest?.state !== 'merged')
    const observations = await forge.observe(unmerged.map(numberOf))
    for (const before of unmerged) {
      const observation = observations.get(numberOf(before))
      if (observation) {
        const item = await progress.record(before, observation)
        await repairs.consider(item, observation, forge).catch((error) => note(error, item))
      } else if (before.watchedFrom) {
        items.update(before, { watchedFrom: null, pullRequest: null }, { type: 'pr_gone' })
      }
    }

    const { trackDeployments, deployPollSeconds } = config.current.github
    const merged = trackDeployments ? current().filter(isMerged) : []
    const due = isForced ? merged : dueForDeployments(merged, deployPollSeconds * SECOND)
    await this.#deployments.look(due, forge, note).catch(note)
    return troubles[0] ?? null
  }
}

function numberOf({ prUrl }: Item): number {
  return parsePullUrl(prUrl)?.number ?? 0
}
