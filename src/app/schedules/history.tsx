import { useInfiniteQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { toast } from 'sonner'
import { SCHEDULE_LIMITS, type ScheduledRun } from '../../protocol/schedules.ts'
import { plural } from '../../protocol/text.ts'
import { useBoard } from '../daemon/board.ts'
import { scheduleClient } from '../daemon/schedules.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { confirm } from '../ui/confirm.tsx'
import { Loading } from '../ui/loaded.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Section } from '../ui/section.tsx'
import { RunList } from './run-list.tsx'

const { page: PAGE, days: KEPT_DAYS } = SCHEDULE_LIMITS.history

interface HistoryProps {
  /** Null for those of every schedule. */
  scheduleId: string | null
  /** The runs that are open or need a person. They stand apart, however old they are. */
  current: ScheduledRun[]
  chosenId?: string
}

export function History({ scheduleId, current, chosenId }: HistoryProps): ReactNode {
  const profileId = useBoard((board) => board.profileId)
  const query = useInfiniteQuery({
    queryKey: ['schedules', profileId, 'history', scheduleId],
    queryFn: ({ pageParam }) => scheduleClient().history(scheduleId, { before: pageParam || undefined }),
    initialPageParam: '',
    getNextPageParam: (page) => (page.length === PAGE ? page.at(-1)?.id : undefined),
  })
  const runs = query.data?.pages.flat().filter((run) => !current.some(({ id }) => id === run.id)) ?? []
  const clearButton = runs.length > 0 && (
    <Button variant="quiet" className="ml-auto" onClick={() => clear(scheduleId).catch(reportFailure)}>
      Clear…
    </Button>
  )
  return (
    <Section title="History" aside={clearButton}>
      <div className="flex flex-col gap-2">
        <Failure error={query.error} />
        {query.isPending && <Loading />}
        {query.isSuccess && runs.length === 0 && (
          <p className="text-muted">Runs that have ended show here for {KEPT_DAYS} days.</p>
        )}
        {runs.length > 0 && (
          <RunList label="History" runs={runs} namesSchedule={!scheduleId} chosenId={chosenId} />
        )}
        {query.hasNextPage && (
          <Button variant="quiet" isBusy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
            Show older
          </Button>
        )}
      </div>
    </Section>
  )
}

async function clear(scheduleId: string | null): Promise<void> {
  const title = scheduleId ? 'Clear its history?' : 'Clear the history of every schedule?'
  const text = 'Runs that are open or still have a worktree stay, and so does every branch.'
  if (!(await confirm({ title, text, action: 'Clear', isDangerous: true }))) return
  const { cleared } = await scheduleClient().clearHistory(scheduleId)
  toast(`${plural(cleared, 'run')} cleared`)
}
