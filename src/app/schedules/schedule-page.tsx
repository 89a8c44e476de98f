import { useMutation, useQuery } from '@tanstack/react-query'
import { Ellipsis } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Schedule, ScheduleOverview } from '../../protocol/schedules.ts'
import { scheduleClient } from '../daemon/schedules.ts'
import { navigate } from '../state/route.ts'
import { Badge } from '../ui/badge.tsx'
import { Button, IconButton } from '../ui/button.tsx'
import { confirm } from '../ui/confirm.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { Facts } from '../ui/facts.tsx'
import { Header } from '../ui/header.tsx'
import { Link } from '../ui/link.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Menu, MenuItem } from '../ui/menu.tsx'
import { Output } from '../ui/output.tsx'
import { Prose } from '../ui/prose.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Page, Section } from '../ui/section.tsx'
import { History } from './history.tsx'
import { OffNotice } from './off-notice.tsx'
import { RunList } from './run-list.tsx'
import { ScheduleDialog } from './schedule-dialog.tsx'
import { formOf } from './schedule-form.ts'
import { EnabledSwitch } from './schedule-list.tsx'
import { describeWhen, formatInZone } from './times.ts'

export function SchedulePage({
  id,
  runId,
  overview,
}: {
  id: string
  runId: string
  overview: ScheduleOverview
}): ReactNode {
  const schedule = overview.schedules.find((candidate) => candidate.id === id)
  const [isEditing, setEditing] = useState(false)
  const editor = useQuery({
    queryKey: ['schedules', 'editor', id],
    queryFn: () => scheduleClient().editor(id),
    enabled: schedule !== undefined,
  })
  if (!schedule) {
    return (
      <EmptyState title="This Profile has no such schedule">
        <Button onClick={() => navigate('/schedules')}>Show all</Button>
      </EmptyState>
    )
  }

  const current = overview.runs.filter(({ scheduleId }) => scheduleId === id)
  const place = (
    <>
      <Link to="/schedules">Schedules</Link>
      {schedule.archivedAt && <Badge>Archived</Badge>}
    </>
  )
  return (
    <>
      <Header title={schedule.name} facts={place}>
        <Actions schedule={schedule} onEdit={() => setEditing(true)} />
      </Header>
      <Page>
        {!overview.enabled && <OffNotice />}
        {current.length > 0 && <RunList label="Current runs" runs={current} chosenId={runId} />}
        <Summary schedule={schedule} areAllOff={!overview.enabled} />
        <Section title="Prompt">
          <Loaded query={editor}>
            {({ definition }) => <Output label="Prompt" text={definition.prompt} />}
          </Loaded>
        </Section>
        <History scheduleId={id} current={current} chosenId={runId} />
      </Page>
      {isEditing && editor.data && (
        <ScheduleDialog
          schedule={editor.data}
          initial={formOf(editor.data)}
          onClose={() => setEditing(false)}
        />
      )}
    </>
  )
}

function Summary({ schedule, areAllOff }: { schedule: Schedule; areAllOff: boolean }): ReactNode {
  const { definition, timezone, nextRunAt, idleReason, endAt } = schedule
  const idle = areAllOff ? 'Nothing, while schedules are off' : <Prose text={idleReason ?? ''} />
  return (
    <Facts
      facts={[
        ['When', describeWhen(schedule)],
        ['Next', nextRunAt ? formatInZone(nextRunAt, timezone) : idle],
        ['Ends', endAt && formatInZone(endAt, timezone)],
        ['What', schedule.actionLabel],
        ['Model', 'model' in definition && definition.model],
        [
          'Runs for',
          'maximumRuntimeMinutes' in definition && `${definition.maximumRuntimeMinutes} minutes at most`,
        ],
        ['Note', schedule.description],
      ]}
    />
  )
}

function Actions({ schedule, onEdit }: { schedule: Schedule; onEdit(): void }): ReactNode {
  const runNow = useMutation({
    mutationFn: () => scheduleClient().runNow(schedule.id),
    onError: reportFailure,
  })
  const command = (name: 'archive' | 'restore'): unknown =>
    scheduleClient().command(schedule, name).catch(reportFailure)
  async function remove(): Promise<void> {
    const text = 'Its prompt and its history go too. Branches and Items that it made stay.'
    if (!(await confirm({ title: `Delete ${schedule.name}?`, text, action: 'Delete', isDangerous: true })))
      return
    await scheduleClient().remove(schedule)
    navigate('/schedules', { replace: true })
  }
  return (
    <>
      {schedule.archivedAt ? (
        <Button onClick={() => command('restore')}>Restore</Button>
      ) : (
        <>
          <EnabledSwitch schedule={schedule} />
          <Button className="ml-1" onClick={onEdit}>
            Edit
          </Button>
          <Button isBusy={runNow.isPending} onClick={() => runNow.mutate()}>
            Run now
          </Button>
        </>
      )}
      <Menu
        align="end"
        trigger={
          <IconButton label="More for this schedule">
            <Ellipsis />
          </IconButton>
        }
      >
        {!schedule.archivedAt && <MenuItem onSelect={() => command('archive')}>Archive</MenuItem>}
        <MenuItem onSelect={() => remove().catch(reportFailure)}>Delete…</MenuItem>
      </Menu>
    </>
  )
}
