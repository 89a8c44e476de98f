import { expect, test } from 'vitest'
import { goTo, openApp, rowOf, runCommand, showsStatus } from '../support/app.ts'
import { addAsking, ticket, writePlan } from '../support/app-plans.ts'
import { terminalsOf } from '../support/app-terminals.ts'
import { describeWith } from '../support/setup.ts'
import { startHelmForTerminals } from '../support/terminals.ts'

const TWO_TICKETS = {
  'spec.md': '# Gift cards',
  'issues/01-sell.md': ticket('Sell them'),
  'issues/02-redeem.md': ticket('Redeem them', 'open', '01'),
}

const press = async (page, ...keys) => {
  for (const key of keys) await page.keyboard.press(key)
}

async function choose(page, item) {
  await page.getByRole('dialog').getByRole('combobox').fill(item.number)
  await page.getByRole('option', { selected: true }).getByText(item.number).waitFor()
  await page.keyboard.press('Enter')
}

async function editGraph(helm, page) {
  const graph = page.getByRole('region', { name: 'Graph' })
  const nodeOf = (item) => graph.getByRole('link', { name: new RegExp(`^${item.number}`) })
  const lineOf = (item, blocker) => graph.getByLabel(`${item.number} waits for ${blocker.number}`)
  const blockersOf = async (item) => (await helm.item(item)).dependsOn
  async function drag(from, to) {
    await graph.locator(`[data-nodeid="${from.id}"].source`).hover()
    await page.mouse.down()
    const { x, y } = await nodeOf(to).boundingBox()
    await page.mouse.move(x + 100, y + 30, { steps: 3 })
    await page.mouse.up()
  }

  await page.getByRole('button', { name: 'Graph', exact: true }).click()
  await page.getByText('app has no open Items').waitFor()
  const [first, second, third] = [await helm.add(), await helm.add(), await helm.add()]
  await nodeOf(third).waitFor()
  await drag(first, second)
  await lineOf(second, first).waitFor({ state: 'attached' })
  await rowOf(page, second).getByText(`Waits for ${first.number}`).waitFor()

  await nodeOf(first).focus()
  await press(page, 'ArrowRight', 'Shift+W')
  await choose(page, third)
  await lineOf(third, second).waitFor({ state: 'attached' })
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  await drag(third, first)
  await graph.getByRole('alert').getByText('that would close a cycle').waitFor()
  expect(await blockersOf(first)).toEqual([])

  const { x, y, width, height } = await lineOf(third, second).boundingBox()
  await page.mouse.move(x + width / 2, y + height / 2)
  await lineOf(third, second).locator('.link-remover').click()
  await lineOf(third, second).waitFor({ state: 'detached' })
  expect(await blockersOf(third)).toEqual([])

  await nodeOf(second).press('Enter')
  const header = page.locator('main header')
  await page.getByText("It can't start yet").waitFor()
  expect(await header.getByRole('button').allTextContents()).toEqual(['Plan', 'Queue for agent', ''])
  await runCommand(page, 'Remove a link…')
  await choose(page, first)
  await header.getByRole('button', { name: 'Start' }).waitFor()
  await page.getByRole('dialog').waitFor({ state: 'detached' })

  await press(page, 'c')
  await page.getByLabel('Title').fill('Comes last')
  await page.getByRole('button', { name: 'Wait for another Item' }).click()
  await choose(page, third)
  await page.getByRole('button', { name: `Do not wait for ${third.number}` }).waitFor()
  await page.getByLabel('Title').press('Control+Enter')
  await page.getByText('It starts by itself once that is Done, and the queue is resumed.').waitFor()
  await rowOf(page, { number: 'Comes last' }).getByText('Starts after').waitFor()
  expect(await page.getByRole('region', { name: 'Queue' }).textContent()).not.toContain('in line')
  await page.getByRole('list', { name: 'Depends on' }).getByRole('link').click()
  await page.getByRole('list', { name: 'Needed by' }).getByText('Comes last').waitFor()
}

