import type { ReactNode } from 'react'
import { configSetting } from '../settings/setting.ts'
import { Button } from '../ui/button.tsx'
import { Callout } from '../ui/callout.tsx'
import { reportFailure } from '../ui/report-failure.ts'

export function turnSchedules(isOn: boolean): Promise<void> {
  return configSetting('scheduledRuns.enabled', !isOn).save(isOn).catch(reportFailure)
}

export function OffNotice(): ReactNode {
  return (
    <Callout
      tone="amber"
      text="Schedules are off, so nothing fires. Once they are on, Helm runs them in every Profile, with no window open."
      action={<Button onClick={() => turnSchedules(true)}>Turn on</Button>}
    />
  )
}
