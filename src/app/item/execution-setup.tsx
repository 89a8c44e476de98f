import type { ReactNode } from 'react'
import { AGENT_LABELS, SOLVER_LABELS } from '../../protocol/labels.ts'
import {
  AGENT_NAMES,
  type AgentName,
  type Effort,
  SOLVER_TYPES,
  type SolverType,
  type WorkspaceMode,
} from '../../protocol/values.ts'
import { useAgents, useConfig, useStatus } from '../daemon/queries.ts'
import { type Choice, Picker } from '../ui/picker.tsx'

/** Null is the daemon's default. */
export interface AgentChoice {
  solverAgent: AgentName | null
  solverModel: string | null
  solverEffort: Effort | null
}

export const DEFAULT_AGENT: AgentChoice = { solverAgent: null, solverModel: null, solverEffort: null }

export const EFFORT_LABELS: Record<Effort, string> = {
  low: 'Low',
  medium: 'Medium',
  high: 'High',
  xhigh: 'Extra high',
  max: 'Max',
}
export const WORKSPACES: Choice<WorkspaceMode>[] = [
  { value: 'worktree', label: 'Own worktree' },
  { value: 'main', label: 'Main checkout', hint: 'your files' },
]

export function AgentPickers({
  value,
  among = AGENT_NAMES,
  onChange,
}: {
  value: AgentChoice
  /** The first stands in for a default that is not among them. */
  among?: readonly [AgentName, ...AgentName[]]
  onChange(value: AgentChoice): void
}): ReactNode {
  const solver = useConfig().data?.solver
  const agents = useAgents().data?.filter(({ name }) => among.includes(name)) ?? []
  const name = value.solverAgent ?? among.find((candidate) => candidate === solver?.agent) ?? among[0]
  const agent = agents.find((candidate) => candidate.name === name)
  // The config's model and effort belong to its agent.
  const defaults = name === solver?.agent ? solver : undefined
  const agentChoices = agents.map(({ name, label, isInstalled, problem }): Choice<AgentName> => {
    const trouble = isInstalled ? 'not logged in' : 'not installed'
    return { value: name, label, hint: problem ? trouble : undefined }
  })

  return (
    <>
      <Picker
        label="Agent"
        value={name}
        choices={agents.length > 0 ? agentChoices : [{ value: name, label: AGENT_LABELS[name] }]}
        onChange={(solverAgent) => solverAgent !== name && onChange({ ...DEFAULT_AGENT, solverAgent })}
      />
      {name !== 'command' && (
        <>
          <Picker<string | null>
            label="Model"
            placeholder={defaults?.model ?? 'Default model'}
            value={value.solverModel}
            choices={[
              { value: null, label: 'Default', hint: defaults?.model },
              ...(agent?.models ?? []).map(({ id, label }) => ({ value: id, label })),
            ]}
            fromText={(text) => text}
            onChange={(solverModel) => onChange({ ...value, solverModel })}
          />
          <Picker<Effort | null>
            label="Effort"
            placeholder={defaults?.effort ? EFFORT_LABELS[defaults.effort] : 'Default effort'}
            value={value.solverEffort}
            choices={[
              { value: null, label: 'Default', hint: defaults?.effort },
              ...(agent?.efforts ?? []).map((effort) => ({ value: effort, label: EFFORT_LABELS[effort] })),
            ]}
            onChange={(solverEffort) => onChange({ ...value, solverEffort })}
          />
        </>
      )}
    </>
  )
}

export function WorkspacePicker({
  value,
  onChange,
}: {
  value: WorkspaceMode | null
  onChange(value: WorkspaceMode): void
}): ReactNode {
  const usual = useConfig().data?.solver.workspace ?? 'worktree'
  return <Picker label="Workspace" value={value ?? usual} choices={WORKSPACES} onChange={onChange} />
}

export interface SolverChoice {
  solverType: SolverType | null
  workerLabels: string[] | null
}

export const DEFAULT_SOLVER: SolverChoice = { solverType: null, workerLabels: null }

export const SOLVERS: Choice<SolverType>[] = SOLVER_TYPES.map((value) => ({
  value,
  label: SOLVER_LABELS[value],
}))

export function SolverPickers({
  value: { solverType, workerLabels },
  onChange,
}: {
  value: SolverChoice
  onChange(value: SolverChoice): void
}): ReactNode {
  const usual = useConfig().data?.solver.type ?? 'default'
  const workers = useStatus().data?.queue.workers
  const type = solverType ?? usual
  const asked = workerLabels?.join(', ') || null
  const offered = workers?.list.flatMap(({ labels }) => labels) ?? []
  const labels = [...new Set([...(asked ? [asked] : []), ...offered])]
  const hint = workers ? `${workers.list.length} connected` : 'not set up'
  return (
    <>
      <Picker
        label="Runs on"
        value={type}
        choices={SOLVERS.map((choice) => (choice.value === 'worker' ? { ...choice, hint } : choice))}
        onChange={(chosen) => onChange({ solverType: chosen, workerLabels })}
      />
      {type === 'worker' && (
        <Picker<string | null>
          label="Worker labels"
          value={asked}
          choices={[
            { value: null, label: 'Any worker' },
            ...labels.map((value) => ({ value, label: value })),
          ]}
          fromText={(text) => text}
          onChange={(text) => onChange({ solverType, workerLabels: text?.match(/[^\s,]+/g) ?? null })}
        />
      )}
    </>
  )
}
