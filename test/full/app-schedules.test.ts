import { expect, test } from 'vitest'
import { openApp, runCommand } from '../support/app.ts'
import { installScheduledAgent, schedulesOf } from '../support/schedules.ts'
import { describeWith } from '../support/setup.ts'
import { startHelmForTerminals } from '../support/terminals.ts'

describeWith(['Chromium'], 'schedules in the app', () => {
  test('make one, run it, deal with its report, edit it across another edit, and delete it', async () => {
    const helm = await startHelmForTerminals({ prepare: installScheduledAgent })
    const schedules = schedulesOf(helm)
    const page = await openApp(helm)
    const main = page.locator('main')
    const dialog = page.getByRole('dialog', { name: /schedule$/ })
    const press = (name, within = main) => within.getByRole('button', { name, exact: true }).click()
    const stored = async () => (await schedules.get('/overview')).schedules[0]

    await runCommand(page, 'New schedule')
    await dialog
      .getByLabel('Prompt')
      .fill(
        "Look around.\n$ printf '\\033]9;4;4\\007'; read -r _; report needs_attention 'The <b>disk</b> is full.'",
      )
    await press('Save', dialog)
    await expect.poll(() => dialog.getByLabel('Name').getAttribute('aria-invalid')).toBe('true')
    await dialog.getByLabel('Name').fill('Disk check')
    await dialog.getByRole('radio', { name: 'Cron' }).click()
    await dialog.getByLabel('Cron line').fill('61 * * * *')
    await dialog.getByText(/minute.*61/).waitFor()
    await dialog.getByRole('radio', { name: 'Weekly' }).click()
    await press('Mon', dialog)
    await dialog.getByLabel('Starts').fill('2099-01-01T00:00')
    await dialog.getByRole('list', { name: 'Next times' }).getByText('Tue, Jan 6, 2099, 9:00 AM').waitFor()

    // What was typed outlasts the window.
    await page.reload()
    await press('Save', dialog)
    await main.getByText('Nothing, while schedules are off').waitFor()
    expect(await stored()).toMatchObject({ name: 'Disk check', cron: '0 9 * * 2,3,4,5', timezone: 'UTC' })
    await press('Turn on')
    await main.getByText('Thu, Jan 1, 2099, 9:00 AM').waitFor()

    await press('Run now')
    const list = page.getByRole('navigation', { name: 'Work' })
    await list.getByRole('link', { name: /Disk check.*(Waits for you|Stalled)/ }).waitFor()
    expect(await list.getByRole('heading').allTextContents()).toEqual(['Needs you1'])
    await expect.poll(() => page.title()).toBe('(1) Helm')
    const [{ terminalId }] = (await schedules.get('/overview')).runs
    await helm.post(`/terminals/${terminalId}/sequence`, { sequence: '{Enter}', mode: 'keys' })
    const call = list.getByRole('link', { name: /Disk check.*is full/ })
    await call.getByText('The <b>disk</b> is full.').waitFor()
    await main
      .getByRole('list', { name: 'Current runs' })
      .getByRole('button', { name: /scheduled/ })
      .waitFor()
    await press('Dealt with')
    await call.waitFor({ state: 'detached' })
    await main.getByRole('list', { name: 'History' }).getByText('Dealt with').waitFor()

    await press('Edit')
    await dialog.getByRole('radio', { name: 'File an Item' }).click()
    const before = await stored()
    await schedules.post(`/${before.id}/disable`, { revision: before.revision })
    await dialog.getByText('The schedule has changed since you began this edit').waitFor()
    await page.keyboard.press('Control+Enter')
    await dialog.waitFor({ state: 'detached' })
    expect(await stored()).toMatchObject({
      enabled: false,
      cron: before.cron,
      startAt: before.startAt,
      definition: { kind: 'item', handToAgent: false },
    })

    await press('More for this run')
    await page.getByRole('menuitem', { name: 'New schedule like it…' }).click()
    expect(await dialog.getByRole('radio', { name: 'Run an agent' }).isChecked()).toBe(true)
    expect(await dialog.getByRole('radio', { name: 'Once' }).isChecked()).toBe(true)
    await page.keyboard.press('Escape')

    async function remove() {
      await press('More for this schedule')
      await page.getByRole('menuitem', { name: 'Delete…' }).click()
      await press('Delete', page.getByRole('dialog'))
    }
    await remove()
    await page.getByText(/1 run still open or with a worktree.*in its history/).waitFor()
    await helm.post('/terminals/close', { now: true })
    await main.getByText('Worktree').waitFor({ state: 'detached' })
    await remove()
    await main.getByText('No schedules').waitFor()
  })
})
