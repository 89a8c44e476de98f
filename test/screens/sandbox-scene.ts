import { goTo } from '../support/app.ts'
import { installSandboxPrograms } from '../support/confinement.ts'
import { startHelm } from '../support/setup.ts'

/** One run that the sandbox refused a write. Where its programs are lacking, the run shows that failure instead. */
export async function startSandboxScene() {
  const helm = await startHelm({
    solver: { sandbox: true, agent: 'command', command: 'touch ~/notes.txt; echo done >work.txt' },
    sandbox: { allowedDomains: ['*.example.com', 'localhost:5432'] },
    prepare: installSandboxPrograms,
  })
  return { helm, item: await helm.solve() }
}

export async function* visitSandboxScreens(page, { item }) {
  for (const tab of ['timeline', 'attempts']) {
    await goTo(page, `/item/${item.id}/${tab}`)
    await page
      .getByText(/sandbox/i)
      .first()
      .waitFor()
    yield `sandbox-${tab}`
  }
  await goTo(page, '/settings/agents')
  await page.getByLabel('Hidden paths').scrollIntoViewIfNeeded()
  yield 'sandbox-settings'
}
