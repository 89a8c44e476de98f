import type { ReactNode } from 'react'
import { useBoard } from '../daemon/board.ts'
import { useProfiles } from '../daemon/queries.ts'
import { Button } from '../ui/button.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { switchProfile } from './switch-profile.ts'

/** For a link into a Profile. A switch changes what the queue runs, so a link only offers it. */
export function InProfile({
  profileId,
  children,
}: {
  profileId: string | null
  children: ReactNode
}): ReactNode {
  const activeId = useBoard((board) => board.profileId)
  const listing = useProfiles()
  if (profileId === null || profileId === activeId) return children
  return (
    <Loaded query={listing}>
      {({ profiles }) => {
        const profile = profiles.find(({ id }) => id === profileId)
        if (!profile)
          return (
            <EmptyState title="There is no such Profile" text="The link may come from another machine." />
          )
        return (
          <EmptyState
            title={`This Item is in ${profile.name}`}
            text="Runs in this Profile go on after a switch. Its queue waits."
          >
            <Button variant="primary" autoFocus onClick={() => switchProfile(profile.id)}>
              Switch to {profile.name}
            </Button>
          </EmptyState>
        )
      }}
    </Loaded>
  )
}
