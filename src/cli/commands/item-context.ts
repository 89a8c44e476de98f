import { type Command, Option } from 'commander'
import type { RunContext } from '../../protocol/items.ts'
import { type ClientOptions, connect, withReadOptions } from '../connection.ts'
import { readTextFile, wholeNumber } from '../input.ts'
import { present, printJson, printVerbatim } from '../output.ts'

interface ContextOptions extends ClientOptions {
  set?: string
  file?: string
  reset?: boolean
  revision?: number
}

export function defineItemContext(item: Command): void {
  withReadOptions(
    item.command('context').description('Show or replace its Run Context: the task as later runs get it'),
  )
    .argument('<ref>', 'the Item: its number or its id')
    .addOption(new Option('--set <markdown>', 'replace it with this text').conflicts(['file', 'reset']))
    .addOption(new Option('--file <path>', 'replace it with a file; "-" reads stdin').conflicts('reset'))
    .option('--reset', 'go back to the source')
    .option('--revision <number>', 'refuse if it has changed since this revision', wholeNumber)
    .action(async (reference: string, options: ContextOptions) => {
      const client = connect(options)
      const markdown = options.file === undefined ? options.set : await readTextFile(options.file)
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
  const text = context.document?.markdown ?? context.source.description ?? ''
  await printVerbatim(text.endsWith('\n') ? text : `${text}\n`)
}
