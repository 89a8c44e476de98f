import type { ReactNode } from 'react'
import type { Schedule } from '../../protocol/schedules.ts'
import { formatTime } from '../../protocol/text.ts'
import { scheduleClient } from '../daemon/schedules.ts'
import { reportFailure } from '../ui/report-failure.ts'
import { Switch } from '../ui/switch.tsx'
import { RunBadge } from './run-list.tsx'
import { describeWhen } from './times.ts'

export function ScheduleList({ label, schedules }: { label: string; schedules: Schedule[] }): ReactNode {
  return (
    <ul aria-label={label} className="divide-y overflow-hidden rounded-lg border">
      {schedules.map((schedule) => (
        <li key={schedule.id} className="flex items-center gap-3 pr-4 has-[a:hover]:bg-hover">
          <a
            href={`#/schedules/${schedule.id}`}
            className="-outline-offset-2 flex min-w-0 grow items-center gap-3 py-2 pl-4"
          >
            <span className="min-w-0 grow">
              <span className="block truncate font-medium">{schedule.name}</span>
              <span className="block truncate text-muted text-xs">
                {describeWhen(schedule)} · {schedule.actionLabel}
              </span>
            </span>
            {schedule.lastRun && <RunBadge run={schedule.lastRun} />}
            <span
              title={schedule.idleReason ?? undefined}
              className="w-36 shrink-0 text-right text-muted text-xs tabular-nums"
            >
              {schedule.nextRunAt ? `Next ${formatTime(schedule.nextRunAt)}` : 'Nothing to come'}
            </span>
          </a>
          {!schedule.archivedAt && <EnabledSwitch schedule={schedule} />}
        </li>
      ))}
    </ul>
  )
}

export function EnabledSwitch({ schedule }: { schedule: Schedule }): ReactNode {
  return (
    <Switch
      aria-label={`${schedule.name} is enabled`}
      checked={schedule.enabled}
      onCheckedChange={(isOn) =>
        scheduleClient()
          .command(schedule, isOn ? 'enable' : 'disable')
          .catch(reportFailure)
      }
    />
  )
}
