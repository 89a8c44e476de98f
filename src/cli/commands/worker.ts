import { hostname } from 'node:os'
import type { Command } from 'commander'
import { expandPath } from '../../platform/paths.ts'
import { HelmError } from '../../protocol/errors.ts'
import { LIMITS, WORKER_LABEL, WORKER_LABEL_RULE } from '../../protocol/values.ts'
import { parseRedisUrl, REDIS_URL_RULE } from '../../protocol/workers.ts'
import { collect, wholeNumber } from '../input.ts'

interface Options {
  redis?: string
  caFile?: string
  concurrency: number
  label?: string[]
  name?: string
  folder: string
}

export function defineWorker(command: Command): void {
  command
    .option('--redis <url>', "the Redis or Valkey of the daemon's workers.redis (default: $HELM_REDIS_URL)")
    .option('--ca-file <path>', "the authority that signed its certificate, if the system doesn't know it")
    .option('--concurrency <count>', 'how many Attempts it runs at once', wholeNumber, 2)
    .option('--label <label>', 'what a project or an Item can ask for; may be repeated', collect)
    .option('--name <name>', 'what Helm calls it (default: the host name)')
    .option('--folder <path>', 'where it keeps its files', '~/.helm-worker')
    .action(async (options: Options) => {
      const {
        redis = process.env.HELM_REDIS_URL,
        concurrency,
        name = hostname().slice(0, 60),
        caFile,
      } = options
      const labels = [...new Set(options.label)]
      const refuse = (message: string): HelmError => new HelmError('invalid_input', message)
      if (!redis) throw refuse('Name the Redis to take work from, with --redis or HELM_REDIS_URL.')
      if (!parseRedisUrl(redis)) throw refuse(`The Redis address ${REDIS_URL_RULE}.`)
      if (concurrency < 1 || concurrency > LIMITS.workerSlots) {
        throw refuse(`--concurrency must be from 1 to ${LIMITS.workerSlots}.`)
      }
      if (!labels.every((label) => WORKER_LABEL.test(label))) throw refuse(`A label ${WORKER_LABEL_RULE}.`)
      if (labels.length > LIMITS.workerLabels)
        throw refuse(`A worker has at most ${LIMITS.workerLabels} labels.`)
      if (!/^\P{Cc}{1,60}$/u.test(name)) throw refuse('--name must be 1 to 60 characters, on one line.')

      // This takes the place of the arguments, and so of the password, in what `ps` shows.
      process.title = 'helm worker'
      const paths = { folder: expandPath(options.folder), caFile: caFile && expandPath(caFile) }
      const { work } = await import('../../worker/work.ts')
      await work({ redis, name, labels, concurrency, ...paths })
    })
}
