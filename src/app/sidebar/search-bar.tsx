import { ListFilter, Search, X } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useRef, useState } from 'react'
import { useCommands } from '../commands/registry.ts'
import { COMMANDS } from '../commands/table.ts'
import { useProjectSlugs } from '../daemon/queries.ts'
import { ProjectMark } from '../frame/project-mark.tsx'
import { itemPath, navigate } from '../state/route.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { Menu, MenuChoice, MenuLabel, MenuSeparator } from '../ui/menu.tsx'
import { TextInput } from '../ui/text-input.tsx'
import { TRAITS, type Trait, useList } from './list-state.ts'
import { inSidebar } from './visibility.ts'

function onSearchKey(event: KeyboardEvent<HTMLInputElement>): void {
  if (event.nativeEvent.isComposing) return
  if (event.key === 'Escape') useList.setState({ search: '' })
  const [first] = useList.getState().order
  if ((event.key !== 'Enter' && event.key !== 'ArrowDown') || !first) return
  event.currentTarget.blur()
  navigate(itemPath(first.id))
}

export function SearchBar(): ReactNode {
  const search = useList((list) => list.search)
  const project = useList((list) => list.project)
  const trait = useList((list) => list.trait)
  const slugs = useProjectSlugs() ?? []
  const input = useRef<HTMLInputElement>(null)
  const [isFiltering, setFiltering] = useState(false)
  useCommands({
    'list.search': inSidebar(() => input.current?.select()),
    'list.filter': inSidebar(() => setFiltering(true)),
  })

  const filterButton = (
    <IconButton label="Filter" keys={COMMANDS['list.filter'].keys}>
      <ListFilter />
    </IconButton>
  )
  return (
    <search className="shrink-0 px-2 pb-1">
      <div className="relative flex gap-1">
        <Search aria-hidden className="pointer-events-none absolute top-1.5 left-2 text-muted" />
        <TextInput
          ref={input}
          aria-label="Search"
          placeholder="Search"
          className="pl-8"
          value={search}
          onChange={(event) => useList.setState({ search: event.target.value })}
          onKeyDown={onSearchKey}
        />
        <Menu align="end" trigger={filterButton} isOpen={isFiltering} onOpenChange={setFiltering}>
          <MenuLabel>Project</MenuLabel>
          {slugs.map((slug) => (
            <MenuChoice
              key={slug}
              isChosen={slug === project}
              onSelect={() => useList.setState({ project: slug === project ? null : slug })}
            >
              <ProjectMark slug={slug} /> {slug}
            </MenuChoice>
          ))}
          <MenuSeparator />
          <MenuLabel>Show only</MenuLabel>
          {(Object.keys(TRAITS) as Trait[]).map((name) => (
            <MenuChoice
              key={name}
              isChosen={name === trait}
              onSelect={() => useList.setState({ trait: name === trait ? null : name })}
            >
              {TRAITS[name].label}
            </MenuChoice>
          ))}
        </Menu>
      </div>
      {(project || trait) && (
        <div className="mt-1.5 flex flex-wrap gap-1">
          {project && <ActiveFilter label={project} onRemove={() => useList.setState({ project: null })} />}
          {trait && (
            <ActiveFilter label={TRAITS[trait].label} onRemove={() => useList.setState({ trait: null })} />
          )}
        </div>
      )}
    </search>
  )
}

function ActiveFilter({ label, onRemove }: { label: string; onRemove(): void }): ReactNode {
  return (
    <Button aria-label={`Remove the filter ${label}`} className="font-normal text-xs" onClick={onRemove}>
      {label} <X aria-hidden className="-mr-1 text-muted" />
    </Button>
  )
}
