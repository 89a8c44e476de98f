import { AGENTS } from '../../agents/registry.ts'
import { parseResetTime } from '../../agents/reset-time.ts'
import { COMMAND_NOT_FOUND } from '../../platform/process.ts'
import type { StepResult } from '../../platform/steps/step.ts'
import { codeBlock, lastLines } from '../../protocol/text.ts'
import { AGENT_CANCELLED, type AgentOutcome, type Run } from '../job.ts'
import { hasReport, readReport } from '../report.ts'
import { workspaceOf } from '../run-scope.ts'
import { lastScreen } from './screen-log.ts'

export const HARD_CAP_HOURS = 6

const SHOWN_LINES = 12
/** As the agents put it to a person, at the start of a line, so that a task about limits is not taken for one. */
const USAGE_LIMIT = /^[^\w\n]*(?:error: )?you(?:['’]ve| have) hit your .*limit.*$/im

/** How the agent of a pane has ended. There is no stream to go by: only its result, its exit and its screen. */
export function judgePane(run: Run, { exitCode, stopped, files }: StepResult): AgentOutcome {
  const { job, journal, signal } = run
  const { label, program, unattended } = AGENTS[job.selection.agent]
  const { path } = workspaceOf(run)
  if (signal.aborted || stopped === 'cancelled') return AGENT_CANCELLED

  const hasFinished = unattended
    ? journal.progress.question !== undefined || hasReport(path, job.item.planDirName)
    : exitCode === 0 && !stopped
  const screen = lastLines(lastScreen(files).replace(/\n\s*\n/g, '\n'), SHOWN_LINES)
  if (hasFinished) {
    const message = readReport(path, job.item.planDirName, () => {})?.summary ?? screen
    return { kind: 'completed', message, deniedTools: [] }
  }

  const limit = unattended && USAGE_LIMIT.exec(screen)?.[0].replace(/^\W+/, '')
  if (limit) return { kind: 'usage_limit', message: limit, resetsAt: parseResetTime(limit, new Date()) }

  const withScreen = (text: string): string =>
    screen ? `${text} Its pane last showed:\n${codeBlock(screen)}` : text
  if (stopped === 'idle') {
    const minutes = job.settings.timeoutMinutes
    const message = `Helm saw no change in the pane of ${label} for ${minutes} minutes (solver.timeoutMinutes).`
    return { kind: 'timed_out', message: withScreen(message) }
  }
  if (stopped === 'timeout') {
    return { kind: 'timed_out', message: `${label} did not finish within ${HARD_CAP_HOURS} hours.` }
  }
  if (stopped || files.wasCutOff()) {
    const message = `${label} was ended before it had finished, as when its pane or its project is closed in Okena.`
    return { kind: 'interrupted', message }
  }
  if (exitCode === COMMAND_NOT_FOUND && unattended) {
    return { kind: 'failed', message: `"${program}" was not found on the PATH of Okena's shell.` }
  }
  const lack = unattended ? ' and wrote no solver-result.json' : ''
  return { kind: 'failed', message: withScreen(`${label} exited with code ${exitCode}${lack}.`) }
}
