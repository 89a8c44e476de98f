import { expect, test } from 'vitest'
import { findViolations, openApp } from '../support/app.ts'
import { describeWith, startHelm } from '../support/setup.ts'

describeWith(['Chromium'], 'the settings of MCP', () => {
  test('make a token, copy a set-up that holds it without showing it, and take a typed one', async () => {
    const helm = await startHelm()
    await helm.add()
    const permissions = ['clipboard-read', 'clipboard-write']
    const page = await openApp(helm, { route: '/settings/mcp', permissions })
    await page.getByRole('button', { name: 'Generate' }).click()
    await page.getByRole('radio', { name: 'Codex' }).click()
    await page.getByRole('button', { name: 'Copy the set-up' }).click()
    await page.getByText('Copied').waitFor()

    const { token } = await helm.get('/mcp')
    expect(await page.evaluate(() => navigator.clipboard.readText())).toContain(`"Bearer ${token}"`)
    expect(await page.getByRole('main').innerText()).not.toContain(token)
    expect(await findViolations(page)).toEqual([])

    const own = page.getByLabel('A token of your own')
    await own.fill('short')
    await own.press('Enter')
    await page.getByText('Use 16 characters or more').waitFor()
    await own.fill('a-token-that-my-clients-have-already')
    await own.press('Enter')
    await page.getByText('Saved').waitFor()
    expect((await helm.get('/mcp')).token).toBe('a-token-that-my-clients-have-already')
  })
})
