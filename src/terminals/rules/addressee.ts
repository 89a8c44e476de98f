// Helm types by itself only into the program that it means.
import { codeOf, HelmError } from '../../protocol/errors.ts'
import { programsOf } from '../foreground.ts'
import { reportsDialog, waitsForAnswer } from '../readiness.ts'
import type { OwnedRecord } from '../store.ts'
import type { Terminals } from '../terminals.ts'

/** The job that has the keyboard. Null for a shell, where the terminal's type starts an agent. */
export function addresseeOf(terminals: Terminals, record: OwnedRecord): number | null {
  const foreground = terminals.foregroundOf(record)
  const type = terminals.cliTypes.of(record)
  if (!foreground) return null
  if (!foreground.mayBeShell || !type?.spawnCommand) return foreground.job
  // Such as the ssh of `ssh host claude`.
  const isOfItsType = programsOf(type).includes(foreground.name)
  return isOfItsType && !foreground.isLeader ? foreground.job : null
}

/** An agent that was resumed since is as good as the job itself. */
export function assertStillThere(terminals: Terminals, record: OwnedRecord, job: number | null): void {
  if (terminals.holdsAgent(record) || (job !== null && addresseeOf(terminals, record) === job)) return
  throw new HelmError('wrong_state', 'The program that it was meant for no longer runs there.')
}

/** With `answersMenu`, only a dialog that the agent reports is in the way. */
export async function assertNoDialog(
  terminals: Terminals,
  record: OwnedRecord,
  { answersMenu = false } = {},
): Promise<void> {
  const isAsking = answersMenu ? reportsDialog(terminals, record) : await waitsForAnswer(terminals, record)
  if (isAsking) throw new HelmError('busy', 'Its agent waits for a person.')
}

export function isDialogError(error: unknown): boolean {
  return codeOf(error) === 'busy'
}
