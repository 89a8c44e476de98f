import { describe, expect, test } from 'vitest'
import { findViolations, goTo, openApp, rowOf, runCommand, showsStatus } from '../support/app.ts'
import { Desktop } from '../support/desktop.ts'
import { read } from '../support/sandbox.ts'
import { describeWith, startHelm } from '../support/setup.ts'
import { startHelmForTerminals } from '../support/terminals.ts'

const quiet = { solver: { triage: { enabled: false }, displayName: { enabled: false }, repairAttempts: 0 } }
const PNG = /image\/png[\s\S]*?\n\n([\s\S]*?)--outer/
  .exec(read(import.meta.dirname, '../mail/export.eml'))[1]
  .replaceAll('\n', '')

const sidebar = (page) => page.getByRole('navigation', { name: 'Work' })
const outline = async (page) =>
  (await sidebar(page).getByRole('listitem').allTextContents())
    .map((text) => /P-\d{4}/.exec(text)?.[0] ?? text)
    .join(' ')
const showsTitle = (page, name) => page.getByRole('heading', { level: 1, name, exact: true }).waitFor()
const statusOf = async (helm, item) => (await helm.item(item)).status

describeWith(['Chromium'], 'the app', () => {
  describe('the sidebar', () => {
    test('puts what needs a person first, and follows a run without a click', async () => {
      const helm = await startHelm({ ...quiet, project: { verify: ['test -f work.txt'] } })
      await helm.ingest()
      const item = await helm.add()
      const page = await openApp(helm)
      await expect.poll(() => outline(page)).toBe('Inbox1 P-0001 Queue1 P-0002')

      helm.agent('say "Reading the cart"; gate working; work other.txt')
      await helm.act(item, 'start')
      await rowOf(page, item).getByText('Reading the cart').waitFor()
      expect(await outline(page)).toBe('Inbox1 P-0001 Running1 P-0002')
      helm.gate('working').open()
      await expect.poll(() => outline(page)).toBe('Needs you1 P-0002 Inbox1 P-0001')
      await expect.poll(() => rowOf(page, item).textContent()).toMatch(/Checks failed.*\$0\.25/)
      await expect.poll(() => page.title()).toBe('(1) Helm')
    })

    test('searches, filters, and queues a selection for the agent', async () => {
      const helm = await startHelm(quiet)
      await helm.post('/projects', { repoPath: helm.box.repository('other') })
      const items = [
        await helm.add({ prompt: 'About invoices.' }),
        await helm.add(),
        await helm.add({ projectSlug: 'other' }),
      ]
      await helm.act(await helm.add({ prompt: 'An old invoice.' }), 'cancel')
      const page = await openApp(helm)

      await page.keyboard.press('/')
      await page.keyboard.type('invoice')
      await expect.poll(() => outline(page)).toBe('Queue1 P-0001 Archive1 P-0004')
      await page.keyboard.type(' zebra')
      await page.getByRole('button', { name: 'Clear search and filters' }).click()
      await page.getByRole('button', { name: 'Filter' }).click()
      await page.getByRole('menuitemcheckbox', { name: 'app' }).click()
      await expect.poll(() => outline(page)).toBe('Queue2 P-0001 P-0002 Archive1')

      await rowOf(page, items[0]).click()
      await rowOf(page, items[1]).click({ modifiers: ['Shift'] })
      await sidebar(page).getByRole('button', { name: 'Queue for agent' }).click()
      await page.getByText('2 Items queued for the agent').waitFor()
      await sidebar(page).getByRole('button', { name: 'Resume' }).click()
      await expect.poll(() => outline(page)).toMatch(/^Review2/)
      expect(await statusOf(helm, items[2])).toBe('ready')
    })

    test('triages Inbox with single keys, going on to the next, and takes a slip back', async () => {
      const helm = await startHelm(quiet)
      const items = []
      for (const title of ['Fourth', 'Third', 'Second', 'First']) items.unshift(await helm.ingest({ title }))
      const page = await openApp(helm)

      await page.keyboard.type('gi')
      for (const [title, key] of [
        ['First', 'a'],
        ['Second', 'q'],
        ['Third', 'r'],
      ]) {
        await showsTitle(page, title)
        await page.keyboard.press(key)
      }
      await showsTitle(page, 'Fourth')
      await expect
        .poll(() => Promise.all(items.map((item) => helm.item(item))))
        .toMatchObject([
          { status: 'ready', workMode: null },
          { status: 'ready', workMode: 'agent' },
          { status: 'cancelled' },
          { status: 'inbox' },
        ])
      await page
        .getByRole('listitem')
        .filter({ hasText: 'P-0002 rejected' })
        .getByRole('button', { name: 'Undo' })
        .click()
      await showsTitle(page, 'Third')
      await showsStatus(page, 'Inbox')
    })
  })

  test('a new Item takes pasted and dropped files and a set-up, and its draft outlasts a reload', async () => {
    const helm = await startHelm(quiet)
    await helm.add()
    const page = await openApp(helm)
    await page.keyboard.press('c')
    await page.getByRole('textbox', { name: 'Title' }).fill('With files')
    const task = page.getByRole('textbox', { name: 'Task' })
    await task.fill('See the screenshot.')
    await task.evaluate((box, png) => {
      const transferOf = (file) => {
        const transfer = new DataTransfer()
        transfer.items.add(file)
        return transfer
      }
      const image = new File([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))], 'image.png', {
        type: 'image/png',
      })
      box.dispatchEvent(new ClipboardEvent('paste', { bubbles: true, clipboardData: transferOf(image) }))
      box.dispatchEvent(
        new DragEvent('drop', { bubbles: true, dataTransfer: transferOf(new File(['a;b'], 'řádky.csv')) }),
      )
    }, PNG)
    await page.getByText('řádky.csv').waitFor()
    await page.getByRole('button', { name: /^Model/ }).click()
    await page.getByRole('option', { name: 'Opus' }).click()

    await page.reload()
    await page.getByRole('button', { name: 'New Item' }).first().click()
    await page.getByText('řádky.csv').waitFor()
    await page.keyboard.press('Control+Enter')
    await showsStatus(page, 'Review')
    const item = await helm.item({ id: 2 })
    expect([item.title, item.prompt, helm.runs(item)[0].args]).toEqual([
      'With files',
      'See the screenshot.',
      expect.stringContaining('--model opus'),
    ])
    expect(read(item.workspace.path, '.helm-attachments/__dky.csv')).toBe('a;b')
    await expect
      .poll(() => page.getByRole('img', { name: 'image.png' }).evaluate((image) => image.naturalWidth))
      .toBe(8)
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name: 'řádky.csv' }).click(),
    ])
    expect(download.suggestedFilename()).toBe('řádky.csv')
  })

  test("a new Item starts from another's work or a typed branch, and a model names it on request", async () => {
    const helm = await startHelm(quiet)
    const parent = await helm.solve()
    const page = await openApp(helm)
    const base = page.getByRole('button', { name: /^Start from/ })
    await page.keyboard.press('c')
    await page.getByRole('textbox', { name: 'Title' }).fill('On top')
    await base.click()
    await page.keyboard.type('nowhere')
    await page.getByRole('option', { name: 'Use “nowhere”' }).click()
    await page.getByRole('button', { name: 'Save' }).click()
    await page.getByRole('dialog', { name: 'New Item' }).getByRole('alert').getByText('nowhere').waitFor()

    await base.click()
    await page.getByRole('option', { name: parent.number }).click()
    await page.getByRole('button', { name: 'Save' }).click()
    await showsTitle(page, 'On top')
    expect((await helm.item({ id: 2 })).baseRef).toBe(parent.branchName)

    helm.pass('branch-name', { type: 'fix', name: 'stacked' })
    await runCommand(page, 'Have a model name its branch')
    await page.getByText('fix/stacked').waitFor()
    helm.pass('display-name', { name: 'Stacked' })
    await runCommand(page, 'Have a model shorten its title')
    await showsTitle(page, 'Stacked')
  })

  test('a waiting Item offers to resume the queue only when the pause holds it up, and its key can be looked up', async () => {
    const helm = await startHelm({ solver: { ...quiet.solver, concurrency: 1 } })
    helm.agent('gate working')
    await helm.add({ run: 'now' })
    const withoutSlot = await helm.add({ run: 'now' })
    const queued = await helm.add({ run: 'queue' })
    const page = await openApp(helm, { route: `/item/${withoutSlot.id}` })
    const resume = page.getByRole('main').getByRole('button', { name: 'Resume the queue' })
    await page.getByText('slots are in use').waitFor()
    await sidebar(page).getByText('Paused · 1/1 running · 2 in line').waitFor()
    expect(await resume.count()).toBe(0)

    await rowOf(page, queued).click()
    await resume.click()
    await sidebar(page).getByText('Queue on').waitFor()
    await page.getByText('slots are in use').waitFor()

    await page.keyboard.press('?')
    const search = page.getByRole('textbox', { name: 'Find a shortcut' })
    const found = () => page.getByRole('dialog').getByRole('term').allTextContents()
    await search.waitFor()
    await page.keyboard.type('QUEUE resume')
    await expect.poll(found).toEqual(['Resume the queue'])
    await search.fill('Ctrl+K')
    await expect.poll(found).toEqual(['Command palette'])
    await search.fill('zebra')
    await page.getByText('Nothing matches').waitFor()
  })

  test('markup and script in a title, a body, a file name, a summary and a log stay text', async () => {
    const helm = await startHelm({
      ...quiet,
      project: { verify: ['echo "<img src=x onerror=hacked=1>"; false'] },
    })
    const markup = '<img src=x onerror=hacked=1><script>hacked=1</script>'
    const body = `${markup}\n\n[click](javascript:hacked=1) ![pixel](${helm.url}/tracking.png) **bold**`
    const attachments = [
      { name: '<img src=x onerror=hacked=1>.svg', dataBase64: btoa('<svg onload="hacked=1"/>') },
    ]
    const item = await helm.ingest({ title: markup, body, attachments, metadata: { [markup]: markup } })
    helm.agent(`say '${markup}'; work; report '${markup}'`)
    await helm.settled(await helm.act(item, 'start'))
    const page = await openApp(helm, { route: `/item/${item.number}` })

    await showsTitle(page, markup)
    await page.locator('strong', { hasText: 'bold' }).waitFor()
    expect(await page.getByRole('link', { name: 'click' }).count()).toBe(0)
    for (const tab of ['Overview', 'Timeline', 'Attempts', 'Logs', 'Run Context']) {
      await page.getByRole('tab', { name: tab }).click()
      await page.getByRole('tabpanel', { name: tab }).getByText(markup).first().waitFor()
      expect([tab, await page.locator('#app img, #app script').count()]).toEqual([tab, 0])
    }
    expect(await page.evaluate(() => globalThis.hacked)).toBeUndefined()

    // Should markup ever get through, the policy stops it. A second page keeps that report from the first's.
    const other = await page.context().newPage()
    await other.goto(page.url())
    const refused = await other.evaluate(
      () =>
        new Promise((resolve) => {
          addEventListener('securitypolicyviolation', (event) => resolve(event.effectiveDirective))
          document.body.insertAdjacentHTML('beforeend', '<img src="/app/none.svg" onerror="hacked=1">')
        }),
    )
    expect(refused).toBe('script-src-attr')
  })

  test('an Item shows its timeline live with tool calls folded, its exact prompt, and its log in pages', async () => {
    const helm = await startHelm(quiet)
    const call = (id) =>
      `echo '{"type":"assistant","message":{"content":[{"type":"tool_use","id":"${id}","name":"Read","input":{"file_path":"${id}.ts"}}]}}'`
    helm.agent(
      `${call('first')}; ${call('second')}; gate working; yes filler | head -n 20000; say "The end"; work`,
    )
    const item = await helm.add({ prompt: 'Say "exactly" this.', run: 'now' })
    const page = await openApp(helm, { route: `/item/${item.id}/timeline` })

    const folded = page.getByRole('button', { name: /2 reads/ })
    await folded.waitFor()
    expect(await page.getByText('first.ts').count()).toBe(0)
    helm.gate('working').open()
    await page.getByRole('tabpanel').getByText('The end').waitFor()
    await folded.click()
    await page.getByRole('button', { name: /first\.ts no result/ }).waitFor()

    await page.getByRole('tab', { name: 'Attempts' }).click()
    await page.getByRole('button', { name: 'The exact prompt' }).click()
    expect(await page.getByRole('region', { name: 'Prompt of Attempt 1' }).textContent()).toBe(
      helm.runs(item)[0].prompt,
    )
    await page.getByRole('tab', { name: 'Logs' }).click()
    await page.getByText('session_id').waitFor()
    expect(await page.getByRole('tabpanel').getByText('The end').count()).toBe(0)
    await page.getByRole('button', { name: 'Last page' }).click()
    await page.getByRole('tabpanel').getByText('The end').waitFor()
  })

  test('a merge that the daemon refuses asks again, with its reason, before it is forced', async () => {
    const helm = await startHelm({ ...quiet, project: { verify: ['false'] } })
    const item = await helm.solve()
    const page = await openApp(helm, { route: `/item/${item.id}` })
    await showsStatus(page, 'Review')
    await page.keyboard.press('Control+k')
    await page.keyboard.type('merge')
    await page.keyboard.press('Enter')
    await page.getByRole('dialog', { name: 'Merge P-0001?' }).waitFor()
    await page.keyboard.press('Enter')
    const second = page.getByRole('dialog', { name: 'Merge anyway?' })
    expect(await second.getByText('Its checks failed').textContent()).not.toContain('--force')
    await page.keyboard.press('Enter')
    await second.waitFor({ state: 'detached' })
    expect(await statusOf(helm, item)).toBe('review')

    await page.keyboard.press('m')
    await page.getByRole('dialog').getByRole('button', { name: 'Merge', exact: true }).click()
    await page.getByRole('button', { name: 'Merge anyway' }).click()
    await showsStatus(page, 'Done')
  })

  test('Run Context loses neither text in a conflict, blocks a Profile switch while unsaved, and is locked in a run', async () => {
    const helm = await startHelm(quiet)
    await helm.post('/profiles', { name: 'Other' })
    const item = await helm.add({ prompt: 'The source.' })
    const page = await openApp(helm, { route: `/item/${item.id}/context` })
    const editor = page.getByRole('textbox', { name: 'Run Context' })
    await editor.fill('Mine.')

    await goTo(page, '/')
    await page.getByRole('button', { name: /^Profile/ }).click()
    await page.getByRole('menuitemcheckbox', { name: 'Other' }).click()
    await page.getByRole('button', { name: 'Go to the edit' }).click()
    expect([(await helm.get('/profiles')).activeProfileId, await editor.inputValue()]).toEqual([
      'work',
      'Mine.',
    ])

    await helm.cli('item', 'context', item.number, '--set', 'Theirs.')
    await page.getByRole('region', { name: 'The other text' }).getByText('Theirs.').waitFor()
    expect(await findViolations(page)).toEqual([])
    await page.getByRole('button', { name: /^Save mine/ }).click()
    await page.getByText('Revision 2', { exact: true }).waitFor()
    await page.getByRole('button', { name: 'Reset to the source' }).click()
    await expect.poll(() => editor.inputValue()).toBe('The source.')
    await page.getByRole('button', { name: 'Revisions' }).click()
    await page.getByRole('menuitem', { name: /Theirs\./ }).click()
    await page.getByText('Not saved').waitFor()
    await editor.press('Control+s')
    await page.getByText('Revision 4', { exact: true }).waitFor()

    helm.agent('gate working')
    await helm.act(item, 'start')
    await expect.poll(() => editor.isEditable()).toBe(false)
    await helm.gate('working').reached()
    expect(helm.runs(item)[0].prompt).toContain('Theirs.')
  })

  test('the Profile switcher shows runs in other Profiles, and a link into one offers the switch', async () => {
    const helm = await startHelm(quiet)
    helm.agent('gate working; work')
    const item = await helm.add({ run: 'now' })
    await helm.post('/profiles', { name: 'Other' })
    const page = await openApp(helm)
    await page.keyboard.type('gp')
    await page.getByRole('menuitemcheckbox', { name: 'Other' }).click()
    await sidebar(page).getByText('No Items yet').waitFor()
    await page.getByRole('button', { name: /Other 1 elsewhere/ }).waitFor()
    helm.gate('working').open()
    await page.getByRole('button', { name: 'Profile: Other', exact: true }).waitFor()

    await goTo(page, `/profile/work/item/${item.id}`)
    await page.getByRole('button', { name: 'Switch to Work' }).click()
    await showsStatus(page, 'Review')
  })

  test('with the daemon away it keeps its data and a draft, says so, and catches up by itself', async () => {
    const helm = await startHelm(quiet)
    const item = await helm.solve()
    const page = await openApp(helm, { route: `/item/${item.id}` })
    const box = page.getByRole('textbox', { name: 'Follow-up' })
    await box.fill('One more thing.')
    await helm.kill()
    await page.getByText("Can't reach Helm").waitFor()
    await box.press('Control+Enter')
    await page.getByRole('alert').getByText('helm start').waitFor()
    expect([await box.inputValue(), await outline(page)]).toEqual(['One more thing.', 'Review1 P-0001'])
    expect(await findViolations(page)).toEqual([])

    await helm.serve()
    await helm.add()
    await expect.poll(() => outline(page)).toBe('Queue1 P-0002 Review1 P-0001')
    await box.press('Control+Enter')
    await expect.poll(() => helm.runs(item)[1]?.prompt).toContain('One more thing.')
    await expect.poll(() => box.inputValue()).toBe('')
  })

  test('in a narrow window the list makes way for an Item, and comes back when asked for', async () => {
    const helm = await startHelm(quiet)
    const [first, second] = [await helm.add(), await helm.add()]
    const page = await openApp(helm, { viewport: { width: 700, height: 700 } })
    await rowOf(page, first).click()
    await sidebar(page).waitFor({ state: 'hidden' })
    await page.getByRole('button', { name: 'Show or hide the sidebar' }).click()
    await rowOf(page, second).click()
    await sidebar(page).waitFor({ state: 'hidden' })

    await page.keyboard.type(`/${first.number}`)
    await expect.poll(() => outline(page)).toBe('Queue1 P-0001')
  })

  test('a revoked token ends its access, and a typed code brings it back to where it was', async () => {
    const helm = await startHelm(quiet)
    const item = await helm.add({ title: 'Mine' })
    const page = await openApp(helm, { route: `/item/${item.id}` })
    const newCode = async () => (await helm.post('/access/codes', { kind: 'app' })).code
    await goTo(page, `/pair/${await newCode()}?next=/item/1`)
    await page.waitForURL(new RegExp(item.id))
    const clients = await helm.get('/access/clients')
    expect(clients).toHaveLength(1)

    await helm.call('DELETE', `/access/clients/${clients[0].id}`)
    const field = page.getByRole('textbox', { name: 'Pairing code' })
    await field.fill('WRONG-00000')
    await field.press('Enter')
    await page.getByText('That code is wrong').waitFor()
    await field.fill(await newCode())
    await field.press('Enter')
    await showsTitle(page, 'Mine')
  })

  test('notifies when an Item comes to need a person, and only while the window is in the background', async () => {
    const helm = await startHelmForTerminals(quiet)
    const desktop = new Desktop(helm)
    for (const program of ['notify-send', 'osascript']) desktop.install(program)
    const page = await openApp(helm, { permissions: ['notifications'] })
    await page.evaluate(() => {
      Object.assign(globalThis, { shown: [], isFocused: true })
      document.hasFocus = () => globalThis.isFocused
      globalThis.Notification = class extends EventTarget {
        static permission = 'granted'
        constructor(title, { body }) {
          super()
          globalThis.shown.push(Object.assign(this, { text: `${title} | ${body}` }))
        }
      }
    })
    await Promise.all([page.waitForResponse(/\/claim$/), helm.ingest({ title: 'Seen' })])

    await page.evaluate(() => Object.assign(globalThis, { isFocused: false }) && null)
    await helm.add({ title: 'Needs nobody' })
    helm.agent('crash')
    await helm.solve({ title: 'Broken' })
    await expect
      .poll(() => page.evaluate(() => globalThis.shown.map(({ text }) => text)))
      .toEqual([expect.stringMatching(/^P-0003: The run failed \| Broken/)])
    await page.evaluate(() => globalThis.shown[0].dispatchEvent(new Event('click')))
    await showsTitle(page, 'Broken')

    // No list shows a prompt that could not be typed, so the focus does not silence it.
    await page.evaluate(() => Object.assign(globalThis, { isFocused: true }) && null)
    helm.box.program('leaver', String.raw`printf '\033[?2004hready'; read -r line`)
    const initialPrompt = [{ sequence: 'first' }, { sequence: 'second' }]
    await helm.post('/cli-types', {
      displayName: 'Leaver',
      spawnCommand: 'leaver',
      initialPrompt,
      initialPromptDelay: 0,
    })
    await helm.post('/terminals', { type: 'Leaver' })
    await expect.poll(() => page.evaluate(() => globalThis.shown[1]?.text)).toContain('was not typed')

    await page.close()
    await helm.ingest({ title: 'With no window' })
    const shownByDaemon = () =>
      [...desktop.calls('notify-send'), ...desktop.calls('osascript')].map((call) => call.at(-1))
    await expect.poll(shownByDaemon).toEqual(['With no window'])
  })
})
