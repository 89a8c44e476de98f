import { type Command, InvalidArgumentError, Option } from 'commander'
import type { HelmClient } from '../../protocol/client.ts'
import { HelmError } from '../../protocol/errors.ts'
import { openInOkena } from '../../protocol/okena.ts'
import { plural } from '../../protocol/text.ts'
import { type ClientOptions, clientCommand, connect, readCommand } from '../connection.ts'
import { collect } from '../input.ts'
import { ITEM_ARGUMENT, type SelectionOptions, selectionOf, withSelectionOptions } from '../item-options.ts'
import { present, safe } from '../output.ts'
import { describeItem } from '../views/item.ts'
import { describeComment, describeReview, standingsTable } from '../views/review.ts'

interface Place {
  path: string
  startLine?: number
  line?: number
}

interface ReviewOptions extends ClientOptions, SelectionOptions {
  viewed?: string[]
  remove?: string[]
  finish?: boolean
  send?: boolean
  message?: string
  watch?: boolean
}

export function defineItemReview(item: Command): void {
  clientCommand(item, 'comment', 'Write a comment on its diff, to be sent with the review')
    .argument(...ITEM_ARGUMENT)
    .argument('<place>', 'such as src/cart.ts:12 or src/cart.ts:12-15', parsePlace)
    .argument('<text>', 'the comment')
    .option('--old', 'count the lines as they were before its change')
    .action(comment)

  const review = readCommand(item, 'review', 'Show, send or finish its review')
    .argument(...ITEM_ARGUMENT)
    .option('--viewed <path>', 'mark a file as viewed; may be repeated', collect)
    .option('--remove <id>', 'remove a pending comment; may be repeated', collect)
    .addOption(new Option('--finish', 'note the branch as reviewed, and send nothing').conflicts('send'))
    .option('--send', 'send the pending comments to the agent, as one follow-up')
    .option('--message <text>', 'with --send: what to say before the comments')
    .option('--watch', 'with --send: follow it until its run ends')
  withSelectionOptions(review).action(actOnReview)

  readCommand(item, 'compare', 'Rank it and its siblings by their evidence')
    .argument(...ITEM_ARGUMENT)
    .action(async (reference: string, options: ClientOptions) => {
      present(options, await connect(options).siblings(reference), standingsTable)
    })

  clientCommand(item, 'edit', 'Open its workspace in your editor')
    .argument(...ITEM_ARGUMENT)
    .argument('[place]', 'a file, such as src/cart.ts or src/cart.ts:12', parsePlace)
    .action(async (reference: string, place: Place | undefined, options: ClientOptions) => {
      const body = { path: place?.path, line: place?.startLine }
      const opened = await connect(options).command(reference, 'open-editor', body)
      present(options, opened, ({ workspace }) => [`Opened ${safe(workspace?.path ?? '')}`])
    })

  clientCommand(item, 'open-okena', 'Show its workspace in Okena, making it if need be')
    .argument(...ITEM_ARGUMENT)
    .action(async (reference: string, options: ClientOptions) => {
      const opened = await openInOkena(connect(options).call, reference)
      present(options, opened, ({ hint, worktreePath }) => [safe(hint), safe(worktreePath)])
    })
}

function parsePlace(text: string): Place {
  const [, path, first, last = first] = /^(.+?)(?::(\d+)(?:-(\d+))?)?$/s.exec(text) ?? []
  if (!path) throw new InvalidArgumentError('It must name a file.')
  return first ? { path, startLine: Number(first), line: Number(last) } : { path }
}

async function comment(
  reference: string,
  { line, ...place }: Place,
  body: string,
  options: ClientOptions & { old?: boolean },
): Promise<void> {
  if (line === undefined) throw new HelmError('invalid_input', `Name a line, such as ${place.path}:12.`)
  const side = options.old ? 'old' : 'new'
  const review = await connect(options).addComment(reference, { ...place, line, side, body })
  present(options, review, ({ comments }) => [
    ...comments.slice(-1).flatMap(describeComment),
    `${plural(comments.length, 'comment')} pending. Send with \`helm item review ${reference} --send\`.`,
  ])
}

async function actOnReview(reference: string, options: ReviewOptions): Promise<void> {
  const hasSelection = Object.values(selectionOf(options)).some((value) => value !== undefined)
  if (!options.send && (options.message || options.watch || hasSelection)) {
    throw new HelmError('invalid_input', 'A message, a selection and --watch are for --send. Add it.')
  }
  const client = connect(options)
  const { files, head } = await client.diff(reference)
  for (const path of options.viewed ?? []) {
    const file = files.find((changed) => changed.path === path)
    if (!file) {
      throw new HelmError(
        'not_found',
        `"${path}" is not in the diff. \`helm item diff ${reference} --stat\` lists its files.`,
      )
    }
    await client.markViewed(reference, { path, fingerprint: file.fingerprint })
  }
  for (const id of options.remove ?? []) await client.removeComment(reference, id)
  if (options.send) return send(client, reference, options)

  const review = options.finish
    ? await client.finishReview(reference, head ?? undefined)
    : await client.review(reference)
  present(options, review, () => describeReview(review, files))
}

async function send(client: HelmClient, reference: string, options: ReviewOptions): Promise<void> {
  const item = await client.command(reference, 'review/send', {
    ...selectionOf(options),
    message: options.message,
  })
  if (options.watch) return (await import('./watch.ts')).watch([item], { ...options, since: item.queuedAt })
  present(options, item, describeItem)
}
