import type { Health } from '../../fleet/probes/health.ts'
import { formatMoney, type Mercury } from '../../fleet/probes/money.ts'
import type { VultrInstance } from '../../fleet/probes/vultr.ts'
import type { FleetHost } from '../../protocol/fleet.ts'
import { bold, dim, joined, type Line, yellow } from '../drawing/line.ts'
import { facts } from '../drawing/table.ts'
import type { Overlays, Site } from '../overlays.ts'
import type { Reading } from '../reading.ts'
import {
  describeCertificate,
  describeCost,
  describePower,
  describeReply,
  describeVerdict,
} from './wording.ts'

export function describeHost(host: FleetHost, overlays: Overlays): Line[] {
  const sites = overlays.sites.filter(({ business }) => business.host === host.alias)
  return [
    bold(host.name),
    ...facts([
      ['Alias', host.alias],
      ['Address', host.hostname && joined([host.user, host.hostname], '@')],
      ['System', host.os],
      ['Vultr', describeInstanceOf(host, overlays)],
      ...notesOf(host),
    ]),
    ...sites.flatMap((site) => ['', ...describeSite(site, overlays)]),
  ]
}

function notesOf({ notes }: { notes: string | null }): [name: string, line: string][] {
  return (notes?.trim().split('\n') ?? []).map((line, index) => [index === 0 ? 'Notes' : '', line])
}

function describeInstanceOf(host: FleetHost, { instances, wanted }: Overlays): Line | null {
  const instance = instances.value?.find(({ ip }) => ip === host.hostname)
  if (instance) return describeInstance(instance)
  const isExpected = host.provider === 'vultr' && wanted.includes(instances)
  return isExpected ? instances.line(() => dim('no instance has this address')) : null
}

function describeInstance(instance: VultrInstance): Line {
  return joined([
    describePower(instance),
    instance.region,
    instance.plan,
    `${describeCost(instance)} a month`,
  ])
}

function describeSite({ business, health, dns }: Site, { wanted, mercury }: Overlays): Line[] {
  const { mercuryAccountId } = business
  const shown = <Value>(reading: Reading<Value>, describe: (value: Value) => Line): Line | null =>
    wanted.includes(reading) ? reading.line(describe) : null
  return [
    joined([bold(business.name), business.primaryDomain]),
    ...facts([
      ['HTTPS', shown(health, describeHealth)],
      ['DNS', shown(dns, describeVerdict)],
      ['Stripe', business.stripeAccountId && 'linked'],
      ['Mercury', mercuryAccountId && mercury.line((reply) => describeAccount(reply, mercuryAccountId))],
      ['Repo', business.repoPath],
      ['Deploy', business.deployCmd],
      ...notesOf(business),
    ]),
  ]
}

function describeHealth(health: Health): Line {
  const { certificate } = health
  return joined([describeReply(health), certificate && ['certificate ', describeCertificate(certificate)]])
}

function describeAccount({ accounts }: Mercury, id: string): Line {
  const account = accounts.find((account) => account.id === id)
  if (!account) return yellow(`no account has the id ${id}`)
  const { current, available, currency } = account
  return joined([formatMoney(current, currency), `${formatMoney(available, currency)} available`])
}
