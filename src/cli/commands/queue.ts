import type { Command } from 'commander'
import type { QueueStatus } from '../../protocol/daemon.ts'
import { type ClientOptions, clientCommand, connect } from '../connection.ts'
import { oneLine, present } from '../output.ts'
import { describeLoad, describeStoppages } from '../views/queue.ts'

export function defineQueue(queue: Command): void {
  const define = (name: string, summary: string, change?: 'pause' | 'resume'): void => {
    clientCommand(queue, name, summary).action(async (options: ClientOptions) => {
      const client = connect(options)
      if (change) await client.setQueue(change)
      present(options, (await client.status()).queue, describeQueue)
    })
  }
  define('status', 'Show what runs and what waits')
  define('pause', 'Start nothing more by itself; runs go on', 'pause')
  define(
    'resume',
    'Start queued Items as slots come free, and try again with agents held for a login',
    'resume',
  )
}

function describeQueue(queue: QueueStatus): string[] {
  const load = describeLoad(queue)
  const running = queue.activeTasks.map((task) => `  ${task.number}  ${oneLine(task.title, 80)}`)
  return [
    queue.paused ? `${load}.` : `The queue is running: ${load}.`,
    ...running,
    ...describeStoppages(queue),
  ]
}
