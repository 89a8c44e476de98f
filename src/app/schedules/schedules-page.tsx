import type { ReactNode } from 'react'
import type { ScheduleOverview } from '../../protocol/schedules.ts'
import { CommandButton } from '../commands/command-button.tsx'
import { useProjectSlugs } from '../daemon/queries.ts'
import { useSchedules } from '../daemon/schedules.ts'
import { navigate } from '../state/route.ts'
import { Button } from '../ui/button.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { PageBar } from '../ui/header.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Page, Section } from '../ui/section.tsx'
import { History } from './history.tsx'
import { OffNotice, turnSchedules } from './off-notice.tsx'
import { RunList } from './run-list.tsx'
import { ScheduleDialog } from './schedule-dialog.tsx'
import { emptyForm } from './schedule-form.ts'
import { ScheduleList } from './schedule-list.tsx'
import { SchedulePage } from './schedule-page.tsx'

/** `id` is a schedule's, or `new`, or empty for the list. */
export default function SchedulesPage({ id, runId }: { id: string; runId: string }): ReactNode {
  const query = useSchedules()
  const slugs = useProjectSlugs()
  const isNew = id === 'new'
  return (
    <>
      <Loaded query={query}>
        {(overview) =>
          id && !isNew ? (
            <SchedulePage key={id} id={id} runId={runId} overview={overview} />
          ) : (
            <All {...overview} />
          )
        }
      </Loaded>
      {isNew && slugs && (
        <ScheduleDialog
          initial={emptyForm(slugs[0])}
          onClose={() => navigate('/schedules', { replace: true })}
        />
      )}
    </>
  )
}

function All({ enabled, schedules, runs }: ScheduleOverview): ReactNode {
  const inUse = schedules.filter(({ archivedAt }) => !archivedAt)
  const archived = schedules.filter(({ archivedAt }) => archivedAt)
  return (
    <>
      <PageBar title="Schedules">
        {enabled && schedules.length > 0 && (
          <Button variant="quiet" onClick={() => turnSchedules(false)}>
            Turn all off
          </Button>
        )}
        <CommandButton command="app.newSchedule" />
      </PageBar>
      <Page>
        {!enabled && <OffNotice />}
        {runs.length > 0 && <RunList label="Current runs" runs={runs} namesSchedule />}
        {inUse.length > 0 ? (
          <ScheduleList label="Schedules" schedules={inUse} />
        ) : (
          <EmptyState
            title="No schedules"
            text="A schedule runs an agent, types into a terminal or files an Item, at the times that you choose."
          />
        )}
        {archived.length > 0 && (
          <Section title="Archived">
            <ScheduleList label="Archived schedules" schedules={archived} />
          </Section>
        )}
        {schedules.length > 0 && <History scheduleId={null} current={runs} />}
      </Page>
    </>
  )
}
