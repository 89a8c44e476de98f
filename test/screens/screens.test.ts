import { join } from 'node:path'
import { expect, test } from 'vitest'
import { findViolations, goTo, openApp, runCommand, untilLoaded } from '../support/app.ts'
import { terminalsOf } from '../support/app-terminals.ts'
import { ROOT } from '../support/sandbox.ts'
import { describeWith, newHelm } from '../support/setup.ts'
import { DESK_SCREENS, startDeskScene } from './desk-scene.ts'
import { startGamepadScene, visitGamepadScreens } from './gamepad-scene.ts'
import { startKnowledgeScene, visitKnowledgeScreens } from './knowledge-scene.ts'
import { startNotifyScene, visitNotifyScreens } from './notify-scene.ts'
import { startOkenaScene, visitOkenaScreens } from './okena-scene.ts'
import { startPlanScene } from './plan-scene.ts'
import { startPromptsScene, visitPromptScreens } from './prompts-scene.ts'
import { startRuleScene, visitRuleScreens } from './rule-scene.ts'
import { startSandboxScene, visitSandboxScreens } from './sandbox-scene.ts'
import { startScene } from './scene.ts'
import { SCHEDULE_SCREENS, startScheduleScene } from './schedule-scene.ts'
import { startSetupScene, visitSetupScreens } from './setup-scene.ts'
import { SHELL_SCREENS, startShellScene } from './shell-scene.ts'
import { SHOP } from './shop.ts'
import { startSkillScene, visitSkillScreens } from './skill-scene.ts'
import { addTerminals } from './terminal-scene.ts'
import { startWorkerScene, WORKER_SCREENS } from './worker-scene.ts'

/** `npm run screenshots` sets it. Without it every screen is still opened, and put to axe. */
const FOLDER = process.env.HELM_SCREENSHOTS
const ONLY = new RegExp(process.env.HELM_SCREENS ?? '')
const IN_README = {
  'desk-overview-light': 'terminal-overview.png',
  'changes-light': 'review.png',
  'gamepad-review-dark': 'gamepad.png',
  'overview-dark': 'overview.png',
  'plans-graph-light': 'graph.png',
  'prompts-picker-light': 'prompts.png',
  'terminals-dark': 'terminals.png',
}

const item =
  (name, tab = '') =>
  ({ items }) =>
    `/item/${[items[name]].flat()[0].id}${tab && `/${tab}`}`

/** For each: its address, a text that shows once it is ready, and keys to press or commands to run first. */
const SCREENS = {
  home: [() => '/', 'need you'],
  overview: [item('review'), 'npm test --silent'],
  inbox: [item('inbox'), 'Three customers'],
  email: [item('email'), 'objednávky.csv'],
  running: [item('running'), 'npm test -- webhooks'],
  queued: [item('queued'), 'The queue is paused'],
  'checks-failed': [item('failing'), 'AssertionError'],
  'ci-failed': [item('red'), 'CI / e2e'],
  deployed: [item('deployed'), 'production'],
  timeline: [item('review', 'timeline'), 'now survives'],
  attempts: [item('review', 'attempts'), 'The exact prompt'],
  logs: [item('review', 'logs'), 'session_id'],
  context: [item('review', 'context'), 'As in the source'],
  changes: [item('review', 'changes'), 'Pending'],
  'changes-split': [item('review', 'changes'), 'On old line 7', ['t', 'n', 'n', 'l']],
  compare: [item('siblings', 'compare'), 'Streams the rows'],
  approval: [({ approval }) => `/approval/${approval.approval_id}`, 'Reset the staging database'],
  ledger: [() => '/ledger', 'Rename the invoice fields'],
  'ledger-task': [({ task }) => `/task/${task.task_id}`, 'Read the new invoice'],
  'ledger-memory': [() => '/ledger/memory', 'It shows the memory to more people'],
  'ledger-runs': [() => '/ledger/runs', 'Import the old invoices'],
  'ledger-workspaces': [() => '/ledger/workspaces', 'Reads diffs'],
  'ledger-checkpoints': [() => '/ledger/checkpoints', 'before Rename'],
  'new-item': [item('review'), 'Try it 2 ways', ['c']],
  palette: [item('review'), 'Update from base', ['Control+k']],
  shortcuts: [() => '/', 'Go to Inbox', ['?']],
  'settings-projects': [() => '/settings/projects', '2 checks'],
  'settings-project': [() => '/settings/projects/app', 'Copied files'],
  'settings-agents': [() => '/settings/agents', 'npm install'],
  'settings-terminals': [() => '/settings/terminals', 'Start folder'],
  'settings-integrations': [() => '/settings/integrations', 'OSC 9;4'],
  'settings-mcp': [() => '/settings/mcp', 'A port of its own'],
  'settings-providers': [() => '/settings/providers', 'Watching'],
  'settings-profiles': [() => '/settings/profiles', 'Open source'],
  'settings-general': [() => '/settings/general', 'sound'],
}

