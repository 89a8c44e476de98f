import { type Command, Option } from 'commander'
import { HelmError } from '../../protocol/errors.ts'
import { type RunContext, type RunContextRevision, sourceAsMarkdown } from '../../protocol/items.ts'
import { type ClientOptions, connect, readCommand } from '../connection.ts'
import { readTextFile, wholeNumber } from '../input.ts'
import { ITEM_ARGUMENT } from '../item-options.ts'
import { color, formatTime, indent, present, printJson, printVerbatim, safe } from '../output.ts'

interface ContextOptions extends ClientOptions {
  set?: string
  file?: string
  reset?: boolean
  history?: boolean
  revision?: number
}

export function defineItemContext(item: Command): void {
  readCommand(item, 'context', 'Show or replace its Run Context: the task as later runs get it')
    .argument(...ITEM_ARGUMENT)
    .addOption(new Option('--set <markdown>', 'replace it with this text').conflicts(['file', 'reset']))
    .addOption(new Option('--file <path>', 'replace it with a file; "-" reads stdin').conflicts('reset'))
    .option('--reset', 'go back to the source')
    .addOption(
      new Option('--history', 'show its latest 50 saved revisions').conflicts(['set', 'file', 'reset']),
    )
    .option('--revision <number>', 'refuse if it has changed since this revision', wholeNumber)
    .action(async (reference: string, options: ContextOptions) => {
      const client = connect(options)
      if (options.history)
        return present(options, await client.runContextRevisions(reference), describeHistory)
      const markdown = options.file === undefined ? options.set : await readTextFile(options.file)
      if (markdown?.trim() === '') {
        throw new HelmError('invalid_input', "The text is empty. `--reset` goes back to the Item's own task.")
      }
      const current = await client.runContext(reference)
      if (markdown === undefined && !options.reset) return show(current, options)

      const revision = options.revision ?? current.revision
      const saved =
        markdown === undefined
          ? await client.resetRunContext(reference, revision)
          : await client.saveRunContext(reference, {
              revision,
              document: { version: 1, blocks: [], markdown },
            })
      present(options, saved, () => [
        `${options.reset ? 'Reset to the source' : 'Saved'} as revision ${saved.revision}. Later runs use it.`,
      ])
    })
}

/** Only the text, so that it can be piped to a file, edited and sent back. */
async function show(context: RunContext, options: ContextOptions): Promise<void> {
  if (options.json) return printJson(context)
  const text = context.document?.markdown ?? sourceAsMarkdown(context.source)
  await printVerbatim(text.endsWith('\n') ? text : `${text}\n`)
}

function describeHistory(revisions: RunContextRevision[]): string[] {
  if (revisions.length === 0) return ['It has never been edited.']
  return revisions.flatMap(({ revision, createdAt, markdown }) => [
    `${color.bold(`Revision ${revision}`)}  ${color.dim(formatTime(createdAt))}`,
    indent(safe(markdown.trimEnd()), 2),
  ])
}
