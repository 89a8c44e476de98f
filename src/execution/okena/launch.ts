import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { Okena } from '../../okena/client.ts'
import { Pane, paneTitle } from '../../okena/pane.ts'
import { openFreshPane } from '../../okena/projects.ts'
import { SECOND } from '../../platform/clock.ts'
import { writePrivateFile } from '../../platform/files.ts'
import { poll } from '../../platform/poll.ts'
import { STEP_VARIABLE } from '../../platform/steps/identity.ts'
import { type Step, wrapperArguments } from '../../platform/steps/step.ts'
import type { StepFiles } from '../../platform/steps/step-files.ts'
import { codeBlock, lastLines, shellLine } from '../../protocol/text.ts'
import type { Run } from '../job.ts'
import { tell, workspaceOf } from '../run-scope.ts'

const START_LIMIT = 30 * SECOND

/** The wrapper puts a command's streams on files. This gives it the terminal back, which waits on 3 and 4. */
const ON_TERMINAL = {
  withKeyboard: 'exec "$@" <&3 >&4 2>&4 3<&- 4>&-',
  withStdin: 'exec "$@" >&4 2>&4 3<&- 4>&-',
}

/** The pane that the Attempt has recorded. */
export function paneOf({ job, journal }: Run, signal?: AbortSignal): Pane | null {
  const { okenaPane } = journal.progress
  return okenaPane ? new Pane(new Okena(job.project.repoPath, okenaPane.profile), okenaPane, signal) : null
}

/**
 * Has a new pane's shell start the step's wrapper, so that the agent is a step like any other: it runs at most once,
 * is held to its deadline with no daemon there, and leaves its exit code. When this throws, no agent can start any more.
 */
export async function launchInPane(run: Run, step: Step, files: StepFiles): Promise<void> {
  const script = join(step.folder, 'pane.sh')
  try {
    // An earlier daemon may have typed the command there, and a second line could reach the agent as a message.
    await paneOf(run, run.signal)
      ?.close()
      .catch(() => {})
    if (files.isClaimed()) return
    writePrivateFile(script, launchScript(step, files))
    const pane = await openPane(run)
    await pane.runScript(script)
    await waitForClaim(run, files, pane)
  } catch (error) {
    files.claimForNobody()
    // The command may have been typed although its answer was lost.
    if (files.wrapperPid() === null) throw error
  } finally {
    rmSync(script, { force: true })
  }
}

async function openPane(run: Run): Promise<Pane> {
  const { job, journal, signal } = run
  const okena = new Okena(job.project.repoPath)
  const id = await openFreshPane(okena, workspaceOf(run), signal)
  journal.record({ okenaPane: { profile: okena.profile, ...id } })
  const pane = new Pane(okena, id, signal)
  const name = `${job.item.number} ${paneTitle(job.item.title)}`
  await pane.rename(name)
  tell(run, 'notice', `Its pane in Okena is "${name}".`)
  return pane
}

/** It holds the run's token, so it deletes itself. */
function launchScript(step: Step, files: StepFiles): string {
  const variables = Object.entries({ ...step.env, [STEP_VARIABLE]: step.folder })
  const streams = step.stdin === undefined ? ON_TERMINAL.withKeyboard : ON_TERMINAL.withStdin
  const argv = ['/bin/sh', '-c', streams, 'sh', ...step.argv]
  return `/bin/rm -f -- "$0"
${shellLine(['cd', step.cwd])} || exit
${variables.map(([name, value]) => shellLine(['export', `${name}=${value}`])).join('\n')}
# The wrapper ends its whole process group, which a shell without job control would share with it.
kill -s 0 -- "-$$" 2>/dev/null && apart= || apart=setsid
exec $apart ${shellLine(['/bin/sh', ...wrapperArguments({ ...step, argv }, files)])} 3<&0 4>&1 >/dev/null 2>&1
`
}

async function waitForClaim({ signal }: Run, files: StepFiles, pane: Pane): Promise<void> {
  if (await poll({ limitMs: START_LIMIT, intervalMs: 20, signal }, () => files.isClaimed())) return
  const screen = codeBlock(lastLines(await pane.read(), 10))
  throw new Error(`The pane's shell did not run Helm's command within 30 s. It shows:\n${screen}`)
}
