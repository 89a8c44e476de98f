import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { findViolations, goTo, openApp, showsStatus } from '../support/app.ts'
import { read, write } from '../support/sandbox.ts'
import { describeWith, startHelm } from '../support/setup.ts'
import { until } from '../support/wait.ts'

const numbered = (count, name = 'line') =>
  Array.from({ length: count }, (_, index) => `export const ${name}${index + 1} = ${index + 1}\n`).join('')

const printNumbers = (lines) => `n=0; while [ $((n += 1)) -le ${lines} ]; do echo $n; done`

const GREET = `if [ $RUN = 1 ]; then
  say 'Writing the greeting.'; gate working
  printf 'hello\\nwrold\\nbye\\n' >greeting.txt; echo kept >notes.txt
else
  sed s/wrold/world/ greeting.txt >fixed; mv fixed greeting.txt
fi; commit; report 'Greeted.'`

const diffOf = (page) => page.getByRole('region', { name: 'Diff' })
const lineOf = (page, text) => diffOf(page).locator('[data-line]').filter({ hasText: text })
const headersOf = (page) => diffOf(page).getByRole('heading').allTextContents()
const button = (page, name) => page.getByRole('button', { name, exact: true })
const commentBox = (page) => page.getByRole('textbox', { name: 'Comment' })
const viewedBox = (page, path) => page.getByRole('checkbox', { name: `Viewed ${path}` })
const reviewOf = (helm, item) => helm.get(`/items/${item.id}/review`)

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key)
}

/** The diff draws a new box only with its next frame, and until then a letter would be a command. */
const boxHasFocus = (page) => commentBox(page).and(page.locator(':focus')).waitFor()

/** A diff that is drawn anew, as when its colours arrive, has no button until the pointer moves again. */
async function beginComment(page, lineText) {
  await until(async () => {
    await diffOf(page).getByRole('heading').first().hover()
    await lineOf(page, lineText).hover()
    const click = button(page, 'Comment here').click({ timeout: 10_000 })
    return click.then(
      () => true,
      () => commentBox(page).count(),
    )
  })
  await boxHasFocus(page)
}

/** The diff scrolls in one frame, and hears of it in the next. */
function afterScroll(page) {
  return page.evaluate(async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame)
  })
}

/** A saved comment may be shown while its box still has the focus, and would take the next keys. */
async function submitComment(page) {
  await press(page, 'Control+Enter')
  await commentBox(page).waitFor({ state: 'detached' })
}

/** The Changes tab of an Item whose agent has run `script`. */
async function openChanges(script, options) {
  const helm = await startHelm(options)
  helm.agent(`${script}\ncommit; report 'Done.'`)
  const item = await helm.solve()
  const page = await openApp(helm, { route: `/item/${item.id}/changes` })
  await diffOf(page).getByRole('heading').first().waitFor()
  return { helm, item, page }
}

async function startStory() {
  const helm = await startHelm({ project: { verify: ['test -e greeting.txt'] } })
  helm.agent(GREET)
  return { helm, page: await openApp(helm) }
}

async function expectOnlyTheRevision(page) {
  await lineOf(page, 'world').waitFor()
  await showsStatus(page, 'Review')
  expect(await page.getByRole('radio', { name: 'Since my last review' }).isChecked()).toBe(true)
  expect(await headersOf(page)).toEqual(['greeting.txt'])
}

