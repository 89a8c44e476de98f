import { clsx } from 'clsx'
import { ChevronRight } from 'lucide-react'
import { Collapsible } from 'radix-ui'
import type { ReactNode } from 'react'

interface DisclosureProps {
  summary: ReactNode
  startsOpen?: boolean
  className?: string
  children: ReactNode
}

/** A line that unfolds. What is folded away is not rendered. */
export function Disclosure({ summary, startsOpen, className, children }: DisclosureProps): ReactNode {
  return (
    <Collapsible.Root defaultOpen={startsOpen}>
      <Collapsible.Trigger
        className={clsx(
          'group flex min-h-7 w-full items-center gap-2 rounded-md px-1.5 text-left hover:bg-hover',
          className,
        )}
      >
        <ChevronRight
          aria-hidden
          className="text-muted transition-transform group-data-[state=open]:rotate-90"
        />
        {summary}
      </Collapsible.Trigger>
      <Collapsible.Content className="pt-1 pr-1.5 pb-2 pl-7">{children}</Collapsible.Content>
    </Collapsible.Root>
  )
}
