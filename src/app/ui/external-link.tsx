import { clsx } from 'clsx'
import type { ReactNode } from 'react'
import { UNDERLINED } from './link.tsx'

function isWebAddress(url: string | null | undefined): url is string {
  return /^(https?:\/\/|mailto:)/i.test(url ?? '')
}

export function openExternal(url: string): void {
  if (isWebAddress(url)) open(url, '_blank', 'noopener,noreferrer')
}

/** Plain text, when the address is none that is safe to follow. */
export function ExternalLink({
  href,
  className,
  children,
}: {
  href: string | null | undefined
  className?: string
  children: ReactNode
}): ReactNode {
  if (!isWebAddress(href)) return <span className={className}>{children}</span>
  return (
    <a href={href} target="_blank" rel="noopener noreferrer" className={clsx(UNDERLINED, className)}>
      {children}
    </a>
  )
}
