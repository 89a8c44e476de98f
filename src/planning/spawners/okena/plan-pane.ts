import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { Okena } from '../../../okena/client.ts'
import { Pane, paneTitle, planMark } from '../../../okena/pane.ts'
import { openFreshPane, type PaneId } from '../../../okena/projects.ts'
import { raiseOkena } from '../../../okena/window.ts'
import { panesOf } from '../../../okena/wire.ts'
import { SECOND } from '../../../platform/clock.ts'
import { isOccupied, readIfExists, writeAnew } from '../../../platform/files.ts'
import { poll } from '../../../platform/poll.ts'
import { isWrapperRunning } from '../../../platform/steps/identity.ts'
import { HelmError, messageOf } from '../../../protocol/errors.ts'
import { shellLine } from '../../../protocol/text.ts'
import { planFolder } from '../../../workspaces/names.ts'
import type { OpenedSession, PlanningSession } from '../spawner.ts'

const START_LIMIT = 15 * SECOND

/** The script that starts the agent, and the file in which it leaves its pid. Git ignores both. */
interface Launcher {
  path: string
  pidFile: string
  text: string
}

/** Goes back to the pane in which this very session still runs. Any other planning pane of the Item is replaced. */
export async function openPlanPane(session: PlanningSession): Promise<OpenedSession> {
  const { item, repoPath } = session
  const okena = new Okena(repoPath)
  const launcher = launcherOf(session)
  const earlier = (await findPlanPanes(okena, item.id)).map((id) => new Pane(okena, id))
  const live = (await isRunning(launcher)) ? earlier[0] : undefined
  if (!live) for (const pane of earlier) await pane.close()
  const pane = live ?? (await start(okena, session, launcher))

  // The session is there, whether or not it can be brought forward.
  await pane.focus().catch(() => {})
  await raiseOkena()
  return { hint: `The session is in Okena, in the pane "plan: ${paneTitle(item.title)}".` }
}

async function findPlanPanes(okena: Okena, itemId: string): Promise<PaneId[]> {
  return (await okena.projects()).flatMap((project) =>
    panesOf(project)
      .filter(({ id }) => project.terminal_names[id]?.endsWith(planMark(itemId)))
      .map(({ id }) => ({ projectId: project.id, terminalId: id })),
  )
}

function launcherOf({ folder, planDirName, argv }: PlanningSession): Launcher {
  const path = join(folder, planFolder(planDirName), '.helm-okena.sh')
  const pidFile = `${path}.pid`
  // The script stays as the agent's parent, so that its pid can be told from a reused one.
  const lines = ['trap : INT', `echo $$ >${shellLine([pidFile])}`, `${shellLine(['cd', folder])} || exit`]
  return { path, pidFile, text: [...lines, shellLine(argv), 'exit\n'].join('\n') }
}

async function isRunning({ path, pidFile, text }: Launcher): Promise<boolean> {
  const pid = Number(readIfExists(pidFile))
  return pid > 0 && readIfExists(path) === text && isWrapperRunning(pid, path)
}

async function start(okena: Okena, session: PlanningSession, launcher: Launcher): Promise<Pane> {
  const { item, folder, branch } = session
  rmSync(launcher.pidFile, { force: true })
  writeAnew(launcher.path, launcher.text)
  const pane = new Pane(okena, await openFreshPane(okena, { path: folder, branch }))
  await pane.rename(`plan: ${paneTitle(item.title)} ${planMark(item.id)}`)
  try {
    await pane.runScript(launcher.path)
    const hasStarted = await poll({ limitMs: START_LIMIT, intervalMs: 20 }, () =>
      isOccupied(launcher.pidFile),
    )
    if (!hasStarted) throw new Error("The pane's shell has not run Helm's command.")
  } catch (error) {
    throw new HelmError('unavailable', messageOf(error), { sessionMayExist: true })
  }
  return pane
}
