import PostalMime, { type Address, type Attachment, type Email } from 'postal-mime'
import type { IncomingFile } from '../../items/attachments.ts'
import { decodeText, isUtf16, mendWindows1252 } from '../../platform/decode.ts'
import { sha256 } from '../../platform/hash.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import { singleSpaced, truncate } from '../../protocol/text.ts'
import { LIMITS } from '../../protocol/values.ts'
import { textOfHtml } from './html-text.ts'

const OUTLOOK_SIGNATURE = 'd0cf11e0'
const MAX_HEADER_CHARACTERS = 10_000
const MAX_ID_CHARACTERS = 900
const EXTENSIONS: Record<string, string> = {
  'message/rfc822': 'eml',
  'text/plain': 'txt',
  'text/calendar': 'ics',
}

export interface Message {
  title: string
  body: string
  metadata: Record<string, string>
  /** The same for every copy of one message. */
  externalId: string
  files: IncomingFile[]
}

export async function readEmail(saved: Buffer): Promise<Message> {
  if (saved.toString('hex', 0, 4) === OUTLOOK_SIGNATURE) {
    throw notAnEmail('It is an Outlook .msg file. Save the message as .eml.')
  }
  const raw = rawMessage(saved)
  const email = await PostalMime.parse(Buffer.from(raw, 'latin1')).catch((error) => {
    throw notAnEmail(messageOf(error))
  })
  if (!email.from && !email.subject && !email.messageId) {
    throw notAnEmail('It has no From, Subject or Message-ID header. Give plain text as the body instead.')
  }
  return {
    title: tidy(singleSpaced(email.subject ?? '') || '(no subject)', LIMITS.titleCharacters),
    body: bodyOf(email),
    metadata: metadataOf(email),
    externalId: `email:${idOf(email, raw)}`,
    files: email.attachments.map(fileOf),
  }
}

/** A character for each byte, less what an editor or a mail store adds. Each part declares its own charset. */
function rawMessage(saved: Buffer): string {
  const bytes = isUtf16(saved) ? Buffer.from(decodeText(saved)) : saved
  const text = bytes.toString('latin1').replace(/^(\xef\xbb\xbf)*\s*(From .*\r?\n|\d+ *\n)?/, '')
  const lines = text.includes('\n') ? text.replace(/(?<!\r)\r{2,}\n/g, '\r\n') : text.replaceAll('\r', '\n')
  // Scripts call UTF-8 ASCII. Without the label, the parser goes by the bytes.
  return lines.replace(/^.*?\n\r?\n/s, (headers) => headers.replace(/;\s*charset="?us-ascii"?/i, ''))
}

function idOf(email: Email, raw: string): string {
  const messageId = email.messageId?.trim().replace(/^<|>$/g, '')
  if (messageId && messageId.length < MAX_ID_CHARACTERS) return messageId
  return sha256(messageId || raw.replaceAll('\r', ''))
}

/** The parser decodes with Node's own decoder, which in some releases takes Windows-1252 for Latin-1. */
function tidy(text: string, limit = Number.POSITIVE_INFINITY): string {
  return truncate(mendWindows1252(text), limit)
}

function bodyOf({ text, html }: Email): string {
  const body = text?.trim() ? text : textOfHtml(html ?? '')
  return tidy(body.replace(/\r\n?/g, '\n').trim())
}

function metadataOf({ from, to, cc, date }: Email): Record<string, string> {
  const headers = { From: listOf(from && [from]), To: listOf(to), Cc: listOf(cc), Date: date ?? '' }
  const present = Object.entries(headers).filter(([, value]) => value)
  return Object.fromEntries(present.map(([name, value]) => [name, tidy(value, MAX_HEADER_CHARACTERS)]))
}

function listOf(addresses: Address[] = []): string {
  return addresses
    .flatMap((entry) => entry.group ?? [entry])
    .map(({ name, address }) => (name && address ? `${name} <${address}>` : address || name))
    .join(', ')
}

/** A pasted screenshot often has no name, and needs an extension to be shown. */
function fileOf({ filename, mimeType, content }: Attachment, index: number): IncomingFile {
  const extension = EXTENSIONS[mimeType] ?? /\/(\w{1,8})$/.exec(mimeType)?.[1] ?? 'bin'
  return {
    name: tidy(filename || `attachment-${index + 1}.${extension}`, 255),
    contentType: truncate(mimeType, 255),
    content: typeof content === 'string' ? Buffer.from(content) : Buffer.from(new Uint8Array(content)),
  }
}

function notAnEmail(reason: string): HelmError {
  return new HelmError('invalid_input', `That file is not a saved email. ${reason}`)
}
