import { dim, type Line } from '../drawing/line.ts'
import { table } from '../drawing/table.ts'
import type { Site } from '../overlays.ts'
import type { Pane } from '../pane.ts'
import { report } from './report.ts'
import { describeCertificate, describeReply, NO_BUSINESSES } from './wording.ts'

const HEADINGS = ['BUSINESS', 'DOMAIN', 'HTTPS', '>LATENCY', 'CERTIFICATE']

export function healthPane(sites: Site[]): Pane {
  return report({
    title: 'Health',
    readings: sites.map(({ health }) => health),
    isShared: true,
    lines: (width) => (sites.length > 0 ? table(HEADINGS, sites.map(cellsOf), width) : [NO_BUSINESSES]),
  })
}

function cellsOf({ business, health }: Site): Line[] {
  const { reply, certificate } = health.value ?? {}
  return [
    business.name,
    dim(business.primaryDomain),
    health.line(describeReply),
    reply && 'latencyMs' in reply ? `${reply.latencyMs} ms` : '',
    certificate ? describeCertificate(certificate) : '',
  ]
}
