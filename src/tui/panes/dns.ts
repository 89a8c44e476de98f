import { type DnsReport, type Lookup, RECORD_TYPES } from '../../fleet/probes/dns.ts'
import { bold, dim, joined, type Line, red } from '../drawing/line.ts'
import type { Site } from '../overlays.ts'
import type { Pane } from '../pane.ts'
import { report } from './report.ts'
import { describeVerdict, NO_BUSINESSES } from './wording.ts'

export function dnsPane(sites: Site[]): Pane {
  return report({
    title: 'DNS',
    readings: sites.map(({ dns }) => dns),
    isShared: true,
    lines: () => (sites.length > 0 ? sites.flatMap(describeSite).slice(1) : [NO_BUSINESSES]),
  })
}

function describeSite({ business, address, dns }: Site): Line[] {
  const expected = dim(address ? `${business.host} is ${address}` : `${business.host} has no hostname`)
  return [
    '',
    joined([bold(business.name), business.primaryDomain, dns.value && describeVerdict(dns.value), expected]),
    ...dns.lines(describeLookups).map((line) => ['  ', line]),
  ]
}

function describeLookups({ lookups }: DnsReport): Line[] {
  return RECORD_TYPES.flatMap((type) =>
    describeLookup(lookups[type]).map((line, index) => [dim((index === 0 ? type : '').padEnd(6)), line]),
  )
}

function describeLookup(lookup: Lookup): Line[] {
  if ('error' in lookup) return [red(lookup.error)]
  return lookup.records.length > 0 ? lookup.records : [dim('none')]
}
