import { join } from 'node:path'
import { expect, test } from 'vitest'
import { findViolations, openApp, showsStatus } from '../support/app.ts'
import { terminalsOf } from '../support/app-terminals.ts'
import { connectMcp } from '../support/mcp.ts'
import { read, write } from '../support/sandbox.ts'
import { describeWith } from '../support/setup.ts'
import {
  installEchoAgent,
  killHost,
  run,
  startHelmForTerminals,
  waitForTerminal,
  waitForText,
} from '../support/terminals.ts'
import { isAlive, until } from '../support/wait.ts'

const listed = async (helm) => (await helm.get('/terminals')).terminals

/** With an Item, since the first run's form would take the focus. */
async function start(options) {
  const helm = await startHelmForTerminals(options)
  await helm.add()
  return helm
}

/** Every character that is drawn, with its colours and its style. */
function cellsOn(rows) {
  return rows.evaluate((element) =>
    [...element.children].map((row) =>
      [...row.children]
        .flatMap((span) => {
          const { color, backgroundColor, fontWeight, fontStyle } = getComputedStyle(span)
          const look = (character) =>
            character.trim() ? `${character} ${color} ${fontWeight} ${fontStyle}` : ''
          return [...span.textContent].map((character) => `${look(character)} ${backgroundColor}`)
        })
        .join('|')
        .replace(/(\|? rgba\(0, 0, 0, 0\))+$/, ''),
    ),
  )
}

