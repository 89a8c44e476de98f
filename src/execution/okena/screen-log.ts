import { appendFileSync } from 'node:fs'
import { now } from '../../platform/clock.ts'
import type { StepFiles } from '../../platform/steps/step-files.ts'

const HEADING = /^── The pane at \S+ ──$/m

/** The log of an agent in a pane is each new screen that Helm has seen there. */
export function logScreen(files: StepFiles, screen: string): void {
  appendFileSync(files.path('stdout'), `── The pane at ${now()} ──\n${screen}\n\n`)
}

export function lastScreen(files: StepFiles): string {
  return files.tail('stdout').split(HEADING).at(-1)?.trim() ?? ''
}
