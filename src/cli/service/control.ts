import { join } from 'node:path'
import { SECOND } from '../../platform/clock.ts'
import { makePrivateFolder, readIfExists } from '../../platform/files.ts'
import { poll } from '../../platform/poll.ts'
import { readPage } from '../../platform/text-pages.ts'
import type { DaemonStatus } from '../../protocol/daemon.ts'
import { HelmError, isUnreachable } from '../../protocol/errors.ts'
import { connect } from '../connection.ts'
import { detached } from './detached.ts'
import { launchd, plistPath, xmlString } from './launchd.ts'
import { findOwnerOf, findRunningDaemon } from './running.ts'
import { type Launch, type ServiceManager, serviceSpec } from './service.ts'
import { hasUserManager, systemd, unitPath, withoutSpecifiers } from './systemd.ts'

const PATIENCE = { limitMs: 60 * SECOND, intervalMs: 25 }

/** The user's one Helm service, and whether it serves this data folder. */
function findService(dataFolder: string): { manager: ServiceManager; state: 'absent' | 'ours' | 'taken' } {
  const [manager, file, ours] =
    process.platform === 'darwin'
      ? [launchd, plistPath(), xmlString(dataFolder)]
      : [systemd, unitPath(), `=${withoutSpecifiers(dataFolder)}\n`]
  const text = readIfExists(file)
  if (text === null) return { manager, state: 'absent' }
  return { manager, state: text.includes(ours) ? 'ours' : 'taken' }
}

/** A second data folder runs detached rather than taking the service over. */
export async function chooseManager(launch: Launch): Promise<ServiceManager> {
  const { manager, state } = findService(launch.dataFolder)
  if (launch.detached || state === 'taken') return detached
  return manager === launchd || (await hasUserManager()) ? manager : detached
}

/** For a daemon that does not answer, which its service would otherwise keep trying to start. */
export async function removeService(dataFolder: string): Promise<void> {
  const { manager, state } = findService(dataFolder)
  if (state === 'ours') await manager.uninstall()
}

/** Resolves once the daemon answers. If it refuses to start, this throws its own words and leaves no service. */
export async function launchDaemon(manager: ServiceManager, launch: Launch): Promise<DaemonStatus> {
  const spec = serviceSpec(launch, manager.kind)
  makePrivateFolder(spec.logFolder)
  const errorLog = join(spec.logFolder, 'stderr.log')
  const { size: alreadyLogged } = readPage(errorLog, 0, 0)
  try {
    await manager.install(spec)
    const status = await poll(PATIENCE, async () => {
      const owner = await findOwnerOf(launch.dataFolder)
      if (!owner) assertNoFailure(readPage(errorLog, alreadyLogged, 100_000).content)
      return owner
    })
    if (status) return status
    throw new HelmError('unavailable', `Helm did not answer within a minute. ${errorLog} may say why.`)
  } catch (error) {
    await manager.uninstall()
    throw error
  }
}

/** The daemon's own log lines begin with a time; only a failed start prints a bare error. */
function assertNoFailure(logged: string): void {
  const failure = /^Error: ([\s\S]+)/m.exec(logged)?.[1]
  if (failure) throw new HelmError('unavailable', failure.trim())
}

export async function stopDaemon({ daemon }: DaemonStatus): Promise<void> {
  const options = { url: daemon.url }
  if (daemon.service === 'launchd') await launchd.uninstall()
  if (daemon.service === 'systemd') await systemd.uninstall()
  if (await findRunningDaemon(options)) await connect(options).stop().catch(ignoreUnreachable)
  const hasStopped = await poll(PATIENCE, async () => !(await findRunningDaemon(options)))
  if (!hasStopped) throw new HelmError('busy', `Helm (pid ${daemon.pid}) did not stop within a minute.`)
}

function ignoreUnreachable(error: unknown): void {
  if (!isUnreachable(error)) throw error
}
