import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Note } from '../../protocol/cards.ts'
import type { ItemDetail, Neighbour } from '../../protocol/items.ts'
import type { Blocker } from '../../protocol/plans.ts'
import { STATUS_NAMES } from '../../protocol/values.ts'
import { CommandButton } from '../commands/command-button.tsx'
import { itemPath } from '../state/route.ts'
import { IconButton } from '../ui/button.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Section } from '../ui/section.tsx'
import { StatusIcon } from '../ui/status-icon.tsx'
import { TEXT_TONES } from '../ui/tones.ts'
import { removeLink } from './linking.ts'

const REASONS: Partial<Record<Blocker['reason'], Note>> = {
  cancelled: { text: 'Cancelled', tone: 'amber' },
  landing: { text: 'Done; looking for its commits', tone: 'gray' },
  unlanded: { text: 'Done, but not in the base', tone: 'amber' },
}

/** What the Item waits for, and what waits for it. Nothing while it has no link. */
export function Dependencies({ item }: { item: ItemDetail }): ReactNode {
  const { blockers, dependants } = item
  if (blockers.length + dependants.length === 0) return null
  const actions = (
    <div className="ml-auto flex">
      <CommandButton command="item.addBlocker" variant="quiet" aria-label="Add a blocker">
        <Plus aria-hidden /> Blocker
      </CommandButton>
      <CommandButton command="item.addDependant" variant="quiet" aria-label="Add a dependant">
        <Plus aria-hidden /> Dependant
      </CommandButton>
      <CommandButton command="app.graph" variant="quiet">
        Graph
      </CommandButton>
    </div>
  )
  return (
    <Section title="Dependencies" aside={actions}>
      <div className="divide-y rounded-lg border">
        <LinkList title="Depends on">
          {blockers.map((other) => (
            <LinkRow
              key={other.id}
              other={other}
              note={REASONS[item.blockedBy.find(({ id }) => id === other.id)?.reason ?? 'open']}
              remove={() => removeLink(item, other)}
            />
          ))}
        </LinkList>
        <LinkList title="Needed by">
          {dependants.map((other) => (
            <LinkRow key={other.id} other={other} remove={() => removeLink(other, item)} />
          ))}
        </LinkList>
      </div>
    </Section>
  )
}

function LinkList({ title, children }: { title: string; children: ReactNode[] }): ReactNode {
  if (children.length === 0) return null
  return (
    <div className="flex @max-lg:flex-col py-1 pr-1 @max-lg:pl-1 pl-4">
      <h3 className="w-22 shrink-0 @max-lg:pl-2 text-muted leading-8">{title}</h3>
      <ul aria-label={title} className="min-w-0 grow">
        {children}
      </ul>
    </div>
  )
}

function LinkRow({
  other,
  note,
  remove,
}: {
  other: Neighbour
  note?: Note
  remove(): Promise<void>
}): ReactNode {
  const { text, tone } = note ?? { text: STATUS_NAMES[other.status], tone: 'gray' }
  return (
    <li className="flex items-center gap-1">
      <a
        href={`#${itemPath(other.id)}`}
        className="flex h-8 min-w-0 grow items-center gap-2 rounded-md px-2 hover:bg-hover"
      >
        <StatusIcon status={other.status} />
        <span className="shrink-0 text-muted">{other.number}</span>
        <span className="grow truncate">{other.title}</span>
        <span className={`shrink-0 text-xs ${TEXT_TONES[tone]}`}>{text}</span>
      </a>
      <IconButton
        label={`Remove the link with ${other.number}`}
        onClick={() => remove().catch(reportFailure)}
      >
        <X />
      </IconButton>
    </li>
  )
}