const PLAN_SCREENS = {
  'plans-graph': [({ items }) => `/graph?project=app&item=${items.blocked.id}`, 'Not linked'],
  'plans-blocked': [item('blocked'), 'Needed by'],
  'plans-link': [item('blocked'), 'What must be done before', ['Shift+B']],
  'plans-question': [item('asking'), 'Which should it be?'],
  'plans-plan': [item('planned'), 'For a person'],
  'plans-plan-with': [item('planned'), 'Nothing is built', ['Plan with…']],
  'plans-run': [item('planned'), 'Ticket by ticket', ['Shift+I']],
  'plans-split': [item('planned'), 'Make 3 Items', ['Turn tickets into Items…']],
  'plans-loop': [item('looping'), 'Working on'],
  'plans-new-loop': [item('looping'), 'Spec folder', ['Shift+G']],
}

/** Scenes whose screens each have an address. */
const LISTED = {
  desk: [startDeskScene, DESK_SCREENS],
  plans: [startPlanScene, PLAN_SCREENS],
  schedules: [startScheduleScene, SCHEDULE_SCREENS],
  shells: [startShellScene, SHELL_SCREENS, ['tmux', 'sshd']],
  workers: [startWorkerScene, WORKER_SCREENS, ['Redis']],
}

/** Scenes that are walked through step by step. A visit yields the name of each screen that it reaches. */
const TOURS = {
  gamepad: [startGamepadScene, visitGamepadScreens],
  knowledge: [startKnowledgeScene, visitKnowledgeScreens],
  okena: [startOkenaScene, visitOkenaScreens],
  prompts: [startPromptsScene, visitPromptScreens],
  rules: [startRuleScene, visitRuleScreens],
  sandbox: [startSandboxScene, visitSandboxScreens],
  'settings-notifications': [startNotifyScene, visitNotifyScreens],
  setup: [startSetupScene, visitSetupScreens],
  skills: [startSkillScene, visitSkillScreens],
}

const IS_ACCESSIBLE = 'no serious accessibility violation shows, in either theme'

const DISPLAY = { deviceScaleFactor: FOLDER ? 1.5 : 1 }

/** The themes differ only in colour, so the second is put only to the rules that look at it. */
const RULES = { light: undefined, dark: ['color-contrast', 'link-in-text-block'] }

/** Puts the page to axe in both themes, and saves its pictures if they are wanted. */
async function capture(page, name) {
  const violations = []
  await untilLoaded(page)
  await page.waitForFunction(() => document.fonts.status === 'loaded')
  for (const [colorScheme, rules] of Object.entries(RULES)) {
    await page.emulateMedia({ colorScheme })
    const shot = `${name}-${colorScheme}`
    violations.push(...(await findViolations(page, rules)).map((text) => `${shot}: ${text}`))
    if (FOLDER) await page.screenshot({ path: join(FOLDER, `${shot}.png`) })
    if (FOLDER && IN_README[shot]) await page.screenshot({ path: join(ROOT, 'docs/images', IN_README[shot]) })
  }
  return violations
}

/** A list that has scrolled to the open Item begins with half a row, which a picture can't scroll past. */
async function shortenSidebar(page) {
  const sidebar = page.getByRole('navigation', { name: 'Work' })
  for (const name of [/^Inbox \d/, /^Queue \d/]) await sidebar.getByRole('button', { name }).click()
  await page.mouse.move(0, 0)
}

