import { write } from '../support/sandbox.ts'
import { startHelmWithCrew } from '../support/workers.ts'

/** A busy worker, an idle one and one with no login. */
export async function startWorkerScene() {
  const { helm, crew } = await startHelmWithCrew({ project: { verify: ['true'] } })
  write(`${crew.homeOf('old-laptop')}/logged-out`, '')
  await Promise.all([
    crew.startWorker('build-1', { args: ['--concurrency', '8', '--label', 'linux', '--label', 'gpu'] }),
    crew.startWorker('mac-mini', { args: ['--concurrency', '4', '--label', 'xcode'] }),
    crew.startWorker('old-laptop'),
  ])
  await crew.seen('build-1', 'mac-mini', 'old-laptop')
  const done = await helm.solve({ title: 'Sign the release build', workerLabels: ['xcode'] })
  helm.agent('say "Reading the index code"; gate never')
  for (const title of ['Rebuild the search index', 'Speed up thumbnails']) {
    const item = await helm.add({ title, workerLabels: ['gpu'], run: 'now' })
    await helm.waitFor(item, ({ phase }) => phase === 'agent')
  }
  const waiting = await helm.add({ title: 'Port the installer', workerLabels: ['windows'], run: 'now' })
  return { helm, done, waiting }
}

export const WORKER_SCREENS = {
  'workers-settings': [() => '/settings/workers', '2 of 8 running'],
  'workers-timeline': [({ done }) => `/item/${done.id}/timeline`, 'on the worker mac-mini'],
  'workers-waiting': [({ waiting }) => `/item/${waiting.id}`, 'No worker has the labels'],
  'workers-new-item': [({ waiting }) => `/item/${waiting.id}`, 'Any worker', ['c']],
}
