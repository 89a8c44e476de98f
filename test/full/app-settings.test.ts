import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { startFakeContember } from '../fakes/contember.ts'
import { startFakeLinear } from '../fakes/linear.ts'
import { findViolations, goTo, openApp, showsStatus } from '../support/app.ts'
import { read, write } from '../support/sandbox.ts'
import { describeWith, newHelm, startHelm } from '../support/setup.ts'
import { until } from '../support/wait.ts'

const configOf = async (helm) => (await helm.get('/config/full')).config
const box = (page, name) => page.getByRole('textbox', { name, exact: true })
const button = (scope, name) => scope.getByRole('button', { name, exact: true })

/** Types a value and leaves its box, as a person does. */
async function enter(page, name, text) {
  await box(page, name).fill(text)
  await page.keyboard.press('Tab')
}

async function save(page, name, text) {
  await enter(page, name, text)
  await page.locator('label', { hasText: name }).locator('..').getByText('Saved', { exact: true }).waitFor()
}

async function pick(page, scope, label, choice) {
  await scope.getByRole('button', { name: new RegExp(`^${label}:`) }).click()
  await page.getByRole('option', { name: choice }).click()
}

/** The error that is tied to this box. */
async function errorOf(page, name) {
  const refused = box(page, name).and(page.locator('[aria-invalid=true]'))
  const [id] = (await refused.getAttribute('aria-describedby')).split(' ')
  return page.locator(`[id="${id}"]`).textContent()
}

describeWith(['Chromium'], 'the first run', () => {
  test('leads from no config to a running Item, by keyboard', async () => {
    const helm = newHelm()
    helm.box.repository('home/code/shop', { Makefile: 'test:\n\ttrue\n' }, 'trunk')
    write(join(helm.box.home, 'logged-out'), '')
    helm.agent('gate working; work')
    const page = await openApp(await helm.serve())
    const isDone = (name) => page.getByRole('listitem', { name }).getByRole('img', { name: 'Done' })

    await page.getByRole('option', { name: /shop/ }).waitFor()
    await page.keyboard.press('Enter')
    await isDone('Pick a repository').waitFor()
    await expect
      .poll(() => page.locator('main dl').innerText())
      .toMatch(/trunk[\s\S]*make test[\s\S]*Merged into trunk/)

    await until(() => box(page, 'Task').evaluate((node) => node === document.activeElement))
    await page.keyboard.type('Fix the cart')
    await page.getByText('Claude Code is not ready yet.').waitFor()
    expect(await button(page, 'Start').isDisabled()).toBe(true)
    expect(await isDone('Have an agent ready').count()).toBe(0)

    rmSync(join(helm.box.home, 'logged-out'))
    await button(page, 'Check again').press('Enter')
    await isDone('Have an agent ready').waitFor()
    await box(page, 'Task').press('Control+Enter')
    await showsStatus(page, 'Running')
    await helm.gate('working').reached()
    expect(await helm.get('/items')).toMatchObject([{ projectSlug: 'shop', title: 'Fix the cart' }])
  })
})

