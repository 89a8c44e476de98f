import { expect, onTestFinished, test } from 'vitest'
import { openApp } from '../support/app.ts'
import { terminalsOf } from '../support/app-terminals.ts'
import { describeWith } from '../support/setup.ts'
import { startHelmWithFleet } from '../support/shells.ts'

describeWith(['Chromium', 'tmux', 'sshd'], 'the shells in the app', () => {
  test('a person follows an agent, joins it in a tab, opens and closes shells, and runs commands, while other hosts are down', async () => {
    const { helm, fleet, web } = await startHelmWithFleet()
    fleet.addDeadHost('down')
    // More than a browser has connections.
    for (let index = 0; index < 7; index++)
      onTestFinished((await fleet.addSilentHost(`silent${index}`)).hangUp)
    const silent = (await helm.get('/shells')).hosts.find(({ alias }) => alias === 'silent0')
    expect(silent).toMatchObject({ isChecking: true, checkedAt: null })
    const page = await openApp(helm, { route: '/shells' })
    const host = (alias) => page.getByRole('list', { name: 'Hosts' }).getByRole('listitem', { name: alias })
    const feed = page.getByRole('list', { name: 'Activity' })
    const terminals = terminalsOf(page)
    await host('down').getByText('Connection refused').waitFor()
    await host('web').getByText('No shells').waitFor()

    await helm.cli('shell', 'run', 'web:deploy', 'echo "<b>no markup</b>"; true || sudo id')
    await feed.getByText('<b>no markup</b>', { exact: true }).waitFor()
    await feed.getByText('Privileged').waitFor()

    await page.getByRole('button', { name: 'Open web:deploy' }).click()
    await terminals.sees(/^<b>no markup<\/b>/m)
    await terminals.hasFocus()
    await page.keyboard.insertText('typed_by=person')
    await page.keyboard.press('Enter')
    await expect.poll(() => web.screen('helm-deploy')).toMatch(/typed_by=person\n\$ /)
    expect((await helm.cli('shell', 'run', 'web:deploy', 'echo "a $typed_by"')).stdout).toBe('a person\n')
    await terminals.sees(/^a person/m)

    await page.getByRole('button', { name: 'Open web:deploy' }).click()
    await expect.poll(() => feed.getByText('attach web:deploy').count()).toBe(2)
    await page.getByRole('button', { name: 'New shared shell…' }).click()
    await page.getByLabel('Label').fill('v1.2')
    await page.keyboard.press('Enter')
    await page.getByRole('alert').getByText('is not a label').waitFor()
    await page.getByLabel('Label').fill('notes')
    await page.keyboard.press('Enter')
    await expect.poll(() => fleet.local.tmux('list-clients', '-F', '#{session_name}')).toBe('helm-notes\n')
    await expect.poll(terminals.tabs).toEqual(['web:deploy', 'local:notes'])

    await host('web').getByRole('button', { name: 'Close web:deploy' }).click()
    await page.getByRole('button', { name: 'Close the shell' }).click()
    await host('web').getByText('No shells').waitFor()
    expect(web.tmux('list-sessions')).toBe('')

    const dialog = page.getByRole('dialog')
    const history = page.getByRole('list', { name: 'History' })
    await page.getByRole('button', { name: 'Run a command…' }).click()
    await dialog.getByRole('button', { name: /^Host/ }).click()
    await page.getByRole('option', { name: 'web' }).click()
    await dialog
      .getByLabel('Command')
      .fill(`printf 'Password: '; read -r typed; echo "<i>$typed</i> $PWD"; exit 3`)
    await dialog.getByLabel('Command').press('Enter')
    await dialog.getByLabel('Password:').waitFor()
    // The command outlasts the page that began it.
    await page.keyboard.press('Escape')
    await page.reload()
    await history.getByText('Asks for a password').click()
    await dialog.getByLabel('Password:').fill('hunter2')
    await page.keyboard.press('Enter')
    await dialog.getByText('Exit 3', { exact: true }).waitFor()
    expect(await dialog.getByLabel('Output').textContent()).toContain(`<i>********</i> ${web.home}`)

    await dialog.getByRole('button', { name: 'Run again…' }).click()
    expect(await dialog.getByLabel('Command').inputValue()).toContain('exit 3')
    await dialog.getByLabel('Command').fill('exec sleep 600')
    await dialog.getByRole('button', { name: 'Run on web' }).click()
    await dialog.getByRole('button', { name: 'Cancel the command' }).click()
    await dialog.getByText('Cancelled', { exact: true }).waitFor()

    expect((await helm.request('GET', '/api/shells/activity')).status).toBe(401)
    expect((await helm.call('POST', '/shells/attach', { target: '-oPort=1' })).code).toBe('invalid_input')
  })
})
