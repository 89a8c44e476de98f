import type { Fleet } from '../fleet/config/hosts.ts'
import type { Business } from '../fleet/config/settings.ts'
import { checkDns, type DnsReport } from '../fleet/probes/dns.ts'
import { checkHealth, type Health } from '../fleet/probes/health.ts'
import { fetchMercury, fetchStripe, type Mercury, type StripeBalance } from '../fleet/probes/money.ts'
import type { Vultr, VultrInstance } from '../fleet/probes/vultr.ts'
import { abortAll, Reading, refreshAll } from './reading.ts'

export interface Site {
  business: Business
  /** The `hostname` of its host. */
  address: string | null
  health: Reading<Health>
  dns: Reading<DnsReport>
}

/** What Browse lays over its hosts. The opt-in panes show the same readings in full. */
export class Overlays {
  readonly sites: Site[]
  readonly instances: Reading<VultrInstance[]>
  readonly stripe: Reading<StripeBalance[]>
  readonly mercury: Reading<Mercury>
  /** Those that the config asks for. */
  readonly wanted: Reading<unknown>[]
  /** Nothing renews them by itself, so Browse says how old they may be. */
  refreshedAt = 0

  constructor({ businesses, hosts, features }: Fleet, vultr: Vultr, onChange: () => void) {
    this.sites = businesses.map((business) => {
      const address = hosts.find(({ alias }) => alias === business.host)?.hostname ?? null
      const health = new Reading((signal) => checkHealth(business.primaryDomain, signal), onChange)
      const dns = new Reading((signal) => checkDns(business.primaryDomain, address, signal), onChange)
      return { business, address, health, dns }
    })
    this.instances = new Reading((signal) => vultr.instances(signal), onChange)
    this.stripe = new Reading(fetchStripe, onChange)
    this.mercury = new Reading(fetchMercury, onChange)
    const hasAccounts = businesses.some((business) => business.stripeAccountId || business.mercuryAccountId)
    this.wanted = [
      ...(features.health ? this.sites.map(({ health }) => health) : []),
      ...(features.dns ? this.sites.map(({ dns }) => dns) : []),
      ...(features.vultr ? [this.instances] : []),
      ...(hasAccounts ? [this.stripe, this.mercury] : []),
    ]
  }

  refresh(): void {
    this.refreshedAt = Date.now()
    refreshAll(this.wanted)
  }

  abort(): void {
    abortAll([...this.wanted, this.stripe, this.mercury])
  }
}
