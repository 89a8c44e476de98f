import type * as z from 'zod'
import { SECOND } from '../../platform/clock.ts'
import { describeMissingProgram, findProgram } from '../../platform/environment.ts'
import { PermanentFailure, RateLimited, retryAfter } from '../../platform/failures.ts'
import { parseJson } from '../../platform/json.ts'
import { type ProcessOptions, type ProcessResult, runProcess } from '../../platform/process.ts'
import { parseReply } from '../../platform/validation.ts'
import { firstLine } from '../../protocol/text.ts'

const GH_NEEDS_LOGIN = 4
export const GH_ENVIRONMENT = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  NO_COLOR: '1',
  CLICOLOR_FORCE: '0',
  GH_FORCE_TTY: '',
  GH_DEBUG: '',
  // gh lives for one request, and at Go's default it spends a fifth of that collecting garbage.
  GOGC: '400',
}

interface ApiRequest {
  method?: string
  /** With no leading slash. */
  path: string
  body?: object | undefined
  accept?: string | undefined
}

interface Reply {
  status: number
  /** By lower-case name. */
  headers: Record<string, string>
  body: unknown
}

interface Problem {
  type?: string
  message?: string
  field?: string
  code?: string
  path?: unknown[]
}

/** GitHub said no, with this HTTP status. */
export class GitHubRefusal extends PermanentFailure {
  readonly status: number

  constructor(message: string, status: number) {
    super(message)
    this.status = status
  }
}

/** One host's API through `gh api`, which brings the user's login and reads the same in every version. */
export class GitHubApi {
  readonly host: string
  readonly #timeoutMs: number
  /** A newer gh withholds text with colour codes unless it has this flag, which an older one doesn't know. */
  #logFlags = ['--allow-escape-sequences']

  constructor(host: string, timeoutMs = 30 * SECOND) {
    this.host = host
    this.#timeoutMs = timeoutMs
  }

  /** A 4xx is a `GitHubRefusal`. */
  async rest<Schema extends z.ZodType>(request: ApiRequest, reply: Schema): Promise<z.output<Schema>> {
    return parseReply(this.host, reply, (await this.#call(request)).body)
  }

  /** Gives `data`, in which whatever GitHub could not find, and a check that it hides, is null. Any other error throws. */
  async graphql(query: string, variables: object): Promise<unknown> {
    const reply = await this.#call({ method: 'POST', path: 'graphql', body: { query, variables } })
    const [problem] = problemsIn(reply.body).filter(
      (found) => found.type !== 'NOT_FOUND' && !isHiddenCheck(found),
    )
    if (!problem) return (reply.body as { data?: unknown }).data
    if (/^RATE_LIMIT/.test(problem.type ?? '')) throw this.#rateLimited(reply)
    if (['FORBIDDEN', 'INSUFFICIENT_SCOPES'].includes(problem.type ?? '')) {
      throw new GitHubRefusal(`${this.host} refused: ${problem.message}`, 403)
    }
    throw new Error(`${this.host} did not answer: ${problem.message}`)
  }

  /** Writes a reply that is not JSON, such as a log, to an open file. False when there is none to be had. */
  async saveTo(descriptor: number, path: string): Promise<boolean> {
    const { exitCode, stderr } = await this.#run([...this.#logFlags, path], { stdoutTo: descriptor })
    if (this.#logFlags.length === 0 || !/unknown flag/.test(stderr)) return exitCode === 0
    this.#logFlags = []
    return this.saveTo(descriptor, path)
  }

  async #call({ method = 'GET', path, body, accept }: ApiRequest): Promise<Reply> {
    const args = ['--include', '--method', method, path, ...(body ? ['--input', '-'] : [])]
    if (accept) args.push('--header', `Accept: ${accept}`)
    const result = await this.#run(args, body ? { input: JSON.stringify(body) } : {})
    const reply = result.exitCode === null ? null : parseHttp(result.stdout)
    if (result.exitCode === GH_NEEDS_LOGIN || reply?.status === 401) {
      throw new GitHubRefusal(`gh is not logged in to ${this.host}. Run \`gh auth login\`.`, 401)
    }
    if (!reply) {
      throw new Error(`${this.host} did not answer: ${firstLine(result.stderr).replace(/^gh: /, '')}`)
    }
    if (reply.status >= 300) throw this.#explain(reply)
    if (reply.body === undefined) throw new Error(`${this.host} sent a reply that is empty or not JSON.`)
    return reply
  }

  #run(args: string[], options: ProcessOptions): Promise<ProcessResult> {
    if (!findProgram('gh')) {
      throw new PermanentFailure(
        `${describeMissingProgram('gh')} Install the GitHub CLI (https://cli.github.com).`,
      )
    }
    const settings = { ...options, env: GH_ENVIRONMENT, timeoutMs: this.#timeoutMs }
    return runProcess('gh', ['api', '--hostname', this.host, ...args], settings)
  }

  #explain(reply: Reply): Error {
    const { status, headers, body } = reply
    // The reason for a 422 is only in its list of errors.
    const details = problemsIn(body).map(({ message, field, code }) => message ?? `${field} is ${code}`)
    const words = [(body as Problem | undefined)?.message, ...details].filter(Boolean).join(': ')
    const message = `${words} (HTTP ${status})`.trim()
    const isLimited = headers['x-ratelimit-remaining'] === '0' || /rate limit/i.test(words)
    if (status === 429 || (status === 403 && isLimited)) return this.#rateLimited(reply)
    if (status >= 500) return new Error(`${this.host} did not answer: ${message}`)
    return new GitHubRefusal(`${this.host} refused: ${message}`, status)
  }

  /** The reset header is on every reply, and tells of this limit only when nothing remains. */
  #rateLimited({ headers }: Reply): RateLimited {
    const reset =
      headers['x-ratelimit-remaining'] === '0' ? Number(headers['x-ratelimit-reset']) * SECOND : null
    return new RateLimited(this.host, retryAfter(headers['retry-after']) ?? reset)
  }
}

function parseHttp(output: string): Reply | null {
  const [, status, head = '', text = ''] = /^HTTP\/\S+ (\d{3})(.*?)\r?\n\r?\n(.*)$/s.exec(output) ?? []
  if (!status) return null
  const pairs = [...head.matchAll(/^([\w-]+): (.*?)\r?$/gm)].map(([, name = '', value]) => [
    name.toLowerCase(),
    value,
  ])
  return { status: Number(status), headers: Object.fromEntries(pairs), body: parseJson(text) }
}

/** A fine-grained token may read the verdict on a commit's checks, but not each check run. */
function isHiddenCheck({ type, path = [] }: Problem): boolean {
  return type === 'FORBIDDEN' && path.join('.').includes('statusCheckRollup.contexts.nodes.')
}

function problemsIn(body: unknown): Problem[] {
  const errors = (body as { errors?: unknown } | undefined)?.errors
  if (!Array.isArray(errors)) return []
  return errors.map((error) => (typeof error === 'string' ? { message: error } : error))
}
