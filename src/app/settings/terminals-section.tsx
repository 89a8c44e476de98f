import type { ReactNode } from 'react'
import type { Config } from '../../protocol/config.ts'
import { usePreferences } from '../state/preferences.ts'
import { FONT_SIZES } from '../terminals/font-size.ts'
import { Field } from '../ui/field.tsx'
import { Picker } from '../ui/picker.tsx'
import { Rows } from '../ui/rows.tsx'
import { Heading } from './heading.tsx'
import { configSetting } from './setting.ts'
import { ChipSettings } from './terminal-setup/chip-settings.tsx'
import { CliTypeSettings } from './terminal-setup/cli-type-settings.tsx'
import { TemplateSettings } from './terminal-setup/template-settings.tsx'
import { NumberSetting, TextSetting } from './text-settings.tsx'

export function TerminalsSection({ config: { terminals } }: { config: Config }): ReactNode {
  const fontSize = usePreferences(({ terminalFontSize }) => terminalFontSize)
  return (
    <>
      <Heading title="Terminals" text="They go on running when the window closes, and when Helm restarts." />
      <Rows>
        <TextSetting
          label="Start folder"
          hint="For new terminals. An Item's starts in its workspace."
          placeholder="Home"
          setting={configSetting('terminals.startFolder', terminals.startFolder)}
        />
        <TextSetting
          label="Shell"
          placeholder="Your login shell"
          setting={configSetting('terminals.shell', terminals.shell)}
        />
        <NumberSetting
          label="Time to undo a close"
          hint="Its program runs on until then."
          unit="s"
          setting={configSetting('terminals.closeGraceSeconds', terminals.closeGraceSeconds)}
        />
        <Field label="Text size" hint="In this browser.">
          {() => (
            <Picker<number>
              label="Text size"
              value={fontSize}
              choices={FONT_SIZES.map((size) => ({ value: size, label: `${size} px` }))}
              onChange={(terminalFontSize) => usePreferences.setState({ terminalFontSize })}
            />
          )}
        </Field>
      </Rows>
      <CliTypeSettings />
      <ChipSettings />
      <TemplateSettings />
    </>
  )
}
