import type { Finding } from '../protocol/daemon.ts'
import { messageOf } from '../protocol/errors.ts'
import { Okena } from './client.ts'
import { findParent } from './projects.ts'

/** One line for each distinct problem, or one that all is well. */
export async function checkOkena(repoPaths: string[]): Promise<Finding[]> {
  const look = async (repoPath: string): Promise<string[]> => {
    try {
      findParent(await new Okena(repoPath).projects(), repoPath)
      return []
    } catch (error) {
      return [messageOf(error)]
    }
  }
  const problems = new Set((await Promise.all(repoPaths.map(look))).flat())
  if (problems.size > 0) return [...problems].map((text) => ({ subject: 'okena', level: 'error', text }))
  return repoPaths.length > 0
    ? [{ subject: 'okena', level: 'ok', text: 'running, with every project open' }]
    : []
}
