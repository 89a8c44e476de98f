import type { ReactNode } from 'react'
import type { Config } from '../../../protocol/config.ts'
import { Rows } from '../../ui/rows.tsx'
import { Section } from '../../ui/section.tsx'
import { SwitchSetting } from '../choice-settings.tsx'
import { configSetting, type Setting } from '../setting.ts'
import { LinesSetting } from '../text-settings.tsx'

interface Props {
  isOn: Setting<boolean>
  sandbox: Config['sandbox']
}

export function SandboxSettings({ isOn, sandbox }: Props): ReactNode {
  const list = (name: keyof typeof sandbox): Setting<string[]> =>
    configSetting(`sandbox.${name}`, sandbox[name])
  return (
    <Section title="Sandbox">
      <Rows>
        <SwitchSetting
          label="Confine runs"
          hint="The agent, set-up and checks write only to their worktree, and can't read Helm's secrets."
          setting={isOn}
        />
        {isOn.value && (
          <>
            <LinesSetting
              label="Allowed hosts"
              hint="Besides the agent's API and the usual package registries. One on each line."
              placeholder="Such as *.example.com or localhost:5432"
              setting={list('allowedDomains')}
            />
            <LinesSetting
              label="Writable paths"
              hint="Besides the worktree. What a run writes there, you may later run yourself."
              placeholder="Such as ~/.m2"
              setting={list('writablePaths')}
            />
            <LinesSetting
              label="Hidden paths"
              hint="Besides Helm's own files, your ssh keys and your GitHub login."
              placeholder="Such as ~/.aws"
              setting={list('hiddenPaths')}
            />
          </>
        )}
      </Rows>
    </Section>
  )
}
