import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { read } from './sandbox.ts'
import { until } from './wait.ts'

/** An agent that notes its pid and arguments in the folder that it starts in, and then waits for a line. */
export function installPlanner(helm) {
  helm.box.program('claude', 'echo "$$ $*" >>sessions; read -r line')
  onTestFinished(() => helm.installScriptedAgent())
}

/** Whole lines only: the shell makes the file before it writes to it. */
export function sessionsOf({ worktreePath }) {
  return existsSync(join(worktreePath, 'sessions'))
    ? read(worktreePath, 'sessions').split('\n').slice(0, -1)
    : []
}

export async function reachesSessions(plan, count) {
  await until(() => sessionsOf(plan).length >= count)
  return sessionsOf(plan)
}
