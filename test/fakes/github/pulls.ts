import type { JsonObject } from '../http.ts'
import { ApiError, invalidField, refused, validationFailed } from './errors.ts'
import { branchSha, mergeBase } from './git.ts'
import { ownerOf, type Pull, type Repo, type Store, sameName } from './store.ts'

export interface RepoContext {
  store: Store
  repo: Repo
  allowDuplicates: boolean
}

const MAX_LENGTH = { title: 256, body: 65_536 }
const DEFAULT_PAGE_SIZE = 30
const MAX_PAGE_SIZE = 100

export function listPulls({ store, repo }: RepoContext, query: URLSearchParams): Pull[] {
  const state = query.get('state') ?? 'open'
  const head = splitHead(query.get('head') ?? '')
  const base = query.get('base')
  const pageSize = Math.min(Number(query.get('per_page')) || DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE)
  const page = Number(query.get('page')) || 1

  // GitHub silently ignores a head filter that names no owner.
  const matchesHead = (pull: Pull) =>
    !head.owner || (sameName(ownerOf(pull.head.repo.full_name), head.owner) && pull.head.ref === head.branch)

  return store
    .pullsOf(repo.fullName)
    .filter((pull) => state === 'all' || pull.state === state)
    .filter((pull) => !base || pull.base.ref === base)
    .filter(matchesHead)
    .sort((a, b) => b.number - a.number)
    .slice((page - 1) * pageSize, page * pageSize)
}

export function getPull({ store, repo }: RepoContext, number: number): Pull {
  const pull = store.pullsOf(repo.fullName).find((candidate) => candidate.number === number)
  if (!pull) throw new ApiError(404)
  return pull
}

export function createPull(context: RepoContext, input: JsonObject): Pull {
  const { store, repo } = context
  const { owner, branch } = splitHead(requiredString(input, 'head'))
  const base = requiredString(input, 'base')
  const title = readTitle(input)
  const body = limitedText(input, 'body')

  // Pull requests from forks can only be seeded.
  if (owner && !sameName(owner, ownerOf(repo.fullName))) throw invalidField('head')
  checkBranches(repo, branch, base)
  checkNoneOpen(context, branch, base)

  return store.addPull({
    title,
    body: body || null,
    draft: input.draft === true,
    head: { ref: branch },
    base: { ref: base, repo: { full_name: repo.fullName } },
  })
}

export function updatePull(context: RepoContext, number: number, input: JsonObject): Pull {
  const pull = getPull(context, number)
  const title = 'title' in input ? readTitle(input) : pull.title
  const body = 'body' in input ? limitedText(input, 'body') || null : pull.body
  const base = optionalString(input, 'base') ?? pull.base.ref
  const state = optionalString(input, 'state') ?? pull.state

  if (state !== 'open' && state !== 'closed') throw invalidField('state')
  if (state === 'open' && pull.state === 'closed') checkCanReopen(context, pull)
  if (base !== pull.base.ref) {
    if (pull.state === 'closed') throw refused('Cannot change the base branch of a closed pull request.')
    if (!branchSha(context.repo.gitDir, base)) throw invalidField('base')
  }

  pull.base.ref = base
  return Object.assign(pull, { title, body, state })
}

function checkBranches(repo: Repo, head: string, base: string): void {
  const baseSha = branchSha(repo.gitDir, base)
  if (!baseSha) throw invalidField('base')
  const headSha = branchSha(repo.gitDir, head)
  if (!headSha) throw invalidField('head')

  const forkPoint = mergeBase(repo.gitDir, baseSha, headSha)
  if (!forkPoint) throw refused(`The ${head} branch has no history in common with ${base}`)
  if (forkPoint === headSha) throw refused(`No commits between ${base} and ${head}`)
}

function checkNoneOpen(context: RepoContext, branch: string, base: string): void {
  if (context.allowDuplicates) return
  const head = `${ownerOf(context.repo.fullName)}:${branch}`
  const open = listPulls(context, new URLSearchParams({ head, base }))
  if (open.some((pull) => sameName(pull.head.repo.full_name, context.repo.fullName))) {
    throw refused(`A pull request already exists for ${head}.`)
  }
}

function checkCanReopen(context: RepoContext, pull: Pull): void {
  if (pull.merged_at) throw refused('state cannot be changed. The pull request cannot be reopened.')
  if (!sameName(pull.head.repo.full_name, context.repo.fullName)) return
  if (!branchSha(context.repo.gitDir, pull.head.ref)) {
    throw refused(`state cannot be changed. The ${pull.head.ref} branch has been deleted.`)
  }
  checkNoneOpen(context, pull.head.ref, pull.base.ref)
}

function splitHead(head: string): { owner?: string; branch: string } {
  const colon = head.indexOf(':')
  return colon === -1 ? { branch: head } : { owner: head.slice(0, colon), branch: head.slice(colon + 1) }
}

function readTitle(input: JsonObject): string {
  const title = limitedText(input, 'title')
  if (!title?.trim()) throw validationFailed({ resource: 'Issue', code: 'missing_field', field: 'title' })
  return title
}

function limitedText(input: JsonObject, field: 'title' | 'body'): string | undefined {
  const text = optionalString(input, field)
  // Spreading counts characters, where `length` would count an emoji twice.
  if (text && [...text].length > MAX_LENGTH[field]) {
    const message = `${field} is too long (maximum is ${MAX_LENGTH[field]} characters)`
    throw validationFailed({ resource: 'Issue', code: 'custom', field, message })
  }
  return text
}

function requiredString(input: JsonObject, field: string): string {
  const value = optionalString(input, field)
  if (value === undefined) throw new ApiError(422, `Invalid request.\n\n"${field}" wasn't supplied.`)
  return value
}

function optionalString(input: JsonObject, field: string): string | undefined {
  const value = input[field] ?? undefined
  if (value === undefined || typeof value === 'string') return value
  const problem = `For 'properties/${field}', ${JSON.stringify(value)} is not a string.`
  throw new ApiError(422, `Invalid request.\n\n${problem}`)
}
