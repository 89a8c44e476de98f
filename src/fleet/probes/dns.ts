import { BlockList, isIP } from 'node:net'
import { SECOND } from '../../platform/clock.ts'
import { findProgram } from '../../platform/environment.ts'
import { runProcess } from '../../platform/process.ts'
import { messageOf } from '../../protocol/errors.ts'
import { siteOf } from './domain.ts'
import { linesOf, outputOf } from './replies.ts'

export const RECORD_TYPES = ['A', 'AAAA', 'MX', 'CAA'] as const
type RecordType = (typeof RECORD_TYPES)[number]

export type Lookup = { records: string[] } | { error: string }

export interface DnsReport {
  lookups: Record<RecordType, Lookup>
  /** Whether the domain points at its host. Unknown unless the host's address is an IP. */
  verdict: 'match' | 'mismatch' | 'unknown' | 'error'
}

const TIME_LIMIT = 10 * SECOND

/** The flags that print only the records, and those that print the server's status. */
const RESOLVERS = [
  { program: 'drill', short: ['-Q'], full: [] },
  { program: 'dig', short: ['+short'], full: ['+noall', '+comments'] },
]
type Resolver = (typeof RESOLVERS)[number]

export async function checkDns(
  domain: string,
  address: string | null,
  signal: AbortSignal,
): Promise<DnsReport> {
  const name = siteOf(domain).hostname
  const resolver = RESOLVERS.find(({ program }) => findProgram(program))
  if (!resolver) throw new Error('Neither drill nor dig is on PATH. Install one of them.')
  const attempt = (type: RecordType): Promise<Lookup> =>
    lookUp(resolver, name, type, signal).then(
      (records) => ({ records }),
      (error) => ({ error: messageOf(error).replace(/^;+\s*/, '') }),
    )
  const [A, AAAA, MX, CAA] = await Promise.all([attempt('A'), attempt('AAAA'), attempt('MX'), attempt('CAA')])
  const lookups = { A, AAAA, MX, CAA }
  return { lookups, verdict: judge(lookups, address ?? '') }
}

async function lookUp(
  resolver: Resolver,
  name: string,
  type: RecordType,
  signal: AbortSignal,
): Promise<string[]> {
  const { program } = resolver
  const ask = async (flags: string[]): Promise<string> =>
    outputOf(program, await runProcess(program, [...flags, name, type], { signal, timeoutMs: TIME_LIMIT }))

  const records = linesOf(await ask(resolver.short)).filter((line) => isRecordOf(type, line))
  if (records.length > 0) return records.sort()
  // The short form prints nothing and succeeds when the server fails, too.
  const status = /(?:status|rcode): (\w+)/.exec(await ask(resolver.full))?.[1] ?? 'NOERROR'
  if (status === 'NOERROR') return []
  throw new Error(status === 'NXDOMAIN' ? 'no such domain' : `the server answered ${status}`)
}

/** Comments and the names of a CNAME chain are printed among the records. */
function isRecordOf(type: RecordType, line: string): boolean {
  return type === 'A' || type === 'AAAA' ? isIP(line) !== 0 : /^(\d+|\\#) /.test(line)
}

function judge(lookups: DnsReport['lookups'], address: string): DnsReport['verdict'] {
  const family = isIP(address) === 6 ? 'ipv6' : 'ipv4'
  const lookup = family === 'ipv6' ? lookups.AAAA : lookups.A
  if ('error' in lookup) return 'error'
  if (!isIP(address)) return 'unknown'
  // It knows the many ways to write one IPv6 address.
  const expected = new BlockList()
  expected.addAddress(address, family)
  return lookup.records.some((record) => expected.check(record, family)) ? 'match' : 'mismatch'
}
