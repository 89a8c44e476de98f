import type { Command } from 'commander'
import { HelmError } from '../../protocol/errors.ts'
import type { IngestRequest } from '../../protocol/requests.ts'
import { readAttachments } from '../attachments.ts'
import { type ClientOptions, connect, withClientOptions } from '../connection.ts'
import { collect, collectPairs, isPiped, readBytes, readPiped, readTextFile } from '../input.ts'
import { projectHere } from '../item-options.ts'
import { present } from '../output.ts'
import { describeItem } from '../views/item.ts'

/** In base64, the largest that a request can hold. */
const EMAIL_LIMIT = {
  bytes: 29 * 1024 * 1024,
  advice: 'Ingest its text, and attach only the files that matter.',
}

interface IngestOptions extends ClientOptions {
  project?: string
  title?: string
  body?: string
  bodyFile?: string
  eml?: string
  attach?: string[]
  meta?: Record<string, string>
  sourceLabel?: string
  externalId?: string
  sourceUrl?: string
}

export function defineIngest(command: Command): void {
  withClientOptions(command)
    .argument('[email]', 'the same as --eml')
    .option('--project <slug>', 'the project (default: the one that holds the current folder)')
    .option('--title <text>', "the title (default: the email's subject)")
    .option('--body <text>', 'the text; "-" reads stdin, as does giving no text at all')
    .option('--body-file <path>', 'read the text from a file; wins over --body')
    .option('--eml <path>', 'a saved email, with its attachments; "-" reads stdin')
    .option('--attach <path>', 'a file to attach; repeatable', collect)
    .option('--meta <key=value>', 'a detail to show with the task; repeatable', collectPairs)
    .option('--source-label <text>', 'where it came from (default: Manual, or Email for an email)')
    .option('--external-id <id>', 'a second ingest with this id adds nothing (default: the Message-ID)')
    .option('--source-url <url>', 'a link to the original')
    .action(ingest)
}

async function ingest(argument: string | undefined, options: IngestOptions): Promise<void> {
  const content = await readContent(argument ?? options.eml, options)
  const client = connect(options)
  const sentAt = new Date().toISOString()
  const item = await client.ingest({
    projectSlug: options.project ?? (await projectHere(client)),
    title: options.title,
    ...content,
    metadata: options.meta,
    source: {
      label: options.sourceLabel ?? (content.emlBase64 ? 'Email' : 'Manual'),
      externalId: options.externalId,
      url: options.sourceUrl,
    },
    attachments: await readAttachments(options.attach ?? []),
  })
  // Scripts parse the first line.
  present(options, item, () => [
    `Ingested into ${item.projectSlug}: ${item.id} (${item.status})`,
    ...(item.createdAt < sentAt ? ['An Item already has this external id, so nothing was added.'] : []),
    ...describeItem(item),
  ])
}

async function readContent(
  emailPath: string | undefined,
  { title, body, bodyFile }: IngestOptions,
): Promise<Pick<IngestRequest, 'body' | 'emlBase64'>> {
  if (emailPath === undefined && bodyFile && /\.eml$/i.test(bodyFile))
    return { emlBase64: await readEmail(bodyFile) }
  const textPath = bodyFile ?? (body === '-' ? '-' : undefined)
  const text = textPath === undefined ? body : await readTextFile(textPath)
  if (emailPath !== undefined) return { body: text, emlBase64: await readEmail(emailPath) }
  if (title !== undefined) return { body: text ?? (await readPipedBody()) }

  // With no title, only a piped email can make an Item.
  const emlBase64 = text === undefined && (await isPiped()) ? await readEmail('-') : ''
  if (emlBase64) return { emlBase64 }
  throw new HelmError('invalid_input', 'Give a title with --title, or a saved email with --eml.')
}

async function readPipedBody(): Promise<string | undefined> {
  const body = await readPiped('body', true)
  const [head = ''] = (body ?? '').split('\n\n', 1)
  if (!/^(Message-ID|MIME-Version):/im.test(head)) return body
  throw new HelmError(
    'invalid_input',
    'The input looks like a saved email. Add `--eml -` to read it as one, or `--body -` to keep it as text.',
  )
}

async function readEmail(path: string): Promise<string> {
  return (await readBytes(path, EMAIL_LIMIT)).toString('base64')
}
