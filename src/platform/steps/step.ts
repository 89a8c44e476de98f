import { spawn } from 'node:child_process'
import { type FSWatcher, readdirSync, watch } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { SECOND } from '../clock.ts'
import { childEnvironment, type Environment } from '../environment.ts'
import { ifExists } from '../files.ts'
import { explainSpawnError } from '../process.ts'
import { takeTurn } from '../turns.ts'
import { endSurvivors, isWrapperRunning, STEP_VARIABLE } from './identity.ts'
import { type Line, LineReader } from './line-reader.ts'
import { StepFiles, type StopReason } from './step-files.ts'
import { TICKS_PER_SECOND } from './wrapper.ts'

const MAX_OUTPUT_BYTES = 2_000_000_000
const LIVENESS_INTERVAL = SECOND
const MIN_POLL_INTERVAL = 10
const MAX_REPEATS = 2

export interface Step {
  /** Identifies the step: running it again adopts its process, or collects its result. */
  folder: string
  argv: readonly string[]
  cwd: string
  env?: Environment
  stdin?: string
  timeoutMs: number
  /** What becomes of background processes once the command has exited by itself. */
  leftovers: 'end' | 'keep'
  /** Keeps stderr in its own file; otherwise it is interleaved with stdout. */
  separateErrors?: boolean
  keepAwake?: boolean
}

export interface StepObserver {
  /** Aborting stops the step. The call still returns only when its processes are gone. */
  signal?: AbortSignal | undefined
  /** Gets stdout from its beginning, also for an adopted step, and may ask for a stop. */
  onLines?: (lines: Line[], stop: (reason: StopReason) => void) => void
}

export interface StepResult {
  /** Null when the processes were killed before the code could be written. */
  exitCode: number | null
  stopped: StopReason | null
  durationMs: number
  files: StepFiles
}

/** Runs a process that outlives the daemon, at most once for each folder. */
export async function runStep(step: Step, observer: StepObserver = {}): Promise<StepResult> {
  const files = new StepFiles(step.folder)
  files.prepare(step.stdin ?? '')
  if (observer.signal?.aborted && !files.isClaimed()) {
    files.requestStop('cancelled')
    files.claimForNobody()
  }
  if (!files.isClaimed()) await launch(step, files)

  const output = new LineReader(files.path('stdout'))
  const stop = (reason: StopReason): void => files.requestStop(reason)
  function relayChunk(): boolean {
    const lines = output.next()
    if (lines) observer.onLines?.(lines, stop)
    enforceLimits(files, observer.signal)
    return lines !== null
  }
  async function readOutput(): Promise<void> {
    if (!observer.onLines) return
    do await takeTurn()
    while (relayChunk())
  }

  try {
    await followUntilExit(files, observer.signal, readOutput)
    await waitForProcesses(step, files)
    await readOutput()
    observer.onLines?.(output.rest(), stop)
  } finally {
    output.close()
  }
  return { exitCode: files.exitCode(), stopped: files.stopReason(), durationMs: files.durationMs(), files }
}

/** For a command that is safe to repeat: one that was cut off from outside is run again, in a folder of its own. */
export async function runRepeatableStep(step: Step, observer: StepObserver = {}): Promise<StepResult> {
  let result = await runStep(step, observer)
  for (let repeat = 1; repeat <= MAX_REPEATS && result.files.wasCutOff(); repeat++) {
    result = await runStep({ ...step, folder: `${step.folder}-again-${repeat}` }, observer)
  }
  return result
}

/** Ends what a finished step was allowed to leave running. */
export async function endLeftovers(files: StepFiles, cwd: string): Promise<void> {
  const group = files.wrapperPid()
  if (group !== null) await endSurvivors({ folder: files.folder, group, cwd })
}

