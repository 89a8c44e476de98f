import * as z from 'zod'
import { SECOND } from '../platform/clock.ts'
import { describeMissingProgram, findProgram } from '../platform/environment.ts'
import { PermanentFailure } from '../platform/outbox.ts'
import { type ProcessResult, runProcess } from '../platform/process.ts'
import { firstLine } from '../protocol/text.ts'
import { gitOrNull } from '../workspaces/git.ts'
import { findRemote } from '../workspaces/repository.ts'
import type { Forge, PullRequest, PullRequestDraft } from './forge.ts'
import { parseRemoteUrl, type RemoteAddress } from './remote-url.ts'

const CALL_TIMEOUT = 30 * SECOND
const GH_NEEDS_LOGIN = 4
const GH_ENVIRONMENT = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  NO_COLOR: '1',
  CLICOLOR_FORCE: '0',
}

const pullSchema = z.object({
  number: z.int(),
  html_url: z.url({ protocol: /^https?$/ }),
  state: z.enum(['open', 'closed']),
  merged_at: z.string().nullish(),
  body: z.string().nullish(),
  head: z.object({ ref: z.string(), sha: z.string(), repo: z.object({ full_name: z.string() }).nullish() }),
  base: z.object({ repo: z.object({ full_name: z.string() }).nullish() }).optional(),
})

/** The repository's remote, if it is on github.com or on a host that `gh` is logged in to. */
export async function findForge(repoPath: string): Promise<Forge | null> {
  const remote = await findRemote(repoPath)
  if (!remote) return null
  // As written first: `insteadOf` may point at a mirror. Expanded second: it may also be a shorthand.
  const written = await gitOrNull(repoPath, ['config', '--get', `remote.${remote}.url`])
  const expanded = await gitOrNull(repoPath, ['remote', 'get-url', remote])
  for (const url of new Set([written, expanded])) {
    const address = url && parseRemoteUrl(url)
    const host = address && (await findGitHubHost(address))
    if (address && host) return new GitHub(host, address.repository)
  }
  return null
}

async function findGitHubHost(address: RemoteAddress): Promise<string | null> {
  const isPublicGitHub = (name: string): boolean => /^((ssh|www)\.)?github\.com$/.test(name)
  if (isPublicGitHub(address.host)) return 'github.com'
  const host = address.isSsh ? await resolveSshAlias(address.host) : address.host
  if (isPublicGitHub(host)) return 'github.com'
  if (host === process.env.GH_HOST) return host
  if (!findProgram('gh')) return null
  // With an enterprise token in the environment, gh would claim any host at all and send the token there.
  const env = {
    ...GH_ENVIRONMENT,
    GH_TOKEN: '',
    GITHUB_TOKEN: '',
    GH_ENTERPRISE_TOKEN: '',
    GITHUB_ENTERPRISE_TOKEN: '',
  }
  return (await runProcess('gh', ['auth', 'token', '--hostname', host], { env })).exitCode === 0 ? host : null
}

/** People with two accounts write `git@github-work:…`. `ssh -G` reads the config and connects to nothing. */
async function resolveSshAlias(alias: string): Promise<string> {
  if (!findProgram('ssh')) return alias
  const { stdout } = await runProcess('ssh', ['-G', alias], { timeoutMs: 5 * SECOND })
  return /^hostname (\S+)$/m.exec(stdout)?.[1] ?? alias
}

/** GitHub's REST API through `gh api`, which brings the user's login and reads the same in every version. */
class GitHub implements Forge {
  readonly name: string
  readonly #host: string
  readonly #repository: string

  constructor(host: string, repository: string) {
    this.name = `${host}/${repository}`
    this.#host = host
    this.#repository = repository
  }

  async findByBranch(branch: string): Promise<PullRequest[]> {
    const [owner] = this.#repository.split('/')
    const query = new URLSearchParams({ head: `${owner}:${branch}`, state: 'all', per_page: '100' })
    const pulls = z.array(pullSchema).parse(await this.#call('GET', `pulls?${query}`))
    // GitHub ignores a filter that it can't resolve, and then lists every pull request.
    return pulls.filter((pull) => pull.head.ref === branch).map((pull) => this.#toPullRequest(pull))
  }

  async findByUrl(url: string): Promise<PullRequest | null> {
    const [, name, number] = /^https?:\/\/(.+)\/pull\/(\d{1,9})\/?$/.exec(url) ?? []
    if (name?.toLowerCase() !== this.name.toLowerCase()) return null
    try {
      return this.#toPullRequest(pullSchema.parse(await this.#call('GET', `pulls/${number}`)))
    } catch (error) {
      if (error instanceof PermanentFailure) return null
      throw error
    }
  }

  async create({ branch, ...draft }: PullRequestDraft): Promise<PullRequest> {
    return this.#toPullRequest(
      pullSchema.parse(await this.#call('POST', 'pulls', { ...draft, head: branch })),
    )
  }

  async setBody(pullRequest: PullRequest, body: string): Promise<void> {
    await this.#call('PATCH', `pulls/${pullRequest.number}`, { body })
  }

  #toPullRequest(pull: z.output<typeof pullSchema>): PullRequest {
    // Compared with the base's name, which stays right after the repository has been renamed.
    const home = pull.base?.repo?.full_name ?? this.#repository
    return {
      number: pull.number,
      url: pull.html_url,
      state: pull.merged_at ? 'merged' : pull.state,
      body: pull.body ?? '',
      headCommit: pull.head.sha,
      isFromSameRepository: pull.head.repo?.full_name.toLowerCase() === home.toLowerCase(),
    }
  }

  async #call(method: string, path: string, body?: object): Promise<unknown> {
    if (!findProgram('gh')) {
      throw new PermanentFailure(
        `${describeMissingProgram('gh')} Install the GitHub CLI (https://cli.github.com).`,
      )
    }
    const args = ['api', '--hostname', this.#host, '--method', method, `repos/${this.#repository}/${path}`]
    const options = { env: GH_ENVIRONMENT, timeoutMs: CALL_TIMEOUT }
    const result = body
      ? await runProcess('gh', [...args, '--input', '-'], { ...options, input: JSON.stringify(body) })
      : await runProcess('gh', args, options)
    if (result.exitCode !== 0) throw this.#explain(result)
    return JSON.parse(result.stdout)
  }

  #explain({ exitCode, stdout, stderr }: ProcessResult): Error {
    const status = Number(/HTTP (\d{3})/.exec(stderr)?.[1])
    if (exitCode === GH_NEEDS_LOGIN || status === 401) {
      return new PermanentFailure(`gh is not logged in to ${this.#host}. Run \`gh auth login\`.`)
    }
    const message = [firstLine(stderr).replace(/^gh: /, ''), ...validationErrors(stdout)].join(': ')
    // "Already exists" passes too: the next try finds that pull request.
    const mayPass = !status || status >= 500 || status === 429 || /rate limit|already exists/i.test(message)
    if (mayPass) return new Error(`${this.name} did not answer: ${message}`)
    return new PermanentFailure(`${this.name} refused: ${message}`)
  }
}

/** The reason for a 422 is only in the body. */
function validationErrors(body: string): string[] {
  try {
    const errors: Record<string, string>[] = JSON.parse(body).errors
    return errors.map((error) => error.message ?? `${error.field} is ${error.code}`)
  } catch {
    return []
  }
}
