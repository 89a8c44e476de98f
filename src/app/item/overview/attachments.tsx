import { useQuery } from '@tanstack/react-query'
import { clsx } from 'clsx'
import { Link, Paperclip } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { storedNameOf, type TaskAttachment } from '../../../protocol/items.ts'
import { fetchAttachment } from '../../daemon/client.ts'
import { Button } from '../../ui/button.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { ExternalLink } from '../../ui/external-link.tsx'
import { reportFailure } from '../../ui/report-failure.ts'
import { useObjectUrl } from '../../ui/use-object-url.ts'

const KEEP_DOWNLOAD_MS = 60_000

export function isShownImage(attachment: TaskAttachment): boolean {
  return /\.(png|jpe?g|gif|webp)$/i.test(storedNameOf(attachment) ?? '')
}

/** Saved and never opened, since a file opened from here would have the app's origin. */
async function download({ url, name }: TaskAttachment): Promise<void> {
  const href = URL.createObjectURL(await fetchAttachment(url))
  Object.assign(document.createElement('a'), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS)
}

export function AttachmentImage({
  attachment,
  className,
}: {
  attachment: TaskAttachment
  className: string
}): ReactNode {
  const { data } = useQuery({
    queryKey: ['attachment', attachment.url],
    queryFn: () => fetchAttachment(attachment.url),
    gcTime: 30_000,
  })
  const source = useObjectUrl(data)
  if (!source) return <span className="text-muted">{attachment.name}</span>
  return (
    <img src={source} alt={attachment.name} className={clsx('max-w-full rounded-md border', className)} />
  )
}

export function Attachments({ attachments }: { attachments: TaskAttachment[] }): ReactNode {
  const [enlarged, setEnlarged] = useState<TaskAttachment | null>(null)
  return (
    <>
      <ul aria-label="Attachments" className="flex flex-wrap items-end gap-2">
        {attachments.map((attachment) => (
          <li key={attachment.url} className="flex max-w-full">
            {isShownImage(attachment) ? (
              <button
                type="button"
                className="cursor-zoom-in rounded-md"
                onClick={() => setEnlarged(attachment)}
              >
                <AttachmentImage attachment={attachment} className="h-24 min-w-12 max-w-56 object-cover" />
              </button>
            ) : (
              <FileLink attachment={attachment} />
            )}
          </li>
        ))}
      </ul>
      {enlarged && (
        <Dialog title={enlarged.name} width="wide" onClose={() => setEnlarged(null)}>
          <AttachmentImage attachment={enlarged} className="mx-auto" />
          <Button className="mt-3" onClick={() => download(enlarged).catch(reportFailure)}>
            Save
          </Button>
        </Dialog>
      )}
    </>
  )
}

function FileLink({ attachment }: { attachment: TaskAttachment }): ReactNode {
  if (storedNameOf(attachment)) {
    return (
      <Button className="max-w-72 font-normal" onClick={() => download(attachment).catch(reportFailure)}>
        <Paperclip aria-hidden className="text-muted" />
        <span className="truncate">{attachment.name}</span>
      </Button>
    )
  }
  return (
    <span className="flex min-h-7 items-center gap-1.5">
      <Link aria-hidden className="text-muted" />
      <ExternalLink href={attachment.url}>{attachment.name}</ExternalLink>
      <span className="text-muted text-xs">{attachment.problem}</span>
    </span>
  )
}
