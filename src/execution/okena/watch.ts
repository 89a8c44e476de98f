import { setTimeout as delay } from 'node:timers/promises'
import { MINUTE, SECOND } from '../../platform/clock.ts'
import { endLeftovers, runStep, type Step, type StepResult } from '../../platform/steps/step.ts'
import type { StepFiles, StopReason } from '../../platform/steps/step-files.ts'
import { messageOf } from '../../protocol/errors.ts'
import type { Run } from '../job.ts'
import { hasReport } from '../report.ts'
import { tell } from '../run-scope.ts'
import { paneOf } from './launch.ts'
import { logScreen } from './screen-log.ts'

const TICK = 500
const SAMPLE_INTERVAL = 10 * SECOND
/** An agent that has written its result may still be writing its last words, or a last file. */
const LAST_WORDS = { quiet: 2 * SECOND, limit: 30 * SECOND }
/** For the calls that stand between an agent and its end. */
const BRIEF_CALL = 2 * SECOND

/** Follows the agent of a pane until its processes are gone. */
export async function watchPane(run: Run, step: Step, files: StepFiles): Promise<StepResult> {
  const exited = new AbortController()
  const result = runStep(step).finally(() => exited.abort())
  // It is awaited below, but may fail before that.
  result.catch(() => {})
  const watch = new PaneWatch(run, step, files)
  const reason = await watch.findReasonToStop(AbortSignal.any([run.signal, exited.signal]))

  if (!exited.signal.aborted) {
    if (!reason) await interrupt(run)
    files.requestStop(reason ?? 'cancelled')
    // Not left to the wrapper, which Ctrl-Z suspends together with the agent.
    await endLeftovers(files, step.cwd)
  } else if (files.stopReason() === null) {
    await watch.sample(AbortSignal.timeout(BRIEF_CALL))
  }
  return result
}

async function interrupt(run: Run): Promise<void> {
  try {
    await paneOf(run, AbortSignal.timeout(BRIEF_CALL))?.interrupt()
  } catch (error) {
    tell(run, 'warning', `Ctrl-C could not be sent, so Helm ends the agent without it. ${messageOf(error)}`)
  }
}

class PaneWatch {
  readonly #run: Run
  readonly #step: Step
  readonly #files: StepFiles
  #screen: string | null = null

  constructor(run: Run, step: Step, files: StepFiles) {
    this.#run = run
    this.#step = step
    this.#files = files
  }

  /** Null once `signal` is aborted. It counts ticks rather than reading a clock, so time asleep is not counted. */
  async findReasonToStop(signal: AbortSignal): Promise<StopReason | null> {
    const idleLimit = this.#run.job.settings.timeoutMinutes * MINUTE
    const since = { sample: 0, change: 0, result: 0 }
    while (await delay(TICK, true, { signal }).catch(() => false)) {
      const hasFinished = this.#hasFinished()
      since.sample += TICK
      since.change += TICK
      since.result = hasFinished ? since.result + TICK : 0
      if (hasFinished || since.sample >= SAMPLE_INTERVAL || since.change >= idleLimit) {
        const seen = await this.sample(signal)
        if (signal.aborted) break
        if (seen === 'gone') return 'pane_closed'
        if (seen === 'changed') since.change = 0
        since.sample = 0
      }
      const isQuiet = Math.min(since.change, since.result) >= LAST_WORDS.quiet
      if (isQuiet || since.result >= LAST_WORDS.limit) return 'finished'
      if (!hasFinished && since.change >= idleLimit) return 'idle'
    }
    return null
  }

  async sample(signal: AbortSignal): Promise<'changed' | 'same' | 'gone'> {
    const pane = paneOf(this.#run, signal)
    if (!pane) return 'gone'
    let screen: string
    try {
      screen = await pane.read()
    } catch (error) {
      // Okena may be restarting while its panes live on, so only its own word makes a pane gone.
      if (!(await pane.exists().catch(() => true))) return 'gone'
      if (!signal.aborted) tell(this.#run, 'warning', `Helm can't see the pane. ${messageOf(error)}`)
      return 'same'
    }
    if (screen === this.#screen) return 'same'
    this.#screen = screen
    logScreen(this.#files, screen)
    return 'changed'
  }

  /** A command that reads its prompt from stdin exits when it is done. An interactive agent never does. */
  #hasFinished(): boolean {
    const { job, journal } = this.#run
    if (this.#step.stdin !== undefined) return false
    if (journal.progress.question !== undefined) return true
    return hasReport(this.#step.cwd, job.item.planDirName)
  }
}
