import type { ReactNode } from 'react'
import { create } from 'zustand'
import type { PlanReply } from '../../protocol/items.ts'
import { isCommandHint } from '../../protocol/plans.ts'
import type { PlanRequest } from '../../protocol/requests.ts'
import { client } from '../daemon/client.ts'
import { noteOpened, terminalClient } from '../daemon/terminals.ts'
import { viewTerminal } from '../terminals/pane-state.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Output } from '../ui/output.tsx'
import { Prose } from '../ui/prose.tsx'

/** The session that has just been opened outside Helm. */
const useElsewhere = create<{ plan: PlanReply | null }>()(() => ({ plan: null }))

/** Begins the Item's planning session, or goes back to the one that is live. */
export async function openPlanning(item: { id: string }, request: PlanRequest): Promise<void> {
  await showSession(await client.plan(item.id, request))
}

export async function showSession(plan: PlanReply): Promise<void> {
  if (plan.terminalId === null) return useElsewhere.setState({ plan })
  // The reply may come before the event that tells of the terminal.
  const terminal = (await terminalClient.list()).terminals.find(({ id }) => id === plan.terminalId)
  if (!terminal) throw new Error('The planning terminal has closed already. Plan again to open another.')
  noteOpened(terminal)
  viewTerminal(terminal.id)
}

/** Says where a planning session is, when it is in no terminal of Helm's. */
export function PlanningHint(): ReactNode {
  const { plan } = useElsewhere()
  if (!plan) return null
  return (
    <Dialog title="Plan it with the agent" onClose={() => useElsewhere.setState({ plan: null })}>
      {isCommandHint(plan.hint) ? (
        <>
          <p className="mb-3 text-muted">The workspace is ready. Run this in a terminal:</p>
          <Output label="Command" text={plan.hint} />
        </>
      ) : (
        <Prose text={plan.hint} />
      )}
      <Prose
        className="mt-3 text-muted"
        text={`Once \`docs/plans/${plan.planDirName}/spec.md\` is written, start the Item. The agent gets the plan.`}
      />
    </Dialog>
  )
}