describeWith(['Chromium'], 'reviewing in the app', () => {
  test('file, start, watch, comment on a line, see the revision and merge, by mouse', async () => {
    const { helm, page } = await startStory()
    await button(page, 'New Item').first().click()
    await page.getByLabel('Title').fill('Greet the world')
    await button(page, 'Start').click()
    await page.getByRole('tab', { name: 'Changes' }).click()
    await button(page, 'Watch it work').click()
    await page.locator('main').getByText('Writing the greeting.').waitFor()
    helm.gate('working').open()
    await button(page, 'Review changes').click()

    await beginComment(page, 'wrold')
    await commentBox(page).fill('A typo.')
    await page.getByRole('button', { name: 'Add comment' }).click()
    await commentBox(page).waitFor({ state: 'detached' })
    await button(page, 'Edit comment').click()
    await commentBox(page).fill('Spell it right.')
    await page.getByRole('button', { name: 'Save comment' }).click()
    await button(page, 'Edit comment').waitFor()
    await beginComment(page, 'kept')
    await commentBox(page).fill('Never mind.')
    await page.getByRole('button', { name: 'Add comment' }).click()
    await page
      .getByRole('article', { name: /notes.txt/ })
      .getByLabel('Delete comment')
      .click()
    await page.getByText('Comment deleted').waitFor()
    await page.getByLabel('Message').fill('Nearly there.')
    await button(page, 'Send to agent').click()

    await expectOnlyTheRevision(page)
    const { prompt } = helm.runs({ number: 'P-0001' })[1]
    expect(prompt).toMatch(/Nearly there\.[\s\S]*`greeting.txt`, line 2\s+```\nwrold\n```\s+Spell it right\./)
    expect(prompt).not.toContain('Never mind')
    await page.getByRole('radio', { name: 'All changes' }).click()
    await expect.poll(() => headersOf(page)).toEqual(['greeting.txt', 'notes.txt'])
    await button(page, 'Merge').click()
    await page.getByRole('dialog').getByRole('button', { name: 'Merge' }).click()
    await showsStatus(page, 'Done')
    expect(helm.git('show', 'main:greeting.txt')).toBe('hello\nworld\nbye')
  })

  test('the same by keyboard alone, with a comment on two lines', async () => {
    const { helm, page } = await startStory()
    await press(page, 'c')
    await page.getByLabel('Title').waitFor()
    await page.keyboard.type('Greet the world')
    await press(page, 'Control+Enter')
    await page.locator('main').getByText('Writing the greeting.').first().waitFor()
    helm.gate('working').open()
    await showsStatus(page, 'Review')
    await press(page, '2')
    await lineOf(page, 'wrold').waitFor()

    await press(page, 'n', 'ArrowDown', 'Shift+ArrowDown', 'l')
    await boxHasFocus(page)
    await page.keyboard.type('Spell it right.')
    await submitComment(page)
    await button(page, 'Edit comment').waitFor()
    await press(page, ']', 'ArrowDown', 'l')
    await boxHasFocus(page)
    await page.keyboard.type('Never mind.')
    await submitComment(page)
    await page.getByRole('article', { name: /notes.txt/ }).waitFor()
    await press(page, 'i', 'l')
    await page.getByText('Comment deleted').waitFor()
    await press(page, 'v')
    await page.getByText('1 of 2 files viewed').waitFor()
    expect(await viewedBox(page, 'notes.txt').isChecked()).toBe(true)
    await press(page, 'Control+Shift+Enter')

    await expectOnlyTheRevision(page)
    expect(helm.runs({ number: 'P-0001' })[1].prompt).toMatch(
      /lines 2-3\s+```\nwrold\nbye\n```\s+Spell it right\./,
    )
    await press(page, 'm')
    await page.getByRole('dialog').waitFor()
    await press(page, 'Enter')
    await showsStatus(page, 'Done')
    expect(helm.git('show', 'main:greeting.txt')).toBe('hello\nworld\nbye')
  })

  test('a viewed file folds, and opens again when it changes', async () => {
    const { helm, item, page } = await openChanges('echo "run $RUN" >a.txt; echo steady >b.txt')
    await viewedBox(page, 'a.txt').click()
    await viewedBox(page, 'b.txt').click()
    await lineOf(page, 'steady').waitFor({ state: 'detached' })
    await expect.poll(async () => Object.keys((await reviewOf(helm, item)).viewed)).toHaveLength(2)
    await page.getByText('2 of 2 files viewed').waitFor()

    await helm.followUp(item)
    await lineOf(page, 'run 2').waitFor()
    await diffOf(page).getByText('Changed since you viewed it').waitFor()
    await page.getByText('1 of 2 files viewed').waitFor()
    expect(await viewedBox(page, 'b.txt').isChecked()).toBe(true)
  })

  test('new commits wait for someone who is typing, and a half-typed comment outlasts them and a reload', async () => {
    const { helm, item, page } = await openChanges('echo "run $RUN" >a.txt; echo steady >b.txt')
    await button(page, 'Finish review').click()
    await page.getByText('Reviewed', { exact: true }).waitFor()
    await beginComment(page, 'run 1')
    await page.keyboard.type('Half a')
    await helm.followUp(item)
    await button(page, 'Show the new commits').waitFor()
    await page.keyboard.type(' thought')
    expect(await lineOf(page, 'run 2').count()).toBe(0)
    await button(page, 'Merge').click()
    await page.getByText('new commits that you have not seen').waitFor()
    await page.keyboard.press('Escape')

    await button(page, 'Show the new commits').click()
    await lineOf(page, 'run 2').waitFor()
    await page.reload()
    const away = page.getByRole('region', { name: 'Comments on lines that are not shown' })
    await away.getByText('run 1').waitFor()
    expect(await commentBox(page).inputValue()).toBe('Half a thought')
    await page.getByText('0 of 1 file viewed').waitFor()
    await page.getByRole('button', { name: 'Add comment' }).click()
    await away.getByText('Pending').waitFor()
    expect((await reviewOf(helm, item)).comments).toMatchObject([
      { commit: item.verification.commit, excerpt: 'run 1', body: 'Half a thought' },
    ])
    expect(await findViolations(page)).toEqual([])
    await button(page, 'Merge').click()
    await page.getByRole('dialog').getByText('You have 1 pending comment').waitFor()
  })

  test('an update from the base hands its conflict to the agent', async () => {
    const { helm, item, page } = await openChanges(
      'if [ $RUN = 1 ]; then echo ours; else echo both; fi >work.txt',
    )
    helm.box.commit(helm.repo, { 'work.txt': 'theirs\n', 'other.txt': 'theirs\n' })
    await page.evaluate(() => dispatchEvent(new Event('focus')))
    await page.getByText('1 commit behind main').waitFor()
    await button(page, 'Update from base').click()

    await lineOf(page, 'both').waitFor()
    await showsStatus(page, 'Review')
    await page.getByText('behind main').waitFor({ state: 'detached' })
    expect(helm.runs(item)[1].prompt).toContain('conflicts in:\n\n- `work.txt`')
    expect(await headersOf(page)).toEqual(['work.txt'])
  })

  test('context expands and takes a comment, as a removed line does, and the editor opens at the line', async () => {
    const changes =
      "sed 's/= 30$/= 31/' long.ts >next; mv next long.ts; printf '%s\\n' added 1 2 3 >short.txt"
    const { helm, item, page } = await openChanges(changes, {
      files: { 'long.ts': numbered(60), 'short.txt': '1\n2\n3\n' },
      prepare: ({ box }) =>
        write(join(box.bin, 'code'), `#!/bin/sh\necho "$@" >${box.path('opened')}\n`, 0o755),
    })
    await lineOf(page, 'line30 = 31').waitFor()
    await press(page, 'n', 'l')
    await boxHasFocus(page)
    await page.keyboard.type('This was right.')
    await submitComment(page)
    await page.getByText('On old line 30').waitFor()
    expect(await findViolations(page)).toEqual([])
    await press(page, 'Shift+E')
    await expect
      .poll(() => existsSync(helm.box.path('opened')) && read(helm.box.path('opened')))
      .toMatch(/long.ts:30\n$/)

    const offers = diffOf(page).getByText('Show what follows').filter({ visible: true })
    await lineOf(page, 'added').waitFor()
    expect(await offers.count()).toBe(1)
    await button(page, 'Show more lines').first().click()
    await diffOf(page).locator('[data-column-number="19"]').click()
    await button(page, 'Comment here').dragTo(diffOf(page).locator('[data-column-number="20"]'))
    await boxHasFocus(page)
    await page.keyboard.type('And this.')
    await submitComment(page)
    await page.getByText('2 pending comments').waitFor()
    await page.getByText('On lines 19–20').waitFor()
    expect((await reviewOf(helm, item)).comments).toMatchObject([
      { side: 'old', line: 30 },
      { side: 'new', startLine: 19, line: 20 },
    ])
    await press(page, 'Shift+Z')
    await diffOf(page).getByText('unmodified line').first().waitFor({ state: 'detached' })
  })

  test('files with no lines to show say why, and markup anywhere stays text', async () => {
    const name = '<img src=x onerror=alert(1)>".html'
    const markup = '<script>alert(2)</script><img src=x onerror=alert(3)>'
    const { item, page } = await openChanges(
      `echo '${markup}' >'${name}'; printf '\\0\\1' >logo.png; : >empty; ${printNumbers(10_001)} >large.txt
      git mv old.txt new.txt; chmod +x run.sh; rm link; ln -s new.txt link`,
      { files: { 'old.txt': 'moved\n', 'run.sh': 'true\n', link: 'a file\n' } },
    )
    for (const text of [
      'New · Binary file, not shown',
      'New · Empty file',
      'New · Too large to show',
      'Renamed from old.txt · Same content',
      'Made executable · Same content',
      'Symbolic link',
    ]) {
      await diffOf(page).getByText(text, { exact: true }).waitFor()
    }
    expect(await headersOf(page)).toContain(name)

    write(join(item.workspace.path, '<b>stray.txt'), 'mine\n')
    await beginComment(page, markup)
    await commentBox(page).fill(markup)
    await submitComment(page)
    await button(page, 'Edit comment').waitFor()
    await page.getByRole('article').getByText(markup).waitFor()
    await page.getByText('1 uncommitted file, not shown here: <b>stray.txt').waitFor()
    expect(await page.locator('main').locator('img, script, b').count()).toBe(0)
  })

  test('of 10,000 lines in 201 files only those in sight are drawn, in colour, and the tree follows', async () => {
    const { page } = await openChanges('cp -R "$HOME/work/." .', {
      prepare({ box }) {
        write(join(box.home, 'work/a/long.ts'), numbered(5_000))
        for (let file = 100; file < 300; file++)
          write(join(box.home, `work/b/${file}.ts`), numbered(25, `in${file}_`))
      },
    })
    await lineOf(page, 'line1 ').locator('[style*=token-keyword]').first().waitFor()
    expect(await diffOf(page).locator('[data-line]').count()).toBeLessThan(300)

    await diffOf(page).hover()
    await page.mouse.wheel(0, 1_000_000)
    await lineOf(page, 'in299_25 ').waitFor()
    const current = page.getByRole('navigation', { name: 'Files' }).locator('[aria-current=true]')
    await expect.poll(() => current.getAttribute('title')).toBe('b/298.ts')
    expect(await diffOf(page).locator('[data-line]').count()).toBeLessThan(300)
    for (const key of ['[', '[', 'ArrowDown', 'l']) {
      await afterScroll(page)
      await press(page, key)
    }
    await page.getByRole('article', { name: 'Comment on b/296.ts, line 1' }).waitFor()
    await boxHasFocus(page)
    await press(page, 'Escape', 'Control+f')
    await page.keyboard.type('line4000 ')
    await lineOf(page, 'line4000 ').waitFor()
  })

  test('best of three: they run side by side, one is kept, and another is brought back', async () => {
    const helm = await startHelm({
      project: { verify: ['test ! -e broken'] },
      solver: { concurrency: 3, repairAttempts: 0 },
    })
    const [broken, long, short] = await helm.add({
      variants: ['haiku', 'opus', 'sonnet'].map((solverModel) => ({ solverModel })),
    })
    helm.agent("echo x >broken; commit; report 'Broke it.'", broken.number)
    helm.agent(`${printNumbers(40)} >work.txt; commit; report 'The long way.'`, long.number)
    helm.agent(
      `say 'Thinking it over.'; gate slow; ${printNumbers(3)} >work.txt; commit; report 'The short way.'`,
      short.number,
    )
    const page = await openApp(helm, { route: `/item/${broken.id}/compare` })
    const order = () => page.getByRole('columnheader').getByRole('link').allTextContents()
    const row = (name) =>
      page
        .getByRole('row')
        .filter({ has: page.getByRole('rowheader', { name }) })
        .getByRole('cell')
        .allTextContents()

    await button(page, 'Start all').waitFor()
    await press(page, 'Shift+A')
    await page.getByRole('button', { name: /^Effort:/ }).click()
    await page.getByRole('option', { name: 'Low' }).click()
    await button(page, 'Done').click()
    await page.getByRole('columnheader').getByText('haiku · low').waitFor()
    await button(page, 'Start all').click()
    await page.getByRole('table').getByText('Thinking it over.').waitFor()
    await expect.poll(order).toEqual([long.number, broken.number, short.number])
    helm.gate('slow').open()
    await expect.poll(order).toEqual([short.number, long.number, broken.number])
    await expect.poll(() => row('Summary')).toEqual(['The short way.', 'The long way.', 'Broke it.'])
    expect(await row('Changes')).toEqual(['1 file +3Smallest', '1 file +40', '1 file +1'])
    expect((await row('Cost')).join()).not.toContain('Cheapest')
    expect(await helm.attempts(broken)).toMatchObject([{ selection: { model: 'haiku', effort: 'low' } }])

    await button(page, `View changes of ${long.number}`).click()
    await page.getByText('0 of 1 file viewed').waitFor()
    await goTo(page, `/item/${long.id}/compare`)
    await button(page, `Keep ${short.number}`).click()
    await page.getByRole('dialog').getByRole('button', { name: 'Keep this one' }).click()
    await page.waitForURL(`**/item/${short.id}`)
    await page.getByRole('tab', { name: 'Compare' }).click()
    await page.getByText(`${short.number} was kept.`).waitFor()
    await button(page, `Bring back ${long.number}`).click()
    await expect.poll(() => row('State')).toEqual(['Review', 'Review', expect.stringContaining('Cancelled')])
  })
})
