import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { ifExists } from '../platform/files.ts'
import { untilStepEnds } from '../platform/steps/step.ts'
import { StepFiles } from '../platform/steps/step-files.ts'

const STEP_PREFIX = 'agent-check-'

/** The step of a check that an agent has asked for. */
export function agentCheckStep(index: number): string {
  return `${STEP_PREFIX}${index + 1}`
}

/** Stops those steps in a folder, whichever daemon began them. Gives their folders once they have ended. */
export async function stopAgentChecks(folder: string): Promise<string[]> {
  const names = (ifExists(() => readdirSync(folder)) ?? []).filter((name) => name.startsWith(STEP_PREFIX))
  const steps = names.map((name) => new StepFiles(join(folder, name)))
  for (const files of steps) {
    if (files.exitCode() === null) files.requestStop('cancelled')
    files.claimForNobody()
    await untilStepEnds(files)
  }
  return steps.map((files) => files.folder)
}
