import type { ReactNode } from 'react'
import { Disclosure } from '../ui/disclosure.tsx'
import { Age } from '../ui/time.tsx'

export function FoldedRows({ children }: { children: ReactNode }): ReactNode {
  return <div className="divide-y rounded-lg border *:p-1">{children}</div>
}

interface FoldedRowProps {
  title: string
  detail: string
  badge: ReactNode
  at: string
  startsOpen?: boolean | undefined
  children: ReactNode
}

/** A record that has no page of its own, and unfolds in its list. */
export function FoldedRow({ title, detail, badge, at, startsOpen, children }: FoldedRowProps): ReactNode {
  const summary = (
    <>
      <span className="min-w-0 grow py-1">
        <span className="block truncate font-medium">{title}</span>
        <span className="block truncate text-muted text-xs">{detail}</span>
      </span>
      {badge}
      <Age iso={at} className="mr-1.5 w-9 shrink-0 text-right text-muted text-xs tabular-nums" />
    </>
  )
  return (
    <Disclosure summary={summary} startsOpen={startsOpen}>
      <div className="flex flex-col gap-3 pr-3">{children}</div>
    </Disclosure>
  )
}
