import type { JsonObject, JsonReply } from '../http.ts'
import { ApiError } from './errors.ts'
import { createPull, getPull, listPulls, updatePull } from './pulls.ts'
import type { Store } from './store.ts'

export interface GitHubRequest {
  method: string
  /** With the query string. */
  path: string
  body: JsonObject | undefined
}

const USER = { login: 'octocat', id: 1, type: 'User' }
const PULLS_PATH = /^\/repos\/([^/]+\/[^/]+)\/pulls(?:\/(\d+))?$/

/** Applies an authenticated request, or throws the ApiError that GitHub would answer with. */
export function route(request: GitHubRequest, store: Store, allowDuplicates: boolean): JsonReply {
  const { method } = request
  const { pathname, searchParams } = new URL(request.path, 'http://localhost')
  if (method === 'GET' && pathname === '/user') return ok(USER)

  const [, fullName = '', number] = PULLS_PATH.exec(pathname) ?? []
  const repo = store.findRepo(fullName)
  if (!repo) throw new ApiError(404)
  const context = { store, repo, allowDuplicates }

  if (number === undefined) {
    if (method === 'GET') return ok(listPulls(context, searchParams))
    if (method === 'POST') return { status: 201, body: createPull(context, inputOf(request)) }
  } else {
    if (method === 'GET') return ok(getPull(context, Number(number)))
    if (method === 'PATCH') return ok(updatePull(context, Number(number), inputOf(request)))
  }
  throw new ApiError(404)
}

function ok(body: unknown): JsonReply {
  return { status: 200, body }
}

function inputOf(request: GitHubRequest): JsonObject {
  if (!request.body) throw new ApiError(400, 'Problems parsing JSON')
  return request.body
}
