import { Tabs } from 'radix-ui'
import { lazy, type ReactNode, Suspense, useEffect } from 'react'
import { codeOf } from '../../protocol/errors.ts'
import type { ItemDetail } from '../../protocol/items.ts'
import { CommandButton } from '../commands/command-button.tsx'
import { type Handlers, useCommands } from '../commands/registry.ts'
import { COMMANDS } from '../commands/table.ts'
import { useItem } from '../daemon/queries.ts'
import { readAgain } from '../daemon/query-client.ts'
import { LinkCommands } from '../links/link-commands.tsx'
import { useDraft } from '../state/drafts.ts'
import { ITEM_TABS, type ItemTab, itemPath, navigate } from '../state/route.ts'
import { EmptyState } from '../ui/empty-state.tsx'
import { Loaded, Loading } from '../ui/loaded.tsx'
import { AnswerBox } from './answer-box.tsx'
import { ApplyCommand } from './apply-command.tsx'
import { AttemptsTab } from './attempts-tab.tsx'
import { contextDraftKey } from './context/context-draft.ts'
import { ContextTab } from './context/context-tab.tsx'
import { FollowUp } from './follow-up.tsx'
import { ItemHeader } from './item-header.tsx'
import { LogsTab } from './logs-tab.tsx'
import { isAsking } from './offers.ts'
import { OverviewTab } from './overview/overview-tab.tsx'
import { TimelineTab } from './timeline/timeline-tab.tsx'

const TABS: Record<ItemTab, (props: { item: ItemDetail }) => ReactNode> = {
  overview: OverviewTab,
  changes: lazy(() => import('../review/changes-tab.tsx')),
  timeline: TimelineTab,
  attempts: AttemptsTab,
  logs: LogsTab,
  context: ContextTab,
  compare: lazy(() => import('../compare/compare-tab.tsx')),
}

export function ItemPage({ reference, tab }: { reference: string; tab: ItemTab }): ReactNode {
  const query = useItem(reference)
  const id = query.data?.id
  // Pushed events name an Item by its id, so a number in the address gives way to that.
  useEffect(() => {
    if (id && id !== reference) navigate(itemPath(id, tab), { replace: true })
  }, [id, reference, tab])

  // A person who comes back from a terminal may have committed there, which the daemon notices when asked.
  useEffect(() => {
    const look = (): void => readAgain({ queryKey: ['item', reference, 'detail'] })
    addEventListener('focus', look)
    return () => removeEventListener('focus', look)
  }, [reference])

  if (codeOf(query.error) === 'not_found') {
    return (
      <EmptyState title="There is no such Item in this Profile">
        <CommandButton command="app.profiles" />
      </EmptyState>
    )
  }
  return <Loaded query={query}>{(item) => <ItemView item={item} tab={tab} />}</Loaded>
}

function tabsOf(item: ItemDetail): ItemTab[] {
  const lacks: Partial<Record<ItemTab, boolean>> = {
    context: item.kind !== 'solve',
    compare: item.group === null,
  }
  return ITEM_TABS.filter((tab) => !lacks[tab])
}

function ItemView({ item, tab: asked }: { item: ItemDetail; tab: ItemTab }): ReactNode {
  const tabs = tabsOf(item)
  const tab = tabs.includes(asked) ? asked : 'overview'
  const [contextDraft] = useDraft(contextDraftKey(item.id))
  const show = (name: ItemTab): void => navigate(itemPath(item.id, name), { replace: true })
  useCommands(Object.fromEntries(tabs.map((name) => [`view.${name}`, () => show(name)])) as Handlers)
  const showBeside = (step: 1 | -1): void => show(tabs.at((tabs.indexOf(tab) + step) % tabs.length) ?? tab)
  useCommands({ 'view.nextTab': () => showBeside(1), 'view.previousTab': () => showBeside(-1) })
  const Content = TABS[tab]

  return (
    <Tabs.Root
      value={tab}
      onValueChange={(name) => show(name as ItemTab)}
      className="flex min-h-0 grow flex-col"
    >
      <ItemHeader item={item} tab={tab} />
      <Tabs.List
        aria-label="Views of the Item"
        className="@container flex shrink-0 flex-wrap border-b pr-1 pl-6"
      >
        {tabs.map((name) => (
          <Tabs.Trigger
            key={name}
            value={name}
            className="relative mr-1 @max-[450px]:-mr-1 flex h-9 items-center gap-1.5 whitespace-nowrap rounded-md px-2 text-muted after:absolute after:inset-x-2 after:-bottom-px after:h-0.5 hover:text-ink focus-visible:-outline-offset-2 data-[state=active]:text-ink data-[state=active]:after:bg-ink"
          >
            {COMMANDS[`view.${name}`].title}
            {name === 'context' && contextDraft !== undefined && (
              <span role="img" aria-label="unsaved" className="size-1.5 rounded-full bg-amber" />
            )}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <AnswerBox item={item} />
      <Tabs.Content value={tab} tabIndex={-1} className="flex min-h-0 grow flex-col outline-none">
        <Suspense fallback={<Loading />}>
          <Content item={item} />
        </Suspense>
      </Tabs.Content>
      {!isAsking(item) && <FollowUp item={item} isShown={tab === 'overview' || tab === 'timeline'} />}
      <ApplyCommand item={item} />
      <LinkCommands item={item} blockers={item.blockers} dependants={item.dependants} />
    </Tabs.Root>
  )
}
