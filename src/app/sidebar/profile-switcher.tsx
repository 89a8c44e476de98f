import { ChevronsUpDown, LoaderCircle, ShipWheel } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useCommands } from '../commands/registry.ts'
import { useProfiles } from '../daemon/queries.ts'
import { switchProfile } from '../frame/switch-profile.ts'
import { navigate } from '../state/route.ts'
import { Badge } from '../ui/badge.tsx'
import { Menu, MenuChoice, MenuItem, MenuLabel, MenuSeparator } from '../ui/menu.tsx'
import { inSidebar } from './visibility.ts'

export function ProfileSwitcher(): ReactNode {
  const { data } = useProfiles()
  const [isOpen, setOpen] = useState(false)
  useCommands({ 'app.profiles': inSidebar(() => setOpen(true)) })
  if (!data) return null

  const { profiles, activeProfileId, running } = data
  const elsewhere = profiles.reduce(
    (sum, { id }) => sum + (id === activeProfileId ? 0 : (running[id] ?? 0)),
    0,
  )
  const trigger = (
    <button type="button" className="flex h-8 min-w-0 items-center gap-2 rounded-md px-2 hover:bg-hover">
      <ShipWheel aria-hidden />
      <span className="sr-only">Profile:</span>
      <span className="truncate font-semibold">
        {profiles.find(({ id }) => id === activeProfileId)?.name}
      </span>
      {elsewhere > 0 && (
        <span
          title={`${elsewhere} running in other Profiles`}
          className="flex shrink-0 items-center gap-1 text-blue text-xs tabular-nums"
        >
          <LoaderCircle aria-hidden />
          {elsewhere}
          <span className="sr-only"> elsewhere</span>
        </span>
      )}
      <ChevronsUpDown aria-hidden className="text-muted text-xs" />
    </button>
  )

  return (
    <Menu trigger={trigger} isOpen={isOpen} onOpenChange={setOpen}>
      <MenuLabel>Profiles</MenuLabel>
      {profiles
        .filter(({ id, archivedAt }) => archivedAt === null || running[id])
        .map(({ id, name }) => (
          <MenuChoice key={id} isChosen={id === activeProfileId} onSelect={() => switchProfile(id)}>
            <span className="grow truncate">{name}</span>
            {running[id] && <Badge tone="blue">{running[id]} running</Badge>}
          </MenuChoice>
        ))}
      <MenuSeparator />
      <MenuItem onSelect={() => navigate('/settings/profiles')}>Manage Profiles</MenuItem>
    </Menu>
  )
}
