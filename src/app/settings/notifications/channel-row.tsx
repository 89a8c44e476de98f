import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { toast } from 'sonner'
import { CHANNEL_LABELS, type ChannelStatus } from '../../../protocol/notifications.ts'
import type { Tone } from '../../../protocol/values.ts'
import { notificationClient } from '../../frame/notifications.ts'
import { Badge } from '../../ui/badge.tsx'
import { Button } from '../../ui/button.tsx'
import { Prose } from '../../ui/prose.tsx'
import { reportFailure } from '../../ui/report-failure.ts'
import { Row } from '../../ui/rows.tsx'

const LOOKS: Record<ChannelStatus['state'], { label: string; tone: Tone }> = {
  off: { label: 'Off', tone: 'gray' },
  incomplete: { label: 'Incomplete', tone: 'amber' },
  stopped: { label: 'Stopped', tone: 'gray' },
  starting: { label: 'Starting', tone: 'blue' },
  on: { label: 'On', tone: 'green' },
  failing: { label: 'Failing', tone: 'red' },
}

interface Props {
  channel: ChannelStatus
  /** More that can be done with it. */
  children?: ReactNode
}

/** How a channel is doing, and the button that tries it. */
export function ChannelRow({ channel: { name, state, detail }, children }: Props): ReactNode {
  const trial = useMutation({
    mutationFn: () => notificationClient.test(name),
    onSuccess([outcome]) {
      if (outcome?.problem) reportFailure(outcome.problem)
      else toast(`${CHANNEL_LABELS[name]}: the test was sent`)
    },
    onError: reportFailure,
  })
  if (state === 'off') return null
  const { label, tone } = LOOKS[state]
  const title = (
    <>
      Status <Badge tone={tone}>{label}</Badge>
    </>
  )
  return (
    <Row title={title} detail={<Prose text={detail} />}>
      {children}
      <Button
        disabled={state !== 'on' && state !== 'failing'}
        isBusy={trial.isPending}
        onClick={() => trial.mutate()}
      >
        Send a test
      </Button>
    </Row>
  )
}
