import type { ReactNode } from 'react'
import type { Config } from '../../../protocol/config.ts'
import { useStatus } from '../../daemon/queries.ts'
import { Copyable } from '../../ui/copyable.tsx'
import { Row, Rows } from '../../ui/rows.tsx'
import { Section } from '../../ui/section.tsx'
import { SwitchSetting } from '../choice-settings.tsx'
import { Heading } from '../heading.tsx'
import { configSetting } from '../setting.ts'
import { NumberSetting, TextSetting } from '../text-settings.tsx'
import { Health } from './health.tsx'
import { PairedClients } from './paired-clients.tsx'
import { Preferences } from './preferences.tsx'

export function GeneralSection({ config: { app, cleanup } }: { config: Config }): ReactNode {
  return (
    <>
      <Heading title="General" text="How Helm looks, what it opens and who may reach it." />
      <Preferences />
      <Section title="Programs">
        <Rows>
          <TextSetting
            label="Editor"
            hint="The command that opens a workspace."
            placeholder="Detected"
            setting={configSetting('app.editor', app.editor)}
          />
          <TextSetting
            label="Browser"
            hint="For the window of `helm app`: Chrome or one of its family."
            placeholder="Detected"
            setting={configSetting('app.browser', app.browser)}
          />
        </Rows>
      </Section>
      <CleanUp afterHours={cleanup.afterHours} />
      <PairedClients />
      <Health />
      <About />
    </>
  )
}

function CleanUp({ afterHours }: { afterHours: number | null }): ReactNode {
  const hours = configSetting('cleanup.afterHours', afterHours ?? undefined)
  return (
    <Section title="Clean-up">
      <Rows>
        <SwitchSetting
          label="Clean up worktrees"
          hint="Of Items that are Done or Cancelled. Each can be restored."
          setting={{
            ...hours,
            value: afterHours !== null,
            save: (isOn) => hours.save(isOn ? undefined : null),
          }}
        />
        {afterHours !== null && <NumberSetting label="Keep them for" unit="h" setting={hours} />}
      </Rows>
    </Section>
  )
}

function About(): ReactNode {
  const daemon = useStatus().data?.daemon
  if (!daemon) return null
  return (
    <Section title="About">
      <Rows>
        <Row title="Version">
          <span className="text-muted tabular-nums">{daemon.version}</span>
        </Row>
        <div className="flex flex-col gap-1.5">
          <Row
            title="Config file"
            detail="Edit it whenever you like. A save here keeps your edits and comments."
          />
          <Copyable name="the config's path" text={daemon.configPath} />
        </div>
      </Rows>
    </Section>
  )
}
