import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { type Item, labelOf } from '../items/item.ts'
import { ifExists } from '../platform/files.ts'
import { readPage } from '../platform/text-pages.ts'
import type { LogPage } from '../protocol/attempts.ts'
import { HelmError } from '../protocol/errors.ts'
import type { LogQuery } from '../protocol/requests.ts'
import type { Attempts, StoredAttempt } from './attempts.ts'

export function agentStepOf(attempt: StoredAttempt): string {
  return attempt.state.replacementPrompt === undefined ? 'agent' : 'agent-2'
}

/** One page of a step's raw output: by default the agent's, in the latest Attempt. */
export function readLogPage(item: Item, query: LogQuery, attempts: Attempts): LogPage {
  const all = attempts.of(item)
  const attempt = query.attempt ? all[query.attempt - 1] : all.at(-1)
  if (!attempt) {
    const problem = all.length === 0 ? 'has not run yet' : `has Attempts 1 to ${all.length}`
    throw new HelmError('not_found', `There is no such log: ${labelOf(item)} ${problem}.`)
  }

  const folder = attempts.folderOf(attempt)
  // The copy of a worker's step has only its logs.
  const startOf = (step: string): number =>
    (ifExists(() => statSync(join(folder, step, 'run.sh'))) ?? statSync(join(folder, step))).mtimeMs
  const steps = (ifExists(() => readdirSync(folder)) ?? []).sort(
    (first, second) => startOf(first) - startOf(second),
  )
  const step = query.step ?? (steps.includes('agent') ? agentStepOf(attempt) : steps.at(-1))
  if (!step || !steps.includes(step)) {
    const known = steps.length > 0 ? `Its steps are ${steps.join(', ')}.` : 'It ran no process.'
    throw new HelmError('not_found', `Attempt ${attempt.spec.number} has no such log. ${known}`)
  }
  const page = readPage(join(folder, step, query.stream), query.offset, query.limit)
  return { attempt: attempt.spec.number, step, steps, ...page }
}
