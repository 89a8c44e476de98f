import { useMutation, useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { Config } from '../../../protocol/config.ts'
import { useProfiles } from '../../daemon/queries.ts'
import { knowledge } from '../../knowledge/client.ts'
import { DeliveryRow } from '../../knowledge/delivery-row.tsx'
import { itemPath } from '../../state/route.ts'
import { Button } from '../../ui/button.tsx'
import { Link } from '../../ui/link.tsx'
import { Loaded } from '../../ui/loaded.tsx'
import { reportFailure } from '../../ui/report-failure.ts'
import { Rows } from '../../ui/rows.tsx'
import { Section } from '../../ui/section.tsx'
import { Heading } from '../heading.tsx'
import { Bindings } from './bindings.tsx'
import { Providers } from './providers.tsx'

export function KnowledgeSection({ config }: { config: Config }): ReactNode {
  return (
    <>
      <Heading
        title="Knowledge"
        text="A bound project gets a brief from Hold before it is planned or run, and its agents propose what they learn."
      />
      <Loaded query={useProfiles()}>
        {(listing) => (
          <>
            <Providers providers={config.knowledge?.providers ?? []} profiles={listing.profiles} />
            <Bindings listing={listing} />
            <Undelivered profileId={listing.activeProfileId} />
          </>
        )}
      </Loaded>
    </>
  )
}

function Undelivered({ profileId }: { profileId: string }): ReactNode {
  const { data: deliveries = [] } = useQuery({
    queryKey: ['knowledge', profileId],
    queryFn: () => knowledge.undelivered(),
  })
  const blocked = deliveries.filter(({ state }) => state === 'blocked')
  const retryAll = useMutation({
    mutationFn: () => Promise.all(blocked.map(({ itemId, id }) => knowledge.retry(itemId, id))),
    onError: reportFailure,
  })
  if (deliveries.length === 0) return null
  // One cause, such as a revoked token, blocks a whole night's.
  const retryButton = blocked.length > 1 && (
    <Button className="ml-auto" isBusy={retryAll.isPending} onClick={() => retryAll.mutate()}>
      Retry all
    </Button>
  )
  return (
    <Section title="Not delivered yet" aside={retryButton}>
      <Rows>
        {deliveries.map((delivery) => (
          <DeliveryRow
            key={delivery.id}
            delivery={delivery}
            itemLink={
              <Link to={itemPath(delivery.itemId)} className="text-muted">
                {delivery.itemNumber}
              </Link>
            }
          />
        ))}
      </Rows>
    </Section>
  )
}
