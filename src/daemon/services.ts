import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { clearStaging } from '../items/staging.ts'
import { Signal } from '../platform/signal.ts'
import { collectLeftovers } from '../runs/workers/leftovers.ts'
import { type Automation, createAutomation } from './automation.ts'
import { type CoreServices, createCore, type Foundation } from './core-services.ts'
import { RESTORED_MARKER } from './restore.ts'

export interface Services extends CoreServices, Automation {
  statusRead: Signal
}

/** Nothing runs until `startServices`. */
export function createServices(foundation: Foundation): Services {
  const core = createCore(foundation)
  const { automation, scheduledReports } = createAutomation(core)
  const warnings = (): string[] => [core, ...automation].flatMap((part) => part.warnings?.() ?? [])
  return { ...core, automation, scheduledReports, warnings, statusRead: new Signal() }
}

export function startServices(services: Services): void {
  const { runner, queue, cleanup, passes, poller, watcher, timers, dataFolder } = services
  const restoredMarker = join(dataFolder, RESTORED_MARKER)
  if (existsSync(restoredMarker)) {
    // What the backup shows as running or queued may have run, and been built on, since.
    runner.interruptAll(
      'The run was under way when the backup was made. Its branch and worktree are as they were left.',
    )
    queue.pause()
    for (const feature of services.automation) feature.afterRestore?.()
    rmSync(restoredMarker)
  }
  services.governance.start()
  collectLeftovers({ ...services, pool: services.workers })
  services.workers.start()
  // Runs that are already under way take their slots before the queue fills any.
  runner.recover()
  queue.start()
  services.releases.start()
  services.readiness.start()
  cleanup.start()
  clearStaging(dataFolder)
  passes.start()
  poller.start()
  watcher.start()
  services.knowledge.deliveries.start()
  services.terminals.start()
  services.planImports.start()
  for (const feature of services.automation) feature.start()
  timers.start()
}