async function answerQuestion(helm, page) {
  const item = await addAsking(helm, 'Refund or <img src=x> credit?')
  await rowOf(page, item).getByText('Has a question').click()
  await page.getByRole('region', { name: 'Question' }).getByText('Refund or <img src=x> credit?').waitFor()
  await expect.poll(() => page.title()).toBe('(1) Helm')
  await press(page, '.')
  await page.keyboard.type('Store credit')
  await page.reload()
  const box = page.getByRole('textbox', { name: 'Answer' })
  expect(await box.inputValue()).toBe('Store credit')
  await box.press('Control+Enter')
  await showsStatus(page, 'Review')
  expect(helm.runs(item)[1].prompt).toContain('Store credit')
  expect(await box.count()).toBe(0)
}

async function planAndLoop(helm, page) {
  const item = await helm.add()
  const terminals = terminalsOf(page)
  await goTo(page, `/item/${item.id}`)
  await page.locator('main header').getByText(item.number).waitFor()
  await press(page, 'p')
  await terminals.hasFocus()
  await terminals.side.getByRole('button', { name: 'Show or hide the terminals' }).click()
  await page.getByRole('button', { name: 'Continue planning' }).click()
  await terminals.hasFocus()
  expect((await terminals.tabs()).filter((name) => name.includes(item.number))).toHaveLength(1)

  writePlan((await helm.item(item)).plan, TWO_TICKETS)
  // Has the daemon look now.
  await helm.get(`/items/${item.id}/tickets`)
  await rowOf(page, item).getByText('0 of 2 tickets').waitFor()
  await page.getByRole('list', { name: 'Tickets' }).getByText('Redeem them').waitFor()
  await page.getByRole('heading', { name: 'Gift cards' }).waitFor()

  helm.agent('gate ticket; work')
  await page.getByRole('button', { name: 'Run as a loop…' }).click()
  await page.getByLabel('Iterations').fill('1')
  await page.getByRole('dialog').getByRole('button', { name: 'Start' }).click()
  await page.getByText('Working on Sell them').waitFor()
  // The loop's slot comes on top of the two for other runs.
  await page.getByText('1/3 running').waitFor()
  helm.gate('ticket').open()
  await page.locator('main header').getByRole('button', { name: 'Resume' }).click()
  await page.getByRole('region', { name: 'Plan' }).getByText('2 of 2 tickets').waitFor()
  await showsStatus(page, 'Review')
}

async function splitPlan(helm, page) {
  const item = await helm.add()
  writePlan(await helm.act(item, 'plan'), TWO_TICKETS)
  await helm.get(`/items/${item.id}/tickets`)
  await goTo(page, `/item/${item.id}`)
  await page.getByRole('button', { name: 'Turn tickets into Items…' }).click()
  await page.getByRole('switch', { name: 'Hand them to agents' }).click()
  await page.getByRole('button', { name: 'Make 2 Items' }).click()
  await page
    .getByRole('region', { name: 'Graph' })
    .getByRole('link', { name: /Redeem them Starts after/ })
    .waitFor()
  await page.goBack()
  await page.getByText('Its tickets have become Items').waitFor()
}

async function fileLoop(helm, page) {
  await press(page, 'Shift+G')
  const folder = page.getByLabel('Spec folder')
  await folder.fill('docs/plans/absent')
  await folder.press('Control+Enter')
  await page.getByRole('dialog').getByText('main has no docs/plans/absent/spec.md').waitFor()
  await folder.fill('docs/plans/search')
  await page.getByLabel('Iterations').fill('3')
  await folder.press('Control+Shift+Enter')
  await page.getByText('Up to 3 iterations').waitFor()
  const [filed] = await helm.get('/items?q=search')
  expect(filed).toMatchObject({ kind: 'loop', status: 'ready', workMode: 'agent' })
}

describeWith(['Chromium'], 'big work in the app', () => {
  test('links are edited in the graph, a question is answered, and plans are split and run as loops', async () => {
    const helm = await startHelmForTerminals({
      files: { 'docs/plans/search/spec.md': '# Search' },
      solver: { displayName: { enabled: false } },
    })
    const page = await openApp(helm)
    await editGraph(helm, page)
    await answerQuestion(helm, page)
    await splitPlan(helm, page)
    await fileLoop(helm, page)
    await planAndLoop(helm, page)
  })
})
