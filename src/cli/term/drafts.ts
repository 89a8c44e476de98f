import type { Command } from 'commander'
import { HelmError } from '../../protocol/errors.ts'
import { type Draft, titleOf } from '../../protocol/prompts.ts'
import type { TerminalView } from '../../protocol/terminals.ts'
import { plural } from '../../protocol/text.ts'
import { type ClientOptions, clientCommand, readCommand } from '../connection.ts'
import { indent, oneLine, present, printWarning, safe } from '../output.ts'
import { describeDrafts, nameDraft } from '../views/prompts.ts'
import { promptClient, terminalClient } from './clients.ts'
import { readText, requireText, type TextOptions, withFileOption, withForceOption } from './prompt-input.ts'

type DraftOptions = TextOptions & { title?: string }

export function defineDrafts(drafts: Command): void {
  readCommand(drafts, 'list [terminal]', "List a terminal's drafts, or all", { isDefault: true }).action(
    async (reference: string | undefined, options: ClientOptions) => {
      const terminals = await terminalsNamed(reference, options)
      present(options, await draftsOf(terminals, options), (all) => describeDrafts(all, terminals))
    },
  )

  readCommand(drafts, 'show <terminal> <draft>', "Print a draft's text").action(
    async (terminal: string, draft: string, options: ClientOptions) =>
      present(options, await promptClient(options).draft(terminal, draft), ({ text }) => [safe(text)]),
  )

  withFileOption(clientCommand(drafts, 'add <terminal> [text...]', 'Keep a draft; "-" reads stdin'))
    .option('--title <title>', 'default: its first line')
    .action(async (terminal: string, words: string[], options: DraftOptions) => {
      const request = { label: options.title || null, text: await requireText(words, options) }
      present(options, await promptClient(options).addDraft(terminal, request), (draft) => [
        `Kept ${nameDraft(draft)}.`,
      ])
    })

  withFileOption(
    clientCommand(drafts, 'edit <terminal> <draft> [text...]', "Replace a draft's text or its title"),
  )
    .option('--title <title>', 'an empty one shows its first line again')
    .action(async (terminal: string, draft: string, words: string[], options: DraftOptions) => {
      const request = {
        label: options.title === '' ? null : options.title,
        text: await readText(words, options),
      }
      if (request.label === undefined && request.text === undefined) {
        throw new HelmError('invalid_input', 'Give the new text, --file or --title.')
      }
      const saved = await promptClient(options).updateDraft(terminal, draft, request)
      present(options, saved, () => [`Saved ${nameDraft(saved)}.`])
    })

  withForceOption(
    clientCommand(drafts, 'apply <terminal> <draft>', 'Send a draft, and then delete it'),
  ).action(async (terminal: string, draft: string, options: ClientOptions & { force?: boolean }) => {
    const sent = await promptClient(options).applyDraft(terminal, draft, { force: options.force })
    present(options, sent, () => [`Sent ${nameDraft(sent)}.`])
  })

  clientCommand(drafts, 'remove <terminal> <draft>', 'Delete a draft').action(
    async (terminal: string, draft: string, options: ClientOptions) => {
      const removed = await promptClient(options).removeDraft(terminal, draft)
      present(options, removed, () => [`Deleted ${nameDraft(removed)}.`])
    },
  )
}

/** Before a terminal, or with no reference each one, is closed. With no undo, the warning has their whole text. */
export async function warnOfDrafts(
  reference: string | undefined,
  options: ClientOptions & { now?: boolean },
): Promise<void> {
  const terminals = await terminalsNamed(reference, options)
  const drafts = await draftsOf(terminals, options)
  const describe = (draft: Draft): string => indent(options.now ? draft.text : oneLine(titleOf(draft)), 2)
  for (const { id, number } of terminals) {
    const own = drafts.filter(({ terminalId }) => terminalId === id)
    if (own.length === 0) continue
    printWarning(
      `Terminal ${number} takes ${plural(own.length, 'unsent draft')} with it:\n${own.map(describe).join(options.now ? '\n\n' : '\n')}`,
    )
  }
}

async function terminalsNamed(
  reference: string | undefined,
  options: ClientOptions,
): Promise<TerminalView[]> {
  const client = terminalClient(options)
  return reference ? [await client.get(reference)] : (await client.list()).terminals
}

async function draftsOf(terminals: TerminalView[], options: ClientOptions): Promise<Draft[]> {
  const client = promptClient(options)
  const counts = await client.draftCounts()
  return (
    await Promise.all(terminals.filter(({ id }) => counts[id]).map(({ id }) => client.drafts(id)))
  ).flat()
}
