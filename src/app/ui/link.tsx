import { clsx } from 'clsx'
import type { ReactNode } from 'react'

export const UNDERLINED = 'underline decoration-muted/60 underline-offset-2 hover:decoration-current'

/** Leads to a route of the app. */
export function Link({
  to,
  className,
  children,
}: {
  to: string
  className?: string
  children: ReactNode
}): ReactNode {
  return (
    <a href={`#${to}`} className={clsx(UNDERLINED, className)}>
      {children}
    </a>
  )
}
