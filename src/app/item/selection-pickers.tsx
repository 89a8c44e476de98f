import type { ReactNode } from 'react'
import type { ItemRow } from '../../protocol/items.ts'
import { AgentPickers, SolverPickers, WorkspacePicker } from './execution-setup.tsx'
import { useSelection } from './selection-draft.ts'

/** The agent, model, effort, workspace and Solver of the Item's next run. */
export function SelectionPickers({ item }: { item: ItemRow }): ReactNode {
  const [selection, setSelection] = useSelection(item)
  return (
    <>
      <AgentPickers value={selection} onChange={(choice) => setSelection({ ...selection, ...choice })} />
      <WorkspacePicker
        value={selection.solverWorkspace}
        onChange={(solverWorkspace) => setSelection({ ...selection, solverWorkspace })}
      />
      <SolverPickers value={selection} onChange={(choice) => setSelection({ ...selection, ...choice })} />
    </>
  )
}
