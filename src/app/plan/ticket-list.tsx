import { Bot, CircleCheck, CircleDashed, type LucideIcon, User } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Ticket, TicketView } from '../../protocol/plans.ts'
import { listSome } from '../../protocol/text.ts'
import { itemPath } from '../state/route.ts'
import { ExternalLink } from '../ui/external-link.tsx'
import { Link } from '../ui/link.tsx'

const LOOKS: Record<Ticket['state'], [Icon: LucideIcon, label: string, className: string]> = {
  agent: [Bot, 'For an agent', 'text-muted'],
  human: [User, 'For a person', 'text-amber'],
  other: [CircleDashed, 'Not ready', 'text-muted'],
  done: [CircleCheck, 'Done', 'text-green'],
}

export function canBecomeItem({ state, item }: TicketView): boolean {
  return state !== 'done' && item === null
}

/** `03` of `03-charge-the-card`. */
function shorten(name: string): string {
  return /^\d+(?=-)/.exec(name)?.[0] ?? name
}

export function TicketList({ tickets }: { tickets: TicketView[] }): ReactNode {
  return (
    <ul aria-label="Tickets" className="divide-y rounded-lg border">
      {tickets.map(({ name, title, state, blockedBy, url, item }) => {
        const [Icon, label, className] = LOOKS[state]
        return (
          <li key={name} className="flex h-9 items-center gap-2 whitespace-nowrap px-3">
            <Icon aria-hidden className={className} />
            <ExternalLink
              href={url ?? undefined}
              className="max-w-32 shrink-0 truncate text-muted tabular-nums"
            >
              {shorten(name)}
            </ExternalLink>
            <span title={title} className="truncate">
              {title}
            </span>
            <span className="grow basis-0 truncate text-muted text-xs">
              {state !== 'done' && blockedBy.length > 0 && `after ${listSome(blockedBy.map(shorten), 3)}`}
            </span>
            {item ? (
              <Link to={itemPath(item.id)} className="text-xs">
                {item.number}
              </Link>
            ) : (
              <span className={`text-xs ${className}`}>{label}</span>
            )}
          </li>
        )
      })}
    </ul>
  )
}
