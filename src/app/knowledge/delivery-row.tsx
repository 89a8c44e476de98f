import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { deliveryNote, describeDestination, type KnowledgeDelivery } from '../../protocol/knowledge.ts'
import { formatTime, plural } from '../../protocol/text.ts'
import { Badge } from '../ui/badge.tsx'
import { Button } from '../ui/button.tsx'
import { Disclosure } from '../ui/disclosure.tsx'
import { Prose } from '../ui/prose.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Row } from '../ui/rows.tsx'
import { knowledge } from './client.ts'

interface DeliveryRowProps {
  delivery: KnowledgeDelivery
  /** For a list that holds several Items' deliveries. */
  itemLink?: ReactNode
}

export function DeliveryRow({ delivery, itemLink }: DeliveryRowProps): ReactNode {
  const { id, itemId, state, candidates, lastErrorMessage, nextAttemptAt, dismissedAt } = delivery
  const { text, tone } = deliveryNote(delivery)
  const act = useMutation({
    mutationFn: (action: 'retry' | 'dismiss'): Promise<unknown> => knowledge[action](itemId, id),
    onError: reportFailure,
  })
  const next = nextAttemptAt ? ` Helm tries again at ${formatTime(nextAttemptAt)}.` : ''
  return (
    <div>
      <Row
        title={
          <>
            {itemLink}
            {plural(candidates.length, 'candidate')} for {describeDestination(delivery)}
            <Badge tone={tone}>{text}</Badge>
          </>
        }
        detail={lastErrorMessage && <Prose text={`${lastErrorMessage}${next}`} />}
      >
        {state === 'blocked' && !dismissedAt && (
          <Button variant="quiet" onClick={() => act.mutate('dismiss')}>
            Dismiss
          </Button>
        )}
        {(state === 'blocked' || (state === 'pending' && lastErrorMessage)) && (
          <Button isBusy={act.isPending} onClick={() => act.mutate('retry')}>
            Retry delivery
          </Button>
        )}
      </Row>
      <div className="-mx-1.5 mt-1">
        {candidates.map(({ type, title, content }) => (
          <Disclosure
            key={`${type} ${title} ${content}`}
            summary={
              <>
                <span className="truncate">{title}</span>
                <span className="text-muted text-xs">{type}</span>
              </>
            }
          >
            <p className="wrap-anywhere whitespace-pre-wrap">{content}</p>
          </Disclosure>
        ))}
      </div>
    </div>
  )
}
