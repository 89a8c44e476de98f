import type { QueueStatus } from '../../protocol/daemon.ts'
import { countWorkerSlots, describeWorkerAgents } from '../../protocol/workers.ts'
import { color, formatTime, safe, table } from '../output.ts'

const PAUSED_NOTICE = `The queue is ${color.yellow('paused')}: only what you start runs. \`helm queue resume\` lets it take the rest.`

export function describeLoad({ lanes, active, pending, workers }: QueueStatus): string {
  const slots = lanes.solve.maxConcurrency + countWorkerSlots(workers?.list ?? [])
  return `${active} of ${slots} slots in use, ${pending} waiting`
}

/** Null where no Redis is set. */
export function describeWorkers({ workers }: QueueStatus): string | null {
  if (!workers) return null
  if (workers.problem) return color.yellow(safe(workers.problem))
  if (workers.list.length === 0) return `none on ${safe(workers.redis)}; start one with \`helm worker\``
  const rows = workers.list.map(({ name, active, concurrency, items, agents, labels, problem }) => {
    const load = `${active} of ${concurrency} in use${items.length > 0 ? ` (${items.join(', ')})` : ''}`
    const offers = [describeWorkerAgents(agents), ...labels].join(' · ')
    return [safe(name), `${load}  ${problem ? color.yellow(safe(problem)) : color.dim(offers)}`]
  })
  return table(rows).join('\n')
}

/** Everything that keeps queued work from running. */
export function describeStoppages({ paused, holds }: QueueStatus): string[] {
  const held = holds.map(({ agent, until, message }) =>
    until
      ? `Work for ${agent} is ${color.yellow('held')} until ${formatTime(until)}: ${safe(message)}`
      : `Work for ${agent} is ${color.yellow('held')}: ${safe(message)} Then run \`helm queue resume\`.`,
  )
  return [...(paused ? [PAUSED_NOTICE] : []), ...held]
}
