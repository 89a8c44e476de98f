import { clsx } from 'clsx'
import { Check, Copy } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { IconButton } from './button.tsx'
import { reportFailure } from './report-failure.ts'

const COPIED_FOR_MS = 1_500
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it is for
const ESCAPE_CODES = /\u001b(\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b\n]*(\u0007|\u001b\\))/g

export function withoutEscapeCodes(text: string): string {
  return text.replace(ESCAPE_CODES, '')
}

export function CopyButton({ text, className }: { text: string; className?: string }): ReactNode {
  const [isCopied, setCopied] = useState(false)
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text)
    setCopied(true)
    setTimeout(() => setCopied(false), COPIED_FOR_MS)
  }
  return (
    <IconButton
      label={isCopied ? 'Copied' : 'Copy'}
      onClick={() => copy().catch(reportFailure)}
      className={className}
    >
      {isCopied ? <Check /> : <Copy />}
    </IconButton>
  )
}

/** What a program printed, or what it was sent. `label` is for screen readers. */
export function Output({
  label,
  text,
  className,
}: {
  label: string
  text: string
  className?: string
}): ReactNode {
  return (
    <div className="group/output relative">
      <section
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it
        tabIndex={0}
        className={clsx('max-h-96 overflow-y-auto rounded-md border bg-sunken py-2 pr-9 pl-3', className)}
      >
        <pre className="wrap-anywhere whitespace-pre-wrap font-mono text-xs">{withoutEscapeCodes(text)}</pre>
      </section>
      <CopyButton
        text={text}
        className="absolute top-1 right-1 opacity-0 focus-visible:opacity-100 group-hover/output:opacity-100"
      />
    </div>
  )
}
