import type { Command } from 'commander'
import { HelmError } from '../../protocol/errors.ts'
import { describeEvent } from '../../protocol/event-labels.ts'
import { LIMITS } from '../../protocol/values.ts'
import { type ClientOptions, connect, readCommand } from '../connection.ts'
import { wholeNumber } from '../input.ts'
import { ITEM_ARGUMENT } from '../item-options.ts'
import { color, formatTime, oneLine, present, printJson, printVerbatim, table } from '../output.ts'
import { attemptTable } from '../views/attempts.ts'
import { type DiffStyle, describeDiff } from '../views/diff.ts'

type DiffOptions = ClientOptions & DiffStyle

interface LogOptions extends ClientOptions {
  attempt?: number
  step?: string
  err?: boolean
  offset?: number
}

/** The `helm item` commands that only read. */
export function defineItemEvidence(item: Command): void {
  const reader = (name: string, summary: string): Command =>
    readCommand(item, name, summary).argument(...ITEM_ARGUMENT)

  reader('diff', 'Show what its branch changes')
    .option('--stat', 'list the files only')
    .option('--since-review', 'only what has changed since your last review')
    .action(async (reference: string, options: DiffOptions) => {
      const diff = await connect(options).diff(reference, options.sinceReview ? 'review' : undefined)
      present(options, diff, () => describeDiff(diff, options))
    })

  reader('attempts', 'List its Attempts').action(async (reference: string, options: ClientOptions) => {
    const attempts = await connect(options).attempts(reference)
    present(options, attempts, () => (attempts.length > 0 ? attemptTable(attempts) : ['It has not run yet.']))
  })

  reader('prompt', 'Print exactly what the agent was sent')
    .option('--attempt <number>', 'which Attempt (default: the latest)', wholeNumber)
    .action(printPrompt)

  reader('log', 'Print the raw output of the agent, or of another step')
    .option('--attempt <number>', 'which Attempt (default: the latest)', wholeNumber)
    .option('--step <name>', 'such as setup-1, agent or check-2')
    .option('--err', "the agent's stderr")
    .option('--offset <bytes>', 'where to begin; --json gives one page from there', wholeNumber)
    .action(printLog)

  reader('events', 'List everything that has happened to it').action(
    async (reference: string, options: ClientOptions) => {
      const events = await connect(options).history(reference)
      const rows = events.map((event) => [
        color.dim(formatTime(event.createdAt)),
        oneLine(describeEvent(event).label),
      ])
      present(options, events, () => (rows.length > 0 ? table(rows) : ['Nothing has happened to it yet.']))
    },
  )
}

async function printPrompt(reference: string, options: LogOptions): Promise<void> {
  const attempts = await connect(options).attempts(reference)
  const attempt = options.attempt === undefined ? attempts.at(-1) : attempts[options.attempt - 1]
  if (!attempt?.prompt) {
    throw new HelmError(
      'not_found',
      `No such prompt was sent. \`helm item attempts ${reference}\` lists the Attempts.`,
    )
  }
  if (options.json) printJson({ attempt: attempt.number, prompt: attempt.prompt })
  else await printVerbatim(attempt.prompt)
}

async function printLog(reference: string, options: LogOptions): Promise<void> {
  const client = connect(options)
  const query = { stream: options.err ? 'stderr' : 'stdout', limit: LIMITS.logPageBytes } as const
  let page = await client.log(reference, {
    ...query,
    attempt: options.attempt,
    step: options.step,
    offset: options.offset,
  })
  if (options.json) return printJson(page)
  while (page.nextOffset > page.offset) {
    await printVerbatim(page.content)
    page = await client.log(reference, {
      ...query,
      attempt: page.attempt,
      step: page.step,
      offset: page.nextOffset,
    })
  }
}
