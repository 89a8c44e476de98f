import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { SECOND } from '../../platform/clock.ts'
import { makePrivateFolder, readIfExists, readPage } from '../../platform/files.ts'
import type { DaemonStatus } from '../../protocol/daemon.ts'
import { HelmError } from '../../protocol/errors.ts'
import { connect, isUnreachable } from '../connection.ts'
import { detached } from './detached.ts'
import { launchd, plistPath, xmlString } from './launchd.ts'
import { findOwnerOf, findRunningDaemon } from './running.ts'
import { type Launch, type ServiceManager, serviceSpec } from './service.ts'
import { hasUserManager, systemd, unitPath, withoutSpecifiers } from './systemd.ts'

const PATIENCE = 60 * SECOND
const POLL_INTERVAL = 25

/** A user has one Helm service. A second data folder runs detached rather than taking it over. */
export async function chooseManager(launch: Launch): Promise<ServiceManager> {
  if (launch.detached) return detached
  const isFreeOrOurs = (file: string, ours: string): boolean => readIfExists(file)?.includes(ours) ?? true
  if (process.platform === 'darwin')
    return isFreeOrOurs(plistPath(), xmlString(launch.dataFolder)) ? launchd : detached
  const isUsable =
    isFreeOrOurs(unitPath(), `=${withoutSpecifiers(launch.dataFolder)}\n`) && (await hasUserManager())
  return isUsable ? systemd : detached
}

/** Resolves once the daemon answers. If it refuses to start, this throws its own words and leaves no service. */
export async function launchDaemon(manager: ServiceManager, launch: Launch): Promise<DaemonStatus> {
  const spec = serviceSpec(launch, manager.kind)
  makePrivateFolder(spec.logFolder)
  const errorLog = join(spec.logFolder, 'stderr.log')
  const { size: alreadyLogged } = readPage(errorLog, 0, 0)
  try {
    await manager.install(spec)
    for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await delay(POLL_INTERVAL)) {
      const status = await findOwnerOf(launch.dataFolder)
      if (status) return status
      // The daemon's own log lines begin with a time; only a failed start prints a bare error.
      const failure = /^Error: ([\s\S]+)/m.exec(readPage(errorLog, alreadyLogged, 100_000).content)?.[1]
      if (failure) throw new HelmError('unavailable', failure.trim())
    }
    throw new HelmError('unavailable', `Helm did not answer within a minute. ${errorLog} may say why.`)
  } catch (error) {
    await manager.uninstall()
    throw error
  }
}

export async function stopDaemon({ daemon }: DaemonStatus): Promise<void> {
  const options = { url: daemon.url }
  if (daemon.service === 'launchd') await launchd.uninstall()
  if (daemon.service === 'systemd') await systemd.uninstall()
  if (await findRunningDaemon(options)) await connect(options).stop().catch(ignoreUnreachable)
  for (const deadline = Date.now() + PATIENCE; await findRunningDaemon(options); await delay(POLL_INTERVAL)) {
    if (Date.now() > deadline)
      throw new HelmError('busy', `Helm (pid ${daemon.pid}) did not stop within a minute.`)
  }
}

function ignoreUnreachable(error: unknown): void {
  if (!isUnreachable(error)) throw error
}