describeWith(['Chromium', 'Vim'], 'terminals in the app', () => {
  test('vim is the same, cell for cell, after the daemon is killed; after the host is, tabs and text return', async () => {
    const helm = await start({
      prepare: ({ box }) => box.link('vim', process.env.HELM_TEST_VIM),
    })
    write(join(helm.box.home, 'cart.c'), '/* 日本語 🙂 café */\nint main(void) {\n  return 42;\n}\n')
    const page = await openApp(helm)
    const terminals = terminalsOf(page)
    await page.keyboard.press('Control+Shift+J')
    await terminals.run(
      'echo before the editor; vim -N -u NONE -i NONE -n -c "syntax on" -c "set number mouse=a" cart.c',
    )
    await terminals.sees(/return 42/)
    await page.keyboard.type('jjA // kept')
    await terminals.sees(/42; \/\/ kept[\s\S]*-- INSERT --/)
    const before = await cellsOn(terminals.rows)
    expect(new Set(before.join('|').match(/rgb\(.*?\)/g)).size).toBeGreaterThan(3)

    await helm.kill()
    await terminals.side.getByText('Reconnecting.').waitFor()
    await page.goto('about:blank')
    await helm.serve()
    await page.goto(`${helm.url}/app/`)
    await terminals.sees(/-- INSERT --/)
    await page.keyboard.press('Control+Shift+J')
    await terminals.hasFocus()
    await expect.poll(() => cellsOn(terminals.rows)).toEqual(before)

    await page.keyboard.press('Escape')
    await page.keyboard.type(':wq\n')
    await terminals.sees(/before the editor\n\$/)
    expect(read(helm.box.home, 'cart.c')).toContain('return 42; // kept\n')

    const [first] = await listed(helm)
    await helm.post('/terminals', { name: 'server', placement: 'background' })
    await helm.post('/terminal-groups', { name: 'Shop', terminals: [first.id] })
    await helm.call('PATCH', `/terminals/${first.id}`, { name: 'editor' })
    await terminals.run('echo saved$((1 + 1))')
    const saved = join(helm.dataFolder, 'terminals', `${first.id}.json`)
    await expect.poll(() => read(saved)).toContain('saved2')
    await killHost(helm, first)
    await waitForTerminal(helm, first, ({ pid }) => pid !== first.live.pid)
    await terminals.sees(/saved2[\s\S]*restored/i)
    await terminals.run('echo fresh$((1 + 2))')
    await terminals.sees(/fresh3/)
    expect(await terminals.tabs()).toEqual(['Shop', 'editor'])
    await terminals.side.getByRole('button', { name: 'Background: 1 not in view' }).waitFor()
  })

  test('tabs are named, dragged, grouped, closed and brought back, sent to the background and popped out', async () => {
    const helm = await start({ terminals: { closeGraceSeconds: 600 } })
    const [one, two] = [
      await helm.post('/terminals', { name: 'one' }),
      await helm.post('/terminals', { name: 'two' }),
    ]
    const page = await openApp(helm)
    const terminals = terminalsOf(page)
    const showsTabs = (...names) => expect.poll(terminals.tabs).toEqual(names)

    await page.keyboard.press('Control+Shift+T')
    await showsTabs('one', 'two', 'home')
    await terminals.run("printf '\\033]0;<b>titled\\007'")
    await terminals.tab('<b>titled').dblclick()
    await page.getByLabel('Name of the terminal').fill('three')
    await page.keyboard.press('Enter')
    await terminals.run("printf '\\033]0;other\\007'; echo set$((1))")
    await terminals.sees(/set1/)
    await terminals.tab('three').dragTo(terminals.tab('one'), { targetPosition: { x: 4, y: 10 } })
    await showsTabs('three', 'one', 'two')
    await terminals.hasFocus()

    await terminals.choose('New group…')
    await page.getByRole('dialog').getByLabel('Name').fill('Work')
    await page.getByRole('radio', { name: 'green' }).check()
    await page.getByRole('button', { name: 'Create' }).click()
    await showsTabs('Work', 'three', 'one', 'two')
    await terminals.hasFocus()
    await terminals.tab('one').click()
    await page.keyboard.press('Control+Shift+<')
    await expect.poll(async () => (await helm.get(`/terminals/${one.id}`)).groupId).not.toBeNull()
    await terminals.tab('two').click()
    await terminals.tab('Work').click()
    await showsTabs('Work2', 'two')
    await terminals.run('echo still$((1))')
    await terminals.sees(/still1/)
    await page.keyboard.press('Control+Shift+W')
    // The pointer keeps the toast from running out.
    await page.getByRole('button', { name: 'Undo' }).hover()
    await showsTabs('Work2', 'one')
    await terminals.hasFocus()
    await page.getByRole('button', { name: 'Undo' }).click()
    await terminals.sees(/still1/)
    expect((await helm.get(`/terminals/${two.id}`)).live.pid).toBe(two.live.pid)

    await terminals.choose('Send to background')
    await showsTabs('Work2', 'one')
    await page.getByRole('button', { name: 'Background: 1 not in view' }).click()
    await page.getByRole('button', { name: 'Open two' }).click()
    await terminals.sees(/still1/)
    await showsTabs('Work2')
    await page.getByRole('button', { name: 'Background: two' }).click()
    await page.getByRole('button', { name: 'Restore two' }).click()
    await showsTabs('Work2', 'two')

    const [popup] = await Promise.all([page.waitForEvent('popup'), terminals.choose('Pop out')])
    await terminalsOf(popup).run('echo out$((1))')
    await terminalsOf(popup).sees(/out1/)
    await expect.poll(() => popup.title()).toBe('two')
    await Promise.all([
      popup.waitForEvent('close'),
      page.getByRole('button', { name: 'Bring it back' }).click(),
    ])
    await terminals.sees(/still1[\s\S]*out1/)

    const { profile } = await helm.post('/profiles', { name: 'Other', enabledProjects: ['app'] })
    await terminals.choose('Other')
    await showsTabs('Work2', 'one')
    await page.keyboard.press('Control+Shift+J')
    await page.getByRole('navigation', { name: 'Work' }).getByRole('button', { name: /Work/ }).first().click()
    await page.getByRole('menu').getByText('Other').click()
    await page.getByRole('button', { name: 'Close and switch' }).click()
    await showsTabs('two')
    await terminals.sees(/out1/)
    expect(await listed(helm)).toMatchObject([{ profileId: profile.id, live: { pid: two.live.pid } }])
    const left = await helm.get('/terminals', { 'x-helm-profile-id': one.profileId })
    expect(left.terminals.map(({ closesAt }) => closesAt !== null)).toEqual([true, true])
  })

  test("the shell keeps its keys, and there are paste, copy, search, links, a text size and a flood's end", async () => {
    const helm = await start()
    const page = await openApp(helm, { permissions: ['clipboard-read', 'clipboard-write'] })
    const terminals = terminalsOf(page)
    const copy = (text) => page.evaluate((value) => navigator.clipboard.writeText(value), text)
    const clipboard = () => page.evaluate(() => navigator.clipboard.readText())
    await page.keyboard.press('Control+Shift+T')
    await page.keyboard.type('echo quick$((1))\n')
    await terminals.sees(/quick1/)

    await terminals.run(
      "printf '\\033[?2004h'; stty raw -echo; echo ready$((1)); head -c 27 | cat -vE; stty sane",
    )
    await terminals.sees(/ready1/)
    for (const key of ['Control+k', 'Control+b', 'Control+,', 'Escape', 'c', 'Shift+Enter'])
      await page.keyboard.press(key)
    await copy('a\u001b[201~b\nc!')
    await page.keyboard.press('Control+Shift+V')
    await terminals.sees(/\^K\^B\^\[c\$\n\s*\^\[\[200~a\[201~b\^Mc!\^\[\[201~/)
    expect(await page.getByRole('dialog').count()).toBe(0)
    await page.getByRole('heading', { name: 'Nothing is stuck' }).waitFor()

    await terminals.run(
      "printf '\\033]52;c;Y29waWVk\\007\\033[2J\\033[Hhttp://localhost:1/needle\\n'; for n in {1..300}; do echo $n; done",
    )
    await expect.poll(clipboard).toBe('copied')
    await terminals.sees(/300/)
    await terminals.choose('Find')
    await page.locator('search input:focus').fill('1/needle')
    await terminals.sees(/http:\/\/localhost:1\/needle/)
    await page.keyboard.press('Escape')
    await terminals.hasFocus()
    await page.keyboard.press('Control+Shift+C')
    await expect.poll(clipboard).toBe('1/needle')

    await page.context().route('http://localhost:1/**', (route) => route.fulfill({ body: '' }))
    const link = await terminals.rows.getByText('http://local').last().boundingBox()
    await page.mouse.move(link.x + 20, link.y + link.height / 2)
    await page.locator('[title="Ctrl-click to open http://localhost:1/needle"]').waitFor()
    await page.keyboard.down('Control')
    await page.mouse.down()
    const [opened] = await Promise.all([page.context().waitForEvent('page'), page.mouse.up()])
    await page.keyboard.up('Control')
    await opened.close()

    const [terminal] = await listed(helm)
    await page.keyboard.press('Control+=')
    await page.keyboard.press('Control+=')
    await waitForTerminal(helm, terminal, ({ cols }) => cols < terminal.live.cols)

    await helm.post(`/terminals/${terminal.id}/send`, { data: 'yes flood\r' })
    await page.keyboard.press('Enter')
    await terminals.sees(/flood\nflood\nflood/)
    await page.keyboard.press('Control+c')
    await terminals.run('exit 3')
    await terminals.side.getByText('Its program exited with 3.').waitFor()
    await terminals.side.getByRole('button', { name: 'Restart' }).click()
    await terminals.side.getByText('Its program exited').waitFor({ state: 'detached' })

    // With the last terminal gone, C would be the app's key for a new Item.
    await terminals.run('exit')
    await terminals.side.getByText('No terminals').waitFor()
    await page.keyboard.press('c')
    await page.keyboard.press('Control+Shift+Z')
    await terminals.hasFocus()
    expect(await page.getByRole('dialog').count()).toBe(0)
  })

  test('with a graphics card it draws with WebGL, and goes on without once that is lost; many tabs get a list', async () => {
    const helm = await start()
    const page = await openApp(helm)
    const terminals = terminalsOf(page)
    await page.evaluate(() => {
      const { getParameter } = WebGL2RenderingContext.prototype
      WebGL2RenderingContext.prototype.getParameter = function (name) {
        const value = getParameter.call(this, name)
        return typeof value === 'string' ? value.replaceAll('SwiftShader', 'Card') : value
      }
    })
    await page.keyboard.press('Control+Shift+T')
    await terminals.hasFocus()
    await run(helm, (await listed(helm))[0], 'echo drawn$((1))')
    expect(await terminals.rows.count()).toBe(0)

    await page.locator('.xterm-screen canvas').evaluateAll((canvases) => {
      for (const canvas of canvases)
        canvas.getContext('webgl2')?.getExtension('WEBGL_lose_context').loseContext()
    })
    await terminals.sees(/drawn1/)

    // Tabs that the strip has no room for are in a list.
    for (const name of ['two', 'three', 'four', 'five']) await helm.post('/terminals', { name })
    await terminals.side.getByRole('button', { name: 'All 5 tabs' }).click()
    await page.getByRole('menu').getByText('five').click()
    await terminals.hasFocus()
    expect(await terminals.tab('five').getAttribute('aria-current')).toBe('true')
  })

  test("an agent's report shows on its tab and in the list, and a run is taken over", async () => {
    const helm = await startHelmForTerminals()
    helm.agent('gate working')
    const item = await helm.add({ run: 'now' })
    await helm.gate('working').reached()
    const agent = await helm.post('/terminals', { name: 'agent' })
    const page = await openApp(helm, { route: `/item/${item.id}` })
    const terminals = terminalsOf(page)
    const list = page.getByRole('navigation', { name: 'Work' })

    await showsStatus(page, 'Running')
    await page.keyboard.type('io')
    await terminals.run('pwd')
    const { workspace } = await helm.item(item)
    await waitForText(helm, (await listed(helm))[1], new RegExp(workspace.path))

    const turn = helm.gate('turn')
    await run(helm, agent, `(printf '\\033]9;4;3\\007'; ${turn.shell}; printf '\\033]9;4;0;\\007')`)
    await terminals.tab('Working agent').waitFor()
    await list.getByRole('button', { name: /^agent .*Working/ }).waitFor()
    turn.open()
    await terminals.tab('Finished agent').waitFor()
    await list.getByRole('button', { name: 'Needs you 1' }).waitFor()
    await expect.poll(() => page.title()).toBe('(1) Helm')
    await list.getByRole('button', { name: /^agent .*Finished/ }).click()
    await terminals.tab('agent').waitFor()
    await expect.poll(() => page.title()).toBe('Helm')

    const [{ pid }] = helm.runs(item)
    helm.box.program('claude', 'for last; do :; done; echo "resumed with $last"; exec cat')
    await page.getByRole('main').getByRole('button', { name: 'Take over' }).click()
    await page.getByRole('dialog').getByRole('button', { name: 'Take over' }).click()
    await terminals.sees(new RegExp(`resumed with session-${item.number}-1`))
    await showsStatus(page, 'Active')
    await until(() => !isAlive(pid))
  })
})

describeWith(['Chromium'], 'CLI types in the app', () => {
  test('a type is added in Settings, follows its file, and opens a terminal whose tab shows its work', async () => {
    const helm = await startHelmForTerminals({ prepare: installEchoAgent })
    await helm.post('/queue/pause')
    const item = await helm.add()
    const page = await openApp(helm, { route: '/settings/terminals' })
    const terminals = terminalsOf(page)
    const dialog = page.getByRole('dialog')

    await page.getByRole('button', { name: 'Add a type' }).click()
    await dialog.getByLabel('Name', { exact: true }).fill('codex')
    await dialog.getByLabel('Spawn command').fill('echo-agent')
    await dialog.getByRole('button', { name: 'Add a variable' }).click()
    await dialog.getByLabel('Name of the variable').fill('FLAVOUR')
    await dialog.getByLabel('Value').fill('mint')
    await dialog.getByRole('button', { name: 'Add', exact: true }).click()
    await dialog.getByText('Choose another name').waitFor()
    expect(await findViolations(page)).toEqual([])
    await dialog.getByLabel('Name', { exact: true }).fill('Echo')
    await page.keyboard.press('Enter')
    await page.getByRole('button', { name: 'Edit Echo' }).waitFor()

    const { path } = await helm.get('/cli-types')
    write(path, read(path).replace('displayName: Echo', 'displayName: Parrot'))
    await page.getByRole('button', { name: 'Edit Parrot' }).waitFor()

    await page.keyboard.press('Control+Shift+A')
    await dialog.getByRole('option', { name: 'Parrot' }).click()
    await dialog.getByRole('option', { name: 'Home' }).waitFor()
    expect(await findViolations(page)).toEqual([])
    await page.keyboard.press('Enter')
    await terminals.sees(/started: +as Parrot with mint/)
    await terminals.hasFocus()

    const [{ id: sessionId }] = await listed(helm)
    const root = await connectMcp(helm)
    await root.call('session_set_aiagent_state', { sessionId, state: 'implementing' })
    await root.call('session_plan_claim', { sessionId, planId: item.id })
    await terminals.tab(`Parrot Implementing ${item.number}`).waitFor()
  })
})
