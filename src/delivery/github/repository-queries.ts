import * as z from 'zod'
import { PermanentFailure } from '../../platform/failures.ts'
import { parseReply } from '../../platform/validation.ts'
import { isWebAddress } from '../../protocol/values.ts'
import type { GitHubApi } from './api.ts'

export interface Query {
  name: string
  /** Of the repository. */
  fields: string
  fragments?: string
  /** By name: the GraphQL type, and the value. */
  variables?: Record<string, [type: string, value: unknown]>
}

/** A connection's nodes, less those that the user may not see. */
export function nodesOf<Node extends z.ZodType>(node: Node): z.ZodType<z.output<Node>[]> {
  return z
    .object({ nodes: z.array(node.nullable()) })
    .transform(({ nodes }) => nodes.filter((entry) => entry !== null) as z.output<Node>[])
}

/** An address that is safe to put in a link, or null. */
export const linkOrNull = z
  .string()
  .nullish()
  .transform((url) => (url && isWebAddress(url) ? url : null))

/** GraphQL queries about one repository. */
export class RepositoryQueries {
  readonly api: GitHubApi
  /** `owner/name` */
  readonly repository: string

  constructor(api: GitHubApi, repository: string) {
    this.api = api
    this.repository = repository
  }

  async ask<Schema extends z.ZodType>(query: Query, schema: Schema): Promise<z.output<Schema>> {
    const [owner, name] = this.repository.split('/')
    const variables = Object.entries({
      owner: ['String!', owner],
      name: ['String!', name],
      ...query.variables,
    })
    const declarations = variables.map(([variable, [type]]) => `$${variable}: ${type}`).join(', ')
    const text = `query ${query.name}(${declarations}) { repository(owner: $owner, name: $name) { ${query.fields} } }`
    const values = Object.fromEntries(variables.map(([variable, [, value]]) => [variable, value]))

    const data = await this.api.graphql(`${text}\n${query.fragments ?? ''}`, values)
    const reply = parseReply(this.api.host, z.object({ repository: schema.nullable() }), data)
    const { repository } = reply as { repository: z.output<Schema> | null }
    if (repository !== null) return repository
    throw new PermanentFailure(
      `${this.api.host} has no repository ${this.repository} that gh's login may see.`,
    )
  }
}
