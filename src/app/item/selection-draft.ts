import type { ItemRow } from '../../protocol/items.ts'
import type { WorkspaceMode } from '../../protocol/values.ts'
import { useDraft, useDrafts } from '../state/drafts.ts'
import type { AgentChoice, SolverChoice } from './execution-setup.tsx'

export type RunSelection = AgentChoice & SolverChoice & { solverWorkspace: WorkspaceMode | null }

interface SelectionDraft {
  /** The stored selection that it replaces. It lapses when that changes. */
  over: string
  selection: RunSelection
}

const keyOf = ({ id }: ItemRow): string => `selection.${id}`

function storedOn(item: ItemRow): RunSelection {
  const { solverAgent, solverModel, solverEffort, solverWorkspace, solverType, workerLabels } = item
  return { solverAgent, solverModel, solverEffort, solverWorkspace, solverType, workerLabels }
}

/** The Item's selection, or the one that a person has chosen for its next run, which stores it. */
export function selectionOf(item: ItemRow): RunSelection {
  const draft = useDrafts.getState()[keyOf(item)] as SelectionDraft | undefined
  const stored = storedOn(item)
  return draft?.over === JSON.stringify(stored) ? draft.selection : stored
}

export function useSelection(item: ItemRow): [RunSelection, (selection: RunSelection) => void] {
  const [, setDraft] = useDraft<SelectionDraft>(keyOf(item))
  return [selectionOf(item), (selection) => setDraft({ over: JSON.stringify(storedOn(item)), selection })]
}
