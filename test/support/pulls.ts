import { existsSync } from 'node:fs'
import { startHelmWithGitHub } from './setup.ts'

export const RED = [
  { name: 'test', workflow: 'CI', state: 'failure', log: 'Running\n\u001b[31mexpected 5, got 4\u001b[0m' },
]
export const GREEN = [{ name: 'test', workflow: 'CI', state: 'success' }]

/** A Helm whose one Item is in Review with an open pull request. */
export async function startWithPull({ project, ...options } = {}) {
  const { helm, github } = await startHelmWithGitHub({
    project: { verify: ['test -f work.txt'], ...project },
    ...options,
  })
  const item = await helm.solve()
  /** Polls, and gives the Item once whatever that began has ended. */
  const look = async () => {
    const { watches } = await helm.poll()
    if (watches[0]?.error) throw new Error(watches[0].error)
    return helm.settled(item)
  }
  return { helm, github, item, pull: github.pulls[0], look }
}

/** Someone else pushes a commit to a branch of the remote. */
export function pushAsColleague(helm, github, branch, files) {
  const { box } = helm
  const clone = box.path('colleague')
  if (!existsSync(clone)) box.git(box.root, 'clone', '--quiet', github.origin, clone)
  box.git(clone, 'fetch', '--quiet')
  box.git(clone, 'checkout', '--quiet', '--detach', `origin/${branch}`)
  const commit = box.commit(clone, files)
  box.git(clone, 'push', '--quiet', 'origin', `HEAD:${branch}`)
  return commit
}

/** As if that many hours had passed since Helm last saw a change, and since CI first failed. */
export async function letHoursPass(helm, hours) {
  await helm.kill()
  const past = new Date(Date.now() - hours * 3_600_000).toISOString()
  helm.sql(`UPDATE items SET data = json_replace(data, '$.watchedFrom', '${past}', '$.repairs.failingSince.time', '${past}')
    WHERE watched_from IS NOT NULL`)
  await helm.serve()
}