async function captureScreens(page, scene, screens) {
  const violations = []
  for (const [name, [routeOf, readyText, keys = []]] of Object.entries(screens).filter(([name]) =>
    ONLY.test(name),
  )) {
    await goTo(page, routeOf(scene))
    await untilLoaded(page)
    await page.locator('main h1').first().waitFor()
    if (name.startsWith('changes')) await page.locator('[style*=token-keyword]').first().waitFor()
    for (const key of keys) await (key.endsWith('…') ? runCommand(page, key) : page.keyboard.press(key))
    await page.locator('main, [role=dialog]').getByText(readyText).first().waitFor()
    violations.push(...(await capture(page, name)))
    if (keys.length > 0 || (await page.getByRole('dialog').isVisible())) await page.keyboard.press('Escape')
    // An open dialog would take the next screen's keys.
    await page.getByRole('dialog').waitFor({ state: 'detached' })
  }
  return violations
}

/** Last, since the pane stays open beside whatever follows. */
async function captureTerminals(page, scene) {
  await addTerminals(scene.helm)
  await goTo(page, item('review')(scene))
  await page.getByRole('button', { name: /^pi .*Waits for you/ }).waitFor()
  await page.keyboard.press('Control+Shift+J')
  await terminalsOf(page).sees(/3 passed/)
  await page
    .getByRole('navigation', { name: 'Work' })
    .locator('ul')
    .evaluate((list) => list.parentElement.scrollTo(0, 0))
  const violations = await capture(page, 'terminals')
  await page.getByRole('button', { name: /^Background/ }).click()
  await page.getByRole('button', { name: 'Open dev server' }).waitFor()
  violations.push(...(await capture(page, 'terminals-background')))
  await terminalsOf(page).choose('Edit Shop…')
  await page.getByRole('dialog', { name: 'Edit the group' }).waitFor()
  return [...violations, ...(await capture(page, 'terminals-group'))]
}

const isWanted = (names) => names.some((name) => ONLY.test(name))

describeWith(['gh', 'Chromium'], 'a working day', () => {
  test.runIf(isWanted([...Object.keys(SCREENS), 'terminals']))(IS_ACCESSIBLE, async () => {
    const scene = await startScene()
    const page = await openApp(scene.helm, DISPLAY)
    if (FOLDER) await shortenSidebar(page)
    const violations = await captureScreens(page, scene, SCREENS)
    if (ONLY.test('terminals')) violations.push(...(await captureTerminals(page, scene)))
    expect(violations).toEqual([])
  })
})

for (const [area, [start, screens, needs = []]] of Object.entries(LISTED)) {
  describeWith(['Chromium', ...needs], `the screens of ${area}`, () => {
    test.runIf(isWanted(Object.keys(screens)))(IS_ACCESSIBLE, async () => {
      const scene = await start()
      expect(await captureScreens(await openApp(scene.helm, DISPLAY), scene, screens)).toEqual([])
    })
  })
}

for (const [area, [start, visit]] of Object.entries(TOURS)) {
  describeWith(['Chromium'], `the screens of ${area}`, () => {
    test.runIf(ONLY.test(area))(IS_ACCESSIBLE, async () => {
      const scene = await start()
      const page = await openApp(scene.helm ?? scene, DISPLAY)
      const violations = []
      for await (const name of visit(page, scene)) violations.push(...(await capture(page, name)))
      expect(violations).toEqual([])
    })
  })
}

describeWith(['Chromium'], 'the first run, in an empty Helm', () => {
  test.runIf(ONLY.test('first-run'))(IS_ACCESSIBLE, async () => {
    const helm = newHelm()
    for (const name of ['blog', 'billing', 'shop']) helm.box.repository(`home/code/${name}`, SHOP)
    const page = await openApp(await helm.serve(), DISPLAY)
    const shop = page.getByRole('option', { name: /shop/ })
    await shop.waitFor()
    expect(await capture(page, 'first-run')).toEqual([])

    await shop.click()
    await page.getByText('Base branch').waitFor()
    await page.getByLabel('Task', { exact: true }).fill('Keep the cart when a guest signs in.')
    expect(await capture(page, 'first-run-ready')).toEqual([])
  })
})
