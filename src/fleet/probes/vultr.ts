import * as z from 'zod'
import { SECOND } from '../../platform/clock.ts'
import { parseJson } from '../../platform/json.ts'
import { codeOf, messageOf } from '../../protocol/errors.ts'
import { isLoopbackHost } from '../../protocol/values.ts'
import { readReply } from './replies.ts'

export interface VultrInstance {
  id: string
  label: string
  region: string
  plan: string
  /** In dollars. Null for a plan that Vultr no longer lists. */
  monthlyCost: number | null
  status: string
  power: string
  ip: string
}

export type VultrAction = 'reboot' | 'halt' | 'start' | 'snapshot'

const ORIGIN = 'https://api.vultr.com'
const TIME_LIMIT = 30 * SECOND
/** The most that Vultr gives at once. */
const PAGE_SIZE = 500
const MAX_PAGES = 20

const paged = z.object({
  meta: z.object({ links: z.object({ next: z.string().nullish() }).nullish() }).nullish(),
})
const instancePage = paged.extend({
  instances: z.array(
    z.object({
      id: z.string(),
      label: z.string().nullish(),
      region: z.string(),
      plan: z.string(),
      status: z.string(),
      power_status: z.string(),
      main_ip: z.string(),
    }),
  ),
})
const planPage = paged.extend({ plans: z.array(z.object({ id: z.string(), monthly_cost: z.number() })) })

/** The key goes to one origin: no redirect is followed, a next page is only a cursor, and errors leave it out. */
export class Vultr {
  readonly #key: string
  readonly #origin: string

  /** `origin` is for a stand-in on this computer. */
  constructor(key: string | undefined, origin?: string) {
    this.#key = key?.trim() ?? ''
    this.#origin = origin || ORIGIN
  }

  async instances(signal: AbortSignal): Promise<VultrInstance[]> {
    const [instancePages, planPages] = await this.#limited(signal, (limited) =>
      Promise.all([this.#pages('instances', instancePage, limited), this.#pages('plans', planPage, limited)]),
    )
    const costs = new Map(planPages.flatMap(({ plans }) => plans.map((plan) => [plan.id, plan.monthly_cost])))
    return instancePages
      .flatMap(({ instances }) => instances)
      .map(({ id, label, region, plan, status, power_status, main_ip }) => ({
        id,
        label: label || id,
        region,
        plan,
        monthlyCost: costs.get(plan) ?? null,
        status,
        power: power_status,
        ip: main_ip,
      }))
  }

  async act(action: VultrAction, { id, label }: VultrInstance, signal: AbortSignal): Promise<void> {
    await this.#limited(signal, (limited) =>
      action === 'snapshot'
        ? this.#call('POST', 'snapshots', limited, { instance_id: id, description: `${label} (Helm)` })
        : this.#call('POST', `instances/${encodeURIComponent(id)}/${action}`, limited),
    )
  }

  async #limited<Result>(
    signal: AbortSignal,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    this.#assertUsable()
    const limit = new AbortController()
    const deadline = setTimeout(
      () => limit.abort(new Error(`Vultr did not answer within ${TIME_LIMIT / SECOND} s.`)),
      TIME_LIMIT,
    )
    try {
      return await work(AbortSignal.any([signal, limit.signal]))
    } catch (error) {
      throw new Error(describeFailure(error).replaceAll(this.#key, '[the key]'))
    } finally {
      clearTimeout(deadline)
      limit.abort()
    }
  }

  #assertUsable(): void {
    if (!this.#key) throw new Error('Set VULTR_API_KEY in the environment, then start `helm fleet` again.')
    if (!/^[\x21-\x7e]+$/.test(this.#key)) throw new Error('VULTR_API_KEY holds a character that no key has.')
    const isLocal = URL.canParse(this.#origin) && isLoopbackHost(new URL(this.#origin).hostname)
    if (this.#origin !== ORIGIN && !isLocal) throw new Error('HELM_VULTR_URL must be a loopback address.')
  }

  async #pages<Page extends z.output<typeof paged>>(
    list: string,
    schema: z.ZodType<Page>,
    signal: AbortSignal,
  ): Promise<Page[]> {
    const pages: Page[] = []
    const query = new URLSearchParams({ per_page: String(PAGE_SIZE) })
    while (pages.length < MAX_PAGES) {
      const page = readReply('Vultr', schema, await this.#call('GET', `${list}?${query}`, signal))
      pages.push(page)
      const cursor = page.meta?.links?.next
      if (!cursor) return pages
      query.set('cursor', cursor)
    }
    throw new Error(`Vultr's list of ${list} did not end after ${MAX_PAGES} pages.`)
  }

  async #call(method: string, path: string, signal: AbortSignal, body?: object): Promise<string> {
    const response = await fetch(new URL(`/v2/${path}`, this.#origin), {
      method,
      headers: { authorization: `Bearer ${this.#key}`, ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
      redirect: 'manual',
      signal,
    })
    const text = await response.text()
    if (response.ok) return text
    const reason = (parseJson(text) as { error?: unknown } | undefined)?.error
    throw new Error(`Vultr answered ${response.status}${typeof reason === 'string' ? `: ${reason}` : '.'}`)
  }
}

function describeFailure(error: unknown): string {
  const cause = error instanceof TypeError ? error.cause : undefined
  return cause ? `Vultr could not be reached (${codeOf(cause) ?? messageOf(cause)}).` : messageOf(error)
}
