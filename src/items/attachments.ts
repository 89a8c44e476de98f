import { lstatSync, readFileSync } from 'node:fs'
import { extname, join } from 'node:path'
import { ifExists } from '../platform/files.ts'
import { profileFolder } from '../platform/paths.ts'
import { HelmError } from '../protocol/errors.ts'
import { type Item, labelOf } from './item.ts'

/** The only types that a browser is allowed to show. */
const INLINE_TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.heic': 'image/heic',
  '.pdf': 'application/pdf',
}

const DOWNLOAD_TYPES: Record<string, string> = {
  '.txt': 'text/plain',
  '.csv': 'text/csv',
  '.json': 'application/json',
  '.zip': 'application/zip',
}

export function attachmentFolder(dataFolder: string, item: Item): string {
  return join(profileFolder(dataFolder, item.profileId), 'attachments', item.id)
}

/** The type comes from the extension, never from the sender. */
export function serveAttachment(dataFolder: string, item: Item, name: string): Response {
  const path = join(attachmentFolder(dataFolder, item), name)
  if (!/^[\w-][\w.-]*$/.test(name) || !ifExists(() => lstatSync(path))?.isFile()) {
    throw new HelmError('not_found', `${labelOf(item)} has no attachment "${name}".`)
  }
  const extension = extname(name).toLowerCase()
  const headers = {
    'Content-Type': INLINE_TYPES[extension] ?? DOWNLOAD_TYPES[extension] ?? 'application/octet-stream',
    'Content-Disposition': `${extension in INLINE_TYPES ? 'inline' : 'attachment'}; filename="${name}"`,
    'Content-Security-Policy': "sandbox; default-src 'none'",
    'X-Content-Type-Options': 'nosniff',
  }
  return new Response(readFileSync(path), { headers })
}