/** An Attempt that Helm itself has failed must not leave an agent spending. */
export function stopUnfinishedSteps(attemptFolder: string): void {
  for (const step of ifExists(() => readdirSync(attemptFolder)) ?? []) {
    const files = new StepFiles(join(attemptFolder, step))
    if (files.isClaimed() && files.exitCode() === null) files.requestStop('cancelled')
  }
}

export function keepAwakeProgram(platform: NodeJS.Platform): string {
  return platform === 'darwin' ? 'caffeinate' : 'systemd-inhibit'
}

/** What `/bin/sh` is given to run the step. It must lead its own process group. */
export function wrapperArguments(step: Step, files: StepFiles): string[] {
  const settings = [
    step.folder,
    String(Math.ceil((step.timeoutMs / SECOND) * TICKS_PER_SECOND)),
    step.leftovers,
    step.keepAwake ? keepAwakeProgram(process.platform) : 'no',
    step.separateErrors ? 'stderr' : 'stdout',
  ]
  return [files.path('run.sh'), ...settings, ...step.argv]
}

async function launch(step: Step, files: StepFiles): Promise<void> {
  await takeTurn()
  const wrapper = spawn('/bin/sh', wrapperArguments(step, files), {
    cwd: step.cwd,
    env: childEnvironment({ ...step.env, PWD: step.cwd, [STEP_VARIABLE]: step.folder }),
    detached: true,
    stdio: 'ignore',
  })
  wrapper.unref()
  let failure: Error | undefined
  wrapper.on('error', (error) => {
    failure = explainSpawnError(error, '/bin/sh', step.cwd)
  })
  wrapper.on('exit', () => {
    failure = new Error(`A process could not be started from ${step.folder}. Is the disk full?`)
  })
  while (!files.isClaimed()) {
    if (failure) throw failure
    await delay(2)
  }
}

function enforceLimits(files: StepFiles, signal: AbortSignal | undefined): void {
  if (files.exitCode() !== null) return
  if (signal?.aborted) files.requestStop('cancelled')
  else if (files.outputBytes() > MAX_OUTPUT_BYTES) files.requestStop('output_limit')
}

async function followUntilExit(
  files: StepFiles,
  signal: AbortSignal | undefined,
  readOutput: () => Promise<void>,
): Promise<void> {
  let changed = false
  let wake = (): void => {}
  const onChange = (): void => {
    changed = true
    wake()
  }
  const watcher = watchFolder(files.folder, onChange)
  signal?.addEventListener('abort', onChange)
  let lastSeenAlive = Number.NEGATIVE_INFINITY
  try {
    while (files.exitCode() === null) {
      changed = false
      if (performance.now() - lastSeenAlive >= LIVENESS_INTERVAL / 2) {
        if (!(await isStepRunning(files))) return
        lastSeenAlive = performance.now()
      }
      enforceLimits(files, signal)
      await readOutput()
      if (changed) {
        await delay(MIN_POLL_INTERVAL)
        continue
      }
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, LIVENESS_INTERVAL)
        wake = () => {
          clearTimeout(timer)
          resolve()
        }
      })
    }
  } finally {
    watcher?.close()
    signal?.removeEventListener('abort', onChange)
  }
}

/** Null where the system has no watches left; the liveness interval then paces the reads. */
function watchFolder(folder: string, onChange: () => void): FSWatcher | null {
  try {
    return watch(folder, onChange).on('error', onChange)
  } catch {
    return null
  }
}

async function waitForProcesses(step: Step, files: StepFiles): Promise<void> {
  const exitedByItself = files.exitCode() !== null && files.stopReason() === null && !files.wasCutOff()
  if (exitedByItself && step.leftovers === 'keep') return
  await untilStepEnds(files)
  await endLeftovers(files, step.cwd)
}

export async function untilStepEnds(files: StepFiles): Promise<void> {
  while (await isStepRunning(files)) await delay(25)
}

export async function isStepRunning(files: StepFiles): Promise<boolean> {
  const pid = files.wrapperPid()
  return pid !== null && isWrapperRunning(pid, files.path('run.sh'))
}
