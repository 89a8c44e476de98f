import { expect, onTestFinished } from 'vitest'
import { goTo, runCommand } from '../support/app.ts'
import { startOkena } from '../support/okena.ts'
import { startHelm } from '../support/setup.ts'

export async function startOkenaScene() {
  const helm = await startHelm({ solver: { type: 'okena', displayName: { enabled: false } } })
  const okena = await startOkena(helm)
  onTestFinished(() => okena.close())
  return { helm, okena }
}

export async function* visitOkenaScreens(page, { helm, okena }) {
  const main = page.locator('main')
  const item = await helm.add({ title: 'Keep the cart at sign-in', prompt: 'A guest loses the cart.' })
  await goTo(page, `/item/${item.id}`)
  await main.getByText('Opening makes one from main').waitFor()
  yield 'okena-preview'

  await runCommand(page, 'Open in Okena')
  await page.getByText(`${item.number} is open in Okena.`).waitFor()
  helm.agent('gate running')
  await helm.act(item, 'start')
  await helm.gate('running').reached()
  await main.getByRole('button', { name: 'Open in Okena' }).click()
  await expect.poll(() => okena.focused).toBe(okena.panes[1].id)
  yield 'okena-running'

  await okena.stopListening()
  const failed = await helm.solve({ title: 'Export orders as CSV', prompt: 'One row for each order.' })
  await goTo(page, `/item/${failed.id}`)
  await main.getByText('Okena is not running. Start it.').first().waitFor()
  yield 'okena-unavailable'
}
