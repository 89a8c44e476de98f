import { asStorageError } from '../platform/storage-errors.ts'
import { inlineCode, shortCommit } from '../protocol/text.ts'
import { type Checkout, discardCheckout, makeCheckout, pickPlace } from './check-checkout.ts'
import type { OnBase, Run } from './job.ts'
import { hasJudgedAgainst, runOffTimeline } from './run-checks.ts'
import { tell, workspaceOf } from './run-scope.ts'

/** Which of these checks fail on the base commit. A run and its repairs try each of them there once. */
export async function findBrokenOnBase(run: Run, commit: string, commands: string[]): Promise<string[]> {
  const { job, journal } = run
  const known = journal.progress.onBase ?? job.onBase
  const earlier = known?.commit === commit ? known : { commit, tried: [], broken: [] }
  const untried = commands.filter((command) => !earlier.tried.includes(command))
  const { broken } = untried.length > 0 ? await tryOnBase(run, earlier, untried) : earlier
  if (journal.progress.basePlace) await discardCheckout(run, await chooseCheckout(run))
  return commands.filter((command) => broken.includes(command))
}

async function tryOnBase(run: Run, { commit, tried, broken }: OnBase, commands: string[]): Promise<OnBase> {
  tell(run, 'notice', `Running the same checks on the base commit, ${shortCommit(commit)}`)
  const checkout = await chooseCheckout(run)
  try {
    const failed = await findFailing(run, checkout, commit, commands)
    const onBase = { commit, tried: [...tried, ...commands], broken: [...broken, ...failed] }
    run.journal.record({ onBase })
    return onBase
  } catch (error) {
    // After a storage error the same check is picked up again, and is still running there.
    if (!asStorageError(error)) await discardCheckout(run, checkout)
    throw error
  }
}

async function chooseCheckout(run: Run): Promise<Checkout> {
  const { journal } = run
  const basePlace = journal.progress.basePlace ?? (await pickPlace(run, 'base'))
  if (!journal.progress.basePlace) journal.record({ basePlace })
  return { ...basePlace, repoPath: workspaceOf(run).repoPath, steps: 'base' }
}

async function findFailing(run: Run, place: Checkout, commit: string, commands: string[]): Promise<string[]> {
  const setupError = await makeCheckout(run, place, commit)
  if (setupError) {
    tell(run, 'warning', `The base commit could not be set up, so nothing is known of it. ${setupError}`)
    return []
  }
  const failing: string[] = []
  for (const [index, command] of commands.entries()) {
    const result = await runOffTimeline(run, { step: `base-${index + 1}`, command, place })
    if (result.exitCode === 0) tell(run, 'notice', `${inlineCode(command)} passes on the base commit`)
    if (hasJudgedAgainst(result)) failing.push(command)
  }
  return failing
}
