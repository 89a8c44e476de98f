import type { ReactNode } from 'react'

interface HeaderProps {
  /** What stands above the title. */
  facts: ReactNode
  title: string
  /** What can be done. */
  children?: ReactNode
}

/** The head of one thing's page. */
export function Header({ facts, title, children }: HeaderProps): ReactNode {
  return (
    <header className="shrink-0 border-b px-8 pt-2.5 pb-4">
      <div className="flex min-h-7 flex-wrap items-center gap-2 text-muted">
        {facts}
        <div className="ml-auto flex items-center gap-2 text-ink">{children}</div>
      </div>
      <h1 className="wrap-anywhere mt-2 line-clamp-2 font-semibold text-xl tracking-tight">{title}</h1>
    </header>
  )
}

interface PageBarProps {
  title: ReactNode
  /** What narrows the page, such as its project. */
  scope?: ReactNode
  /** What can be done. */
  children?: ReactNode
}

/** The head of a page that is about no one thing. */
export function PageBar({ title, scope, children }: PageBarProps): ReactNode {
  return (
    <header className="flex min-h-12 shrink-0 flex-wrap items-center gap-x-3 gap-y-1 border-b px-8 py-2">
      <h1 className="flex min-w-0 items-center gap-1.5 font-semibold text-lg tracking-tight">{title}</h1>
      {scope}
      <div className="ml-auto flex items-center gap-2">{children}</div>
    </header>
  )
}
