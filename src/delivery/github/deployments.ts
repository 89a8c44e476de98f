import * as z from 'zod'
import { timestamp } from '../../protocol/fields.ts'
import type { ForgeDeployment } from '../forge.ts'
import { linkOrNull, type Query, type RepositoryQueries } from './repository-queries.ts'

const MAX_PAGES = 5

const FIELDS = `deployments(first: 100, after: $after, orderBy: { field: CREATED_AT, direction: DESC }) {
  pageInfo { hasNextPage endCursor }
  nodes { environment commitOid createdAt latestStatus { state environmentUrl logUrl updatedAt } }
}`

const deployment = z.object({
  environment: z.string().nullable(),
  commitOid: z.string().regex(/^[0-9a-f]+$/),
  createdAt: timestamp,
  latestStatus: z
    .object({ state: z.string(), environmentUrl: linkOrNull, logUrl: linkOrNull, updatedAt: timestamp })
    .nullable(),
})

const schema = z.object({
  deployments: z.object({
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
    nodes: z.array(deployment.nullable()),
  }),
})

export async function readDeployments(queries: RepositoryQueries, since: string): Promise<ForgeDeployment[]> {
  const found: ForgeDeployment[] = []
  let after: string | null = null
  for (let page = 1; page <= MAX_PAGES; page++) {
    const query: Query = { name: 'Deployments', fields: FIELDS, variables: { after: ['String', after] } }
    const { nodes, pageInfo } = (await queries.ask(query, schema)).deployments
    found.push(...nodes.filter((node) => node !== null).map(toDeployment))
    if (!pageInfo.hasNextPage || (found.at(-1)?.createdAt ?? '') < since) break
    after = pageInfo.endCursor
  }
  return found
}

function toDeployment({
  environment,
  commitOid,
  createdAt,
  latestStatus,
}: z.output<typeof deployment>): ForgeDeployment {
  return {
    environment: environment ?? 'unnamed',
    commit: commitOid,
    state: latestStatus?.state.toLowerCase() ?? 'pending',
    url: latestStatus?.environmentUrl ?? latestStatus?.logUrl ?? null,
    createdAt,
    updatedAt: latestStatus?.updatedAt ?? createdAt,
  }
}
