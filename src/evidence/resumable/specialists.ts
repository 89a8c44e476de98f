import type { Database } from '../../platform/database.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { Specialist } from '../../protocol/ledger/resumable.ts'

const MAX_SPECIALISTS = 200
const OWNED = 'FROM specialists WHERE profile_id = ? AND workspace = ?'

/** The agents that one workspace's runs may hand work to. Helm keeps the register; the run applies it. */
export class Specialists {
  readonly #database: Database
  readonly #owner: [profileId: string, workspace: string]

  constructor(database: Database, profileId: string, workspace: string) {
    this.#database = database
    this.#owner = [profileId, workspace]
  }

  list(): Specialist[] {
    return this.#database.documents(`SELECT data ${OWNED} ORDER BY id`, ...this.#owner)
  }

  require(id: string): Specialist {
    const [specialist] = this.#database.documents<Specialist>(
      `SELECT data ${OWNED} AND id = ?`,
      ...this.#owner,
      id,
    )
    if (specialist) return specialist
    throw new HelmError(
      'not_found',
      `There is no specialist "${id}" here. \`helm harness specialists\` lists them.`,
    )
  }

  /** Replaces any with the same id. */
  register(specialist: Specialist): Specialist {
    if (
      this.#database.count(`${OWNED} AND id != ?`, ...this.#owner, specialist.agent_id) >= MAX_SPECIALISTS
    ) {
      throw new HelmError('too_large', `A workspace has at most ${MAX_SPECIALISTS} specialists. Remove one.`)
    }
    const replace = 'REPLACE INTO specialists (profile_id, workspace, id, data) VALUES (?, ?, ?, ?)'
    this.#database.run(replace, ...this.#owner, specialist.agent_id, JSON.stringify(specialist))
    return specialist
  }

  remove(id: string): Specialist {
    const specialist = this.require(id)
    this.#database.run(`DELETE ${OWNED} AND id = ?`, ...this.#owner, id)
    return specialist
  }
}
