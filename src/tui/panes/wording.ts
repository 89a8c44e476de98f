import type { DnsReport } from '../../fleet/probes/dns.ts'
import type { Certificate, Health } from '../../fleet/probes/health.ts'
import type { VultrInstance } from '../../fleet/probes/vultr.ts'
import type { ExecRun } from '../../protocol/exec.ts'
import { plural } from '../../protocol/text.ts'
import { cyan, dim, green, type Line, red, yellow } from '../drawing/line.ts'

export const NO_BUSINESSES = dim(
  'No businesses yet. Add [[businesses]] to config.toml, then press F5 in Browse.',
)

const VERDICTS = { match: green, mismatch: red, error: red, unknown: dim }

export function describeVerdict({ verdict }: DnsReport): Line {
  return VERDICTS[verdict](verdict)
}

/** A site that answers behind a bad certificate is not well: browsers refuse it. */
export function describeReply({ reply, certificate }: Health): Line {
  if ('error' in reply) return red(reply.error)
  if (reply.status >= 500 || certificate?.problem) return red(String(reply.status))
  return (reply.status >= 400 ? yellow : green)(String(reply.status))
}

export function describeCertificate({ daysLeft, problem }: Certificate): Line {
  if (daysLeft < 0) return red(daysLeft === -1 ? 'expired' : `expired ${plural(-daysLeft - 1, 'day')} ago`)
  const left = `${plural(daysLeft, 'day')} left`
  if (problem) return red(`${problem}, ${left}`)
  if (daysLeft < 14) return red(left)
  return daysLeft < 30 ? yellow(left) : green(left)
}

export function describePower({ power }: VultrInstance): Line {
  return (power === 'running' ? green : red)(power)
}

export function describeCost({ monthlyCost }: Pick<VultrInstance, 'monthlyCost'>): string {
  return monthlyCost === null ? '?' : `$${monthlyCost.toFixed(2)}`
}

export function describeExit(exit: number | null): Line {
  if (exit === null) return dim('–')
  return exit === 0 ? green('ok') : red(`exit ${exit}`)
}

export function describeOutcome({ state, exit }: ExecRun): Line {
  if (state === 'exited') return describeExit(exit)
  return state === 'running' ? cyan(state) : yellow(state)
}

/** The local time to the second today, and to the minute with the date on other days. */
export function describeTime(when: string | number): string {
  const time = new Date(when)
  const clock = time.toTimeString()
  return time.toDateString() === new Date().toDateString()
    ? clock.slice(0, 8)
    : `${time.toDateString().slice(4, 10)} ${clock.slice(0, 5)}`
}
