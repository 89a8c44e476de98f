import type { ReactNode } from 'react'
import type { Config } from '../../../protocol/config.ts'
import type { PermissionLevel } from '../../../protocol/values.ts'
import { useAgents } from '../../daemon/queries.ts'
import { EFFORT_LABELS, SOLVERS, WORKSPACES } from '../../item/execution-setup.tsx'
import type { Choice } from '../../ui/picker.tsx'
import { Rows } from '../../ui/rows.tsx'
import { Section } from '../../ui/section.tsx'
import { PickerSetting, SwitchSetting } from '../choice-settings.tsx'
import { Heading } from '../heading.tsx'
import { configSetting, type Setting } from '../setting.ts'
import { LongTextSetting, NumberSetting } from '../text-settings.tsx'
import { AgentList, CheckAgentsButton } from './agent-list.tsx'
import { ModelSetting } from './model-setting.tsx'
import { Passes } from './passes.tsx'
import { SandboxSettings } from './sandbox-settings.tsx'

type Solver = Config['solver']

const PERMISSIONS: Choice<PermissionLevel>[] = [
  { value: 'edits', label: 'Edit files' },
  { value: 'commands', label: 'Edit and run commands' },
  { value: 'bypass', label: 'Anything', hint: 'skips every check' },
]

export function AgentsSection({ config: { solver, sandbox } }: { config: Config }): ReactNode {
  const efforts = useAgents().data?.find(({ name }) => name === solver.agent)?.efforts ?? []
  function setting<Name extends keyof Solver>(name: Name): Setting<Solver[Name]> {
    return configSetting(`solver.${name}`, solver[name])
  }

  return (
    <>
      <Heading
        title="Agents"
        text="Who does the work, and within what limits. A run that has begun keeps its settings."
      />
      <Section title="On this machine" aside={<CheckAgentsButton />}>
        <AgentList />
      </Section>
      <Section title="Defaults" aside="An Item can choose its own">
        <Rows>
          {solver.agent !== 'command' && (
            <>
              <ModelSetting agent={solver.agent} unset="The agent's own" setting={setting('model')} />
              <PickerSetting
                label="Effort"
                unset="The agent's own"
                choices={efforts.map((value) => ({ value, label: EFFORT_LABELS[value] }))}
                setting={setting('effort')}
              />
            </>
          )}
          <PickerSetting label="Workspace" choices={WORKSPACES} setting={setting('workspace')} />
          <PickerSetting label="Runs on" choices={SOLVERS} setting={setting('type')} />
        </Rows>
      </Section>
      <Section title="Limits">
        <Rows>
          <PickerSetting
            label="Permissions"
            hint="What an agent may do, since nobody is there to ask."
            choices={PERMISSIONS}
            setting={setting('permissions')}
          />
          <NumberSetting
            label="Runs at once"
            hint="The rest wait in Queue."
            setting={setting('concurrency')}
          />
          <NumberSetting
            label="Repairs"
            hint="How often a failed check goes back to the agent."
            setting={setting('repairAttempts')}
          />
          <NumberSetting
            label="Budget"
            hint="For one run, with its repairs."
            unit="USD"
            placeholder="None"
            setting={setting('maxBudgetUsd')}
          />
          <NumberSetting
            label="Time for the agent"
            hint="In one Attempt."
            unit="min"
            setting={setting('timeoutMinutes')}
          />
          <NumberSetting
            label="Time for a command"
            hint="A checkout, a set-up step or a check."
            unit="min"
            setting={setting('commandTimeoutMinutes')}
          />
          <SwitchSetting
            label="Keep the machine awake"
            hint="While anything runs."
            setting={setting('keepAwake')}
          />
        </Rows>
      </Section>
      <SandboxSettings isOn={setting('sandbox')} sandbox={sandbox} />
      <Passes solver={solver} />
      <Section title="Your own agent">
        <Rows>
          <LongTextSetting
            isCode
            label="Command"
            hint="Any shell command. It runs in the workspace, gets the prompt on stdin, and joins the agents above."
            placeholder="None"
            setting={setting('command')}
          />
        </Rows>
      </Section>
    </>
  )
}
