import type { QueueStatus } from '../../protocol/daemon.ts'
import { color, formatTime, safe } from '../output.ts'

const PAUSED_NOTICE = `The queue is ${color.yellow('paused')}: only what you start runs. \`helm queue resume\` lets it take the rest.`

export function describeLoad({ lanes, active, pending }: QueueStatus): string {
  return `${active} of ${lanes.solve.maxConcurrency} slots in use, ${pending} waiting`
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
