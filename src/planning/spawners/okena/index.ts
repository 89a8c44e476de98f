import { isOkenaInstalled } from '../../../okena/folder.ts'
import type { Spawner } from '../spawner.ts'

export function createSpawner(): Spawner {
  return {
    label: 'A pane in Okena',
    findProblem: () => (isOkenaInstalled() ? null : 'Okena is not installed.'),
    open: async (session) => (await import('./plan-pane.ts')).openPlanPane(session),
  }
}
