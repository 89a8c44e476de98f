import { Ellipsis } from 'lucide-react'
import { Fragment, type ReactNode } from 'react'
import type { ItemDetail } from '../../protocol/items.ts'
import { formatCost } from '../../protocol/text.ts'
import { STATUS_NAMES } from '../../protocol/values.ts'
import { CommandButton, CommandMenuItem } from '../commands/command-button.tsx'
import type { CommandId } from '../commands/table.ts'
import { ProjectMark } from '../frame/project-mark.tsx'
import type { ItemTab } from '../state/route.ts'
import { IconButton } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { ExternalLink } from '../ui/external-link.tsx'
import { Menu, MenuSeparator } from '../ui/menu.tsx'
import { Spinner } from '../ui/spinner.tsx'
import { StatusIcon } from '../ui/status-icon.tsx'
import { ItemDialogs } from './item-dialogs.tsx'
import { type ItemCommandId, isInPlanning, offersFor, stepsFor } from './offers.ts'
import { useItemCommands } from './use-item-commands.ts'

/** As a step, a command is named for what it does to this Item. */
function titleOfStep(id: CommandId, item: ItemDetail): string | undefined {
  const titles: Partial<Record<CommandId, string | false>> = {
    'view.changes': 'Review changes',
    'view.compare': 'Compare and choose',
    'item.plan': isInPlanning(item) && 'Continue planning',
    'item.start': item.executionMode === 'loop' && 'Start the loop',
  }
  return titles[id] || undefined
}

/** The menu begins with what moves the work on, which is whatever is not listed here. */
const LATER_GROUPS: ItemCommandId[][] = [
  ['item.addBlocker', 'item.addDependant'],
  [
    'item.editor',
    'item.terminal',
    'item.okena',
    'item.takeOver',
    'item.viewPr',
    'item.viewSource',
    'item.copy',
  ],
  [
    'item.refresh',
    'item.triage',
    'item.nameTitle',
    'item.nameBranch',
    'item.sourceTask',
    'item.clean',
    'item.restore',
  ],
  ['item.manual', 'item.reopen', 'item.done', 'item.reject', 'item.cancel', 'item.drop'],
]

function groupOf(id: ItemCommandId | undefined): number {
  return LATER_GROUPS.findIndex((group) => group.some((member) => member === id))
}

export function ItemHeader({ item, tab }: { item: ItemDetail; tab: ItemTab }): ReactNode {
  const offers = offersFor(item)
  const { primary, others } = stepsFor(item, tab)
  const { busyWith, error, dismissError } = useItemCommands(item, primary)
  const isBusyUnseen = busyWith !== null && busyWith !== primary && !others.includes(busyWith)
  const inMenu = (Object.keys(offers) as ItemCommandId[])
    .filter((id) => offers[id] && id !== primary && !others.includes(id))
    .sort((first, second) => groupOf(first) - groupOf(second))

  return (
    <header className="shrink-0 px-8 pt-2.5 pb-1">
      <div className="flex min-h-7 flex-wrap items-center gap-x-2 gap-y-1">
        <Facts item={item} />
        <div className="ml-auto flex flex-wrap items-center justify-end gap-2">
          {others.map((id) => (
            <CommandButton key={id} command={id} isBusy={busyWith === id}>
              {titleOfStep(id, item)}
            </CommandButton>
          ))}
          {/* The answer box has its own button. */}
          {primary && primary !== 'item.answer' && (
            <CommandButton command={primary} variant="primary" isBusy={busyWith === primary}>
              {titleOfStep(primary, item)}
            </CommandButton>
          )}
          <Menu
            align="end"
            trigger={
              <IconButton label="More actions">{isBusyUnseen ? <Spinner /> : <Ellipsis />}</IconButton>
            }
          >
            {inMenu.map((id, index) => (
              <Fragment key={id}>
                {index > 0 && groupOf(id) !== groupOf(inMenu[index - 1]) && <MenuSeparator />}
                <CommandMenuItem command={id} />
              </Fragment>
            ))}
          </Menu>
        </div>
      </div>
      <h1
        title={item.title}
        className="wrap-anywhere mt-2 line-clamp-2 font-semibold text-xl tracking-tight max-lg:text-lg"
      >
        {item.displayName ?? item.title}
      </h1>
      <Failure error={error} onDismiss={dismissError} className="mt-2" />
      <ItemDialogs item={item} />
    </header>
  )
}

function Facts({ item }: { item: ItemDetail }): ReactNode {
  const { source, costUsd } = item
  return (
    <div className="flex min-w-0 grow items-center gap-4 whitespace-nowrap text-muted">
      <span role="status" className="flex items-center gap-1.5 font-medium text-ink">
        <span aria-hidden className="flex">
          <StatusIcon status={item.status} />
        </span>
        {STATUS_NAMES[item.status]}
      </span>
      <span>{item.number}</span>
      <span className="flex min-w-0 items-center gap-1.5">
        <ProjectMark slug={item.projectSlug} />
        <span className="truncate">{item.projectSlug ?? 'No project'}</span>
      </span>
      {item.planType && <span className="capitalize">{item.planType}</span>}
      {item.executionMode === 'loop' && <span>Loop</span>}
      {source && (
        <ExternalLink href={source.url} className="max-w-40 truncate">
          {source.provider}
        </ExternalLink>
      )}
      {costUsd !== null && <span className="tabular-nums">{formatCost(costUsd)}</span>}
    </div>
  )
}
