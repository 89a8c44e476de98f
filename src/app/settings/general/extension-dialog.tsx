import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { formatTime } from '../../../protocol/text.ts'
import { client } from '../../daemon/client.ts'
import { useStatus } from '../../daemon/queries.ts'
import { Copyable } from '../../ui/copyable.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { Loaded } from '../../ui/loaded.tsx'

export function ExtensionDialog({ onClose }: { onClose(): void }): ReactNode {
  const folder = useStatus().data?.daemon.extensionFolder ?? ''
  // Each opening gets a code of its own.
  const pairing = useQuery({
    queryKey: ['pairing-code'],
    queryFn: () => client.pairingCode('extension'),
    gcTime: 0,
  })
  return (
    <Dialog title="Pair the Chrome extension" width="narrow" onClose={onClose}>
      <Loaded query={pairing}>
        {({ code, expiresAt }) => (
          <ol className="list-decimal space-y-4 pl-5 marker:text-muted *:space-y-1.5">
            <li>
              <p>Open this in Chrome, and turn on Developer mode.</p>
              <Copyable name="the page's address" text="chrome://extensions" />
            </li>
            <li>
              <p>Choose “Load unpacked”, and pick this folder.</p>
              <Copyable name="the folder" text={folder} />
            </li>
            <li>
              <p>Open Helm from the toolbar, and enter this address and code.</p>
              <Copyable name="Helm's address" text={location.origin} />
              <Copyable name="the code" text={code} />
              <p className="text-muted text-xs">It works once, until {formatTime(expiresAt)}.</p>
            </li>
          </ol>
        )}
      </Loaded>
    </Dialog>
  )
}
