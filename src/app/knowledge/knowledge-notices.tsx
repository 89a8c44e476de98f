import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { ItemDetail } from '../../protocol/items.ts'
import { plural } from '../../protocol/text.ts'
import { CommandButton } from '../commands/command-button.tsx'
import { useCommands } from '../commands/registry.ts'
import { Callout } from '../ui/callout.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { knowledge } from './client.ts'

/** Candidates that get nowhere without a person. */
export default function KnowledgeNotices({ item }: { item: ItemDetail }): ReactNode {
  const { id, knowledgeRecovery, knowledgeDeliveries = [] } = item
  const blocked = knowledgeDeliveries.filter(({ state, dismissedAt }) => state === 'blocked' && !dismissedAt)
  const recover = useMutation({ mutationFn: () => knowledge.recover(id), onError: reportFailure })
  const retry = useMutation({
    mutationFn: () => Promise.all(blocked.map((delivery) => knowledge.retry(id, delivery.id))),
    onError: reportFailure,
  })
  useCommands({
    'knowledge.recover': knowledgeRecovery && (() => recover.mutate()),
    'knowledge.retry': blocked.length > 0 && (() => retry.mutate()),
  })
  return (
    <>
      {knowledgeRecovery && (
        <Callout
          tone="amber"
          title={`${plural(knowledgeRecovery.candidateCount, 'knowledge candidate')} could not be saved`}
          text="The workspace has the only copy, so this Item can't be run again or cleaned until that is saved."
          action={
            <CommandButton command="knowledge.recover" isBusy={recover.isPending}>
              Recover delivery
            </CommandButton>
          }
        />
      )}
      {blocked.length > 0 && (
        <Callout
          tone="amber"
          title="What the agent proposed as knowledge is not delivered"
          text={`${blocked.at(-1)?.lastErrorMessage ?? ''} The work itself is not affected.`}
          action={
            <CommandButton command="knowledge.retry" isBusy={retry.isPending}>
              Retry delivery
            </CommandButton>
          }
        />
      )}
    </>
  )
}
