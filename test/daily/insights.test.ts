import { expect, test } from 'vitest'
import { Clock } from '../support/clock.ts'
import { startHelm } from '../support/setup.ts'

const DAY = 86_400_000

test('Insights count only what is known, and credit it to whoever did the work', async () => {
  let clock
  const helm = await startHelm({
    prepare(helm) {
      clock = new Clock(helm, '2030-01-01T09:00:00Z')
      helm.configure({
        solver: { command: 'echo done > "$HELM_ITEM_NUMBER.txt"' },
        projects: [
          { slug: 'app', repoPath: helm.repo, verify: ['test ! -e broken'] },
          { slug: 'bare', repoPath: helm.box.repository('bare') },
        ],
      })
    },
  })
  expect((await helm.cli('insights')).stdout).toBe('No run of a new Item has ended in the last 30 days.\n')
  helm.agent('work "$HELM_ITEM_NUMBER.txt"')
  helm.agent('if [ $RUN = 1 ]; then work broken; else rm broken; work; fi', 'P-0002')

  const passed = await helm.solve()
  const repaired = await helm.solve()
  await helm.solve()
  const handedOver = await helm.solve({ solverModel: 'opus' })
  await helm.followUp(handedOver, 'More.', { solverModel: 'sonnet' })
  const unpriced = await helm.solve({ solverAgent: 'command' })
  await helm.act(await helm.add(), 'cancel')
  clock.advance(3 * DAY)
  await helm.act(passed, 'merge')
  await helm.act(unpriced, 'merge')
  await helm.act(repaired, 'status', { status: 'cancelled' })
  await helm.solve({ projectSlug: 'bare' })

  const insights = await helm.get('/insights')
  const [app, bare] = insights.projects
  const rowOf = (agent, model = null) => app.workers.find((row) => row.agent === agent && row.model === model)
  expect(rowOf('claude')).toMatchObject({
    items: 3,
    open: 1,
    firstPassRate: { count: 2, sample: 3 },
    mergeRate: { count: 1, sample: 2 },
    // The merged run and both of the rejected Item's, but not the open one's.
    costPerMergeUsd: { value: 0.75, sample: 1 },
    medianWorkMs: { sample: 3 },
  })
  expect(rowOf('claude').medianTimeToMergeMs.value / DAY).toBeCloseTo(3, 1)
  expect(rowOf('command')).toMatchObject({
    mergeRate: { value: 1 },
    unpriced: 1,
    costPerMergeUsd: { value: null, sample: 0 },
  })
  expect(rowOf('claude', 'opus')).toMatchObject({ items: 0, firstPassRate: { count: 1, sample: 1 } })
  expect(rowOf(null)).toMatchObject({ items: 1, firstPassRate: { value: null }, mergeRate: { value: null } })
  expect(bare.total).toMatchObject({ items: 1, unchecked: 1, firstPassRate: { value: null, sample: 0 } })
  expect(insights.total).toMatchObject({ items: 6, costPerMergeUsd: { value: 0.75, sample: 1 } })

  const { stdout } = await helm.cli('insights', '--project', 'app')
  expect(stdout).toMatch(
    / {2}Claude Code · default model +3 +~67% \(2 of 3\) +~50% \(1 of 2\) +~\$0\.75 \(1 merge\) .* ~3d 0h \(1 Item\) +1 open/,
  )
  const recent = JSON.parse((await helm.cli('insights', '--period', '2', '--json')).stdout)
  expect(recent.total.items).toBe(1)
  expect(recent.projects.map(({ project }) => project)).toEqual(['bare'])
  expect((await helm.call('GET', '/insights?period=soon')).error).toMatch(/period.*number of days/)
  expect((await helm.call('GET', '/insights?project=apps')).code).toBe('unknown_project')
  expect((await helm.request('GET', '/api/insights')).status).toBe(401)

  // As pi reports for a model that it has no price for.
  helm.agent('work; cost=0')
  await helm.act(await helm.solve({ solverModel: 'local' }), 'merge')
  const { workers, projects } = await helm.get('/insights')
  expect(workers.find(({ model }) => model === 'local')).toMatchObject({
    unpriced: 1,
    costPerMergeUsd: { value: null },
  })

  // As in a database from before Insights.
  await helm.kill()
  helm.sql('DELETE FROM attempt_digests')
  await helm.serve()
  expect((await helm.get('/insights')).projects).toEqual(projects)
})