describeWith(['Chromium'], 'Settings', () => {
  test('a bad value stays beside its error, and a good one changes only its own key in the file', async () => {
    const helm = await newHelm().serve()
    const page = await openApp(helm)
    await page.keyboard.press('Control+k')
    await page.getByRole('dialog').getByRole('combobox').fill('settings agents')
    await page.keyboard.press('Enter')

    await enter(page, 'Runs at once', '40')
    expect(await errorOf(page, 'Runs at once')).toBe('Must be at most 10.')
    await enter(page, 'Budget', 'plenty')
    expect(await errorOf(page, 'Budget')).toBe('Must be a number.')
    expect(await findViolations(page)).toEqual([])
    await page.reload()
    expect(await box(page, 'Runs at once').inputValue()).toBe('40')
    await box(page, 'Budget').press('Escape')
    expect(await box(page, 'Budget').inputValue()).toBe('')

    const byHand = '{\n  // Mine.\n  "solver": {\n    "repairAttempts": 5 // plenty\n  }\n}\n'
    helm.configure(byHand)
    await save(page, 'Runs at once', '4')
    expect(read(helm.configPath)).toBe(byHand.replace('5 // plenty', '5, // plenty\n    "concurrency": 4'))
    await expect.poll(() => box(page, 'Repairs').inputValue()).toBe('5')

    await save(page, 'Command', 'my-agent --yes')
    await button(page, 'Make default: The command').click()
    await button(page, 'Make default: Claude Code').waitFor()
    await enter(page, 'Command', '')
    expect(await errorOf(page, 'Command')).toContain('Required when')
    expect((await configOf(helm)).solver).toMatchObject({ agent: 'command', command: 'my-agent --yes' })

    const triage = page.getByRole('group', { name: 'Triage' })
    await button(triage, 'Agent, model and instructions').click()
    await pick(page, triage, 'Agent', 'Claude Code')
    await pick(page, triage, 'Model', /Haiku/)
    await save(page, 'Instructions', 'Be brief.')
    await expect
      .poll(async () => (await configOf(helm)).solver.triage)
      .toMatchObject({ agent: 'claude', model: 'haiku' })
    await pick(page, triage, 'Agent', 'Codex')
    await expect
      .poll(async () => (await configOf(helm)).solver.triage)
      .toEqual({ enabled: true, agent: 'codex', prompt: 'Be brief.' })
  })

  test('a project is added by its path, its checks are used by the next run, and it is removed', async () => {
    const helm = newHelm()
    helm.box.repository('home/stuff/app', { 'README.md': '', Makefile: 'test:\n\ttrue\n' })
    const page = await openApp(await helm.serve(), { route: '/settings/projects' })
    await button(page, 'Add project').click()
    await page.keyboard.type('~/stu')
    await page.getByRole('option', { name: /^stuff/ }).click()
    await page.getByRole('option', { name: /^app/ }).click()

    await enter(page, 'Base branch', 'nowhere')
    expect(await errorOf(page, 'Base branch')).toContain('nowhere')
    await save(page, 'Base branch', '')
    await expect.poll(() => box(page, 'Base branch').inputValue()).toBe('main')

    const script = 'if true\nthen exit 0\nfi'
    await helm.call('PUT', '/projects/app', { verify: [script] })
    await until(async () => (await box(page, 'Checks').inputValue()) === script)
    await save(page, 'Checks', `test -f README.md\n\n${script}\n  true `)
    await save(page, 'Worktree folder', '~/trees')
    const { verification, workspace } = await helm.solve()
    expect(workspace.path).toContain('/home/trees/')
    expect(verification.checks.map(({ command }) => command)).toEqual(['test -f README.md', script, 'true'])

    await page.getByRole('radio', { name: 'Teal' }).click()
    await page.getByRole('checkbox', { name: 'Conflicts' }).click()
    await expect
      .poll(async () => (await configOf(helm)).projects)
      .toMatchObject([{ color: '#35b5c4', autoRepair: ['ci'] }])
    const mergeMethod = async () => (await configOf(helm)).projects[0].mergeMethod
    await pick(page, page, 'Merge method', 'Rebase')
    await expect.poll(mergeMethod).toBe('rebase')
    await pick(page, page, 'Merge method', 'Any that is allowed')
    await expect.poll(mergeMethod).toBeUndefined()

    await button(page, 'Detect').click()
    await button(page.getByRole('dialog'), 'Detect').click()
    await expect.poll(() => box(page, 'Checks').inputValue()).toBe('make test')

    await button(page, 'Remove').click()
    await button(page.getByRole('dialog'), 'Remove').click()
    await page.getByText('No projects yet').waitFor()
    expect((await configOf(helm)).projects).toEqual([])
  })

  test('a repository is asked for its base when that is unclear, and for another name when its own is taken', async () => {
    const helm = await startHelm()
    const repository = helm.box.repository('elsewhere/app')
    helm.box.git(repository, 'branch', 'master')
    const page = await openApp(helm, { route: '/settings/projects' })
    await button(page, 'Add project').click()
    await page.getByRole('combobox').fill(repository)
    await page.keyboard.press('Enter')
    await page.getByRole('alert').getByText('Name one, such as main.').waitFor()
    await box(page, 'Base branch').fill('master')
    await page.keyboard.press('Enter')
    await page.getByRole('alert').getByText('Give this one another.').waitFor()
    await box(page, 'Name').fill('other')
    await page.keyboard.press('Enter')
    await page.getByRole('heading', { name: /other$/ }).waitFor()
    expect((await configOf(helm)).projects).toMatchObject([
      { slug: 'app' },
      { slug: 'other', baseBranch: 'master' },
    ])
  })

  test('notifications that the browser blocks are shown as off, and as on once it allows them', async () => {
    const helm = await newHelm().serve()
    const page = await openApp(helm, { hasProfile: true })
    const devtools = await page.context().newCDPSession(page)
    const permit = (setting) =>
      devtools.send('Browser.setPermission', { permission: { name: 'notifications' }, setting })
    await permit('denied')
    await goTo(page, '/settings/general')
    await page.getByText('The browser blocks them').waitFor()
    const notifications = page.getByRole('switch', { name: 'Notifications' })
    expect(await notifications.isChecked()).toBe(false)

    await permit('granted')
    await notifications.click()
    await until(() => notifications.isChecked())
  })

  test("a provider's token is never shown, and stays over another save", async () => {
    const linear = await startFakeLinear()
    onTestFinished(() => linear.close())
    linear.addTeam('ENG')
    const helm = await startHelm()
    const page = await openApp(helm, { route: '/settings/providers' })
    const all = async () => (await page.content()) + (await page.evaluate(() => JSON.stringify(localStorage)))

    await button(page, 'Add provider').click()
    await page.getByRole('menuitem', { name: 'Linear' }).click()
    await page.getByLabel('API key').fill(linear.token)
    await box(page, 'app').fill('ENG')
    await box(page, 'API address').fill('linear')
    await page.keyboard.press('Enter')
    expect(await errorOf(page, 'API address')).toBe('Must be an http or https address.')
    expect(await all()).not.toContain(linear.token)
    expect(await findViolations(page)).toEqual([])
    await box(page, 'API address').fill(linear.url)
    await page.keyboard.press('Enter')
    await page.getByText('Watching ENG for app').waitFor()

    await button(page, 'Edit Linear').click()
    expect(await page.getByLabel('API key').inputValue()).toBe('')
    await box(page, 'Labels').fill('bug, agent')
    await box(page, 'Id').fill('acme')
    await button(page, 'Save').click()
    await button(page, 'Edit acme').waitFor()
    await page.getByText('Watching ENG for app').waitFor()
    expect(JSON.parse(read(helm.configPath)).providers).toMatchObject([
      { id: 'acme', apiToken: linear.token, labels: ['bug', 'agent'], projects: { app: 'ENG' } },
    ])
    expect(await all()).not.toContain(linear.token)

    await button(page, 'Edit acme').click()
    await page.getByLabel('API key').fill('lin_api_wrong')
    await button(page, 'Save').click()
    await page.getByRole('img', { name: 'Failing' }).waitFor()
  })

  test('Contember is added, and "Poll now" brings its new task to Inbox', async () => {
    const contember = await startFakeContember()
    onTestFinished(() => contember.close())
    const project = contember.addProject('shop')
    const page = await openApp(await startHelm(), { route: '/settings/providers' })

    await button(page, 'Add provider').click()
    await page.getByRole('menuitem', { name: 'Contember' }).click()
    await box(page, 'API address').fill(contember.url)
    await page.getByLabel('API token').fill(contember.token)
    await box(page, 'app').fill('shop')
    await page.keyboard.press('Enter')
    expect(await errorOf(page, 'Contember project')).toBe('Required.')
    await box(page, 'Contember project').fill('clientcare')
    await page.keyboard.press('Enter')
    await page.getByText('Watching shop for app').waitFor()

    contember.addTask(project, { title: 'Fix the export', status: 'new' })
    await button(page, 'Poll now').click()
    await page.getByText('Polled at').waitFor()
    await page.getByRole('link', { name: /Fix the export/ }).waitFor()
  })

  test('a provider under the older key is edited in place, and removed', async () => {
    const helm = await startHelm({ provider: { type: 'github', labels: ['old'] } })
    const page = await openApp(helm, { route: '/settings/providers' })
    await button(page, 'Edit GitHub').click()
    await box(page, 'Assignee').fill('me')
    await page.keyboard.press('Enter')
    await page.getByRole('dialog').waitFor({ state: 'detached' })
    expect(JSON.parse(read(helm.configPath)).provider).toEqual({
      type: 'github',
      labels: ['old'],
      assignee: 'me',
    })

    await button(page, 'Remove GitHub').click()
    await button(page.getByRole('dialog'), 'Remove').click()
    await page.getByText('No providers yet').waitFor()
    expect(JSON.parse(read(helm.configPath))).not.toHaveProperty('provider')
  })

  test('Profiles are created, renamed, switched, archived and restored', async () => {
    const helm = await startHelm()
    const page = await openApp(helm, { route: '/settings/profiles' })
    const profile = (name) => page.getByRole('region', { name, exact: true })

    await button(page, 'New Profile').click()
    const name = box(page.getByRole('dialog'), 'Name')
    await name.fill('work')
    await name.press('Enter')
    expect(await errorOf(page.getByRole('dialog'), 'Name')).toMatch(/work/i)
    await name.fill('Home')
    await name.press('Enter')
    await box(profile('Home'), 'Name').fill('Personal')
    await page.keyboard.press('Enter')
    await button(profile('Personal'), 'Switch').click()
    await button(profile('Work'), 'Archive').click()
    await button(page, 'Restore Work').waitFor()
    expect((await helm.get('/profiles')).profiles[0].archivedAt).not.toBeNull()
    await button(page, 'Restore Work').click()
    await profile('Work').getByRole('checkbox', { name: 'app' }).click()
    await until(async () => (await helm.get('/profiles')).profiles[0].enabledProjects.length === 0)

    // A new Profile's first run offers the projects of the others.
    await goTo(page, '/')
    await button(page, 'app').click()
    await page.getByText('Base branch').waitFor()
    expect((await helm.get('/status')).profile).toMatchObject({ name: 'Personal', enabledProjects: ['app'] })
  })

  test('the extension is paired with the code that is shown, and revoked', async () => {
    const helm = await newHelm().serve()
    const page = await openApp(helm, { route: '/settings/general' })
    await button(page, 'Get a code').click()
    const code = await page.getByText(/^\w{5}-\w{5}$/).textContent()
    const folder = await page.getByText(/dist\/extension$/).textContent()
    expect(read(folder, 'manifest.json')).toContain('Helm')
    const { token } = await helm.post('/access/pair', { code, name: 'Chrome' })
    await page.keyboard.press('Escape')

    await button(page, 'Revoke Chrome').click()
    await button(page.getByRole('dialog'), 'Revoke').click()
    await page.getByText('May act on Items.').waitFor({ state: 'detached' })
    expect((await helm.call('GET', '/items', undefined, { authorization: `Bearer ${token}` })).status).toBe(
      401,
    )

    await page.getByRole('switch', { name: 'Clean up worktrees' }).click()
    await box(page, 'Keep them for').waitFor({ state: 'detached' })
    await expect.poll(async () => (await configOf(helm)).cleanup.afterHours).toBeNull()
  })
})
