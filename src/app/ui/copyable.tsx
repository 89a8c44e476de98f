import { Copy } from 'lucide-react'
import type { ReactNode } from 'react'
import { toast } from 'sonner'
import { IconButton } from './button.tsx'
import { reportFailure } from './report-failure.ts'

interface CopyableProps {
  /** Ends "Copy …". */
  name: string
  text: string
  /** In place of a text that holds a secret. */
  shown?: string
}

/** Text that is needed somewhere else. */
export function Copyable({ name, text, shown = text }: CopyableProps): ReactNode {
  const copy = (): unknown => navigator.clipboard.writeText(text).then(() => toast('Copied'), reportFailure)
  return (
    <div className="flex min-w-0 items-center justify-between gap-2 rounded-md border bg-sunken pl-2.5">
      <code className="wrap-anywhere whitespace-pre-wrap py-1 font-mono text-xs">{shown}</code>
      <IconButton label={`Copy ${name}`} onClick={copy}>
        <Copy />
      </IconButton>
    </div>
  )
}
