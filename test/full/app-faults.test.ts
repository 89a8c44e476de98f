import { describe, expect, test } from 'vitest'
import { goTo, openApp, rowOf, showsStatus } from '../support/app.ts'
import { describeWith, startHelm } from '../support/setup.ts'

const quiet = { solver: { triage: { enabled: false }, displayName: { enabled: false }, repairAttempts: 0 } }

const showsTitle = (page, name) => page.getByRole('heading', { level: 1, name, exact: true }).waitFor()
const box = (page, name) => page.getByRole('textbox', { name, exact: true })
const titlesOf = async (helm) => (await helm.get('/items')).map(({ title }) => title)
const attachedTo = (page) => page.getByRole('dialog').getByRole('listitem').allTextContents()

function attach(page, name) {
  return page.locator('input[type=file]').setInputFiles({ name, mimeType: '', buffer: Buffer.from('x') })
}

async function openAnother(page) {
  const other = await page.context().newPage()
  await other.goto(page.url())
  return other
}

/** The daemon answers the next such request at once, and the page gets that answer at `release`. */
async function holdReply(page, url) {
  const hold = {}
  const released = new Promise((resolve) => Object.assign(hold, { release: resolve }))
  let isTaken = false
  hold.answered = new Promise((resolve) => Object.assign(hold, { onAnswer: resolve }))
  await page.route(url, async (route) => {
    if (isTaken) return route.fallback()
    isTaken = true
    const response = await route.fetch()
    hold.onAnswer()
    await released
    await route.fulfill({ response })
  })
  return hold
}

/** As a busy page gets them: one after the other, with no timer or other event between. */
function pressAtOnce(page, ...presses) {
  return page.evaluate(async (presses) => {
    for (const press of presses) {
      const event = new KeyboardEvent('keydown', { bubbles: true, cancelable: true, ...press })
      document.activeElement.dispatchEvent(event)
      for (let turn = 0; turn < 20; turn++) await null
    }
  }, presses)
}

describeWith(['Chromium'], 'the app, when things go wrong', () => {
  describe('what it shows', () => {
    test('a change that overtakes a read is not lost', async () => {
      const helm = await startHelm(quiet)
      const item = await helm.add()
      const page = await openApp(helm)
      const read = await holdReply(page, `**/api/items/${item.id}`)
      await rowOf(page, item).click()
      await read.answered
      await helm.act(item, 'status', { status: 'active' })
      await page.getByRole('button', { name: /^Active/ }).waitFor()
      read.release()
      await showsStatus(page, 'Active')
    })

    test('a read of the status does not take back what the queue has done since', async () => {
      const helm = await startHelm(quiet)
      await helm.post('/projects', { repoPath: helm.box.repository('other') })
      await helm.add()
      const page = await openApp(helm)
      const queue = page.getByRole('region', { name: 'Queue' })
      const project = page.getByRole('menuitemcheckbox', { name: 'other' })
      await page.getByRole('button', { name: 'Filter' }).click()
      await project.waitFor()
      const read = await holdReply(page, '**/api/status')
      await helm.reconfigure(({ projects }) => projects.pop())
      await read.answered
      await helm.post('/queue/resume')
      await queue.getByText('Queue on').waitFor()
      read.release()
      await project.waitFor({ state: 'detached' })
      expect(await queue.textContent()).toContain('Queue on')
    })

    test('an agent that is held after a bad login is tried again with one click', async () => {
      const helm = await startHelm(quiet)
      helm.agent('bad_login')
      await helm.post('/queue/resume')
      const item = await helm.add({ run: 'queue' })
      const page = await openApp(helm)
      await rowOf(page, item).click()
      await page.getByRole('button', { name: 'Try again', exact: true }).waitFor()
      helm.agent('work')
      const retry = page.getByRole('button', { name: 'Try the held agents again' })
      await retry.click()
      await showsStatus(page, 'Review')
      expect(await retry.count()).toBe(0)
    })

    test('a screen that was first opened while the daemon was away comes once it is back', async () => {
      const helm = await startHelm(quiet)
      await helm.add()
      const page = await openApp(helm)
      await helm.kill()
      await goTo(page, '/settings/general')
      await page.getByText('This screen could not be shown').waitFor()
      await helm.serve()
      await showsTitle(page, 'General')
    })

    test('a catch-up that fails leaves no stream open, and more windows than a browser can serve are told so', async () => {
      const helm = await startHelm(quiet)
      const item = await helm.add()
      const page = await openApp(helm)
      await page.route('**/api/board', (route) => route.abort(), { times: 2 })
      await page.reload()
      await rowOf(page, item).waitFor()
      await expect.poll(() => helm.post('/app/navigate')).toEqual({ windows: 1 })

      for (let count = 1; count < 4; count++) await rowOf(await openAnother(page), item).waitFor()
      const fifth = await openAnother(page)
      await fifth.getByText('Close one').waitFor()
      await page.close()
      await rowOf(fifth, item).waitFor()
    })

    test('Markdown that cannot be drawn is shown as text, and a dialog that fails leaves a way on', async () => {
      const helm = await startHelm(quiet)
      const item = await helm.ingest({ body: `${'>'.repeat(6_000)} Deep.` })
      const page = await openApp(helm)
      const failed = page.waitForEvent('console', (message) => message.text().includes('call stack'))
      await rowOf(page, item).click()
      await failed
      await page.getByText('> Deep.').waitFor()
      await showsStatus(page, 'Inbox')

      await page.evaluate(() => localStorage.setItem('helm.draft.new-item', '{"of":"another version"}'))
      await page.reload()
      await page.getByRole('button', { name: 'New Item' }).click()
      await page.getByRole('button', { name: 'Reload' }).click()
      await showsStatus(page, 'Inbox')
    })
  })

  describe('keys', () => {
    test('one that follows a move at once is not for the Item that was left', async () => {
      const helm = await startHelm(quiet)
      const second = await helm.ingest({ title: 'Second' })
      const first = await helm.ingest({ title: 'First' })
      const page = await openApp(helm, { route: `/item/${first.id}` })
      await showsTitle(page, 'First')
      await pressAtOnce(page, { key: 'j' }, { key: 'x' })
      await showsTitle(page, 'Second')
      expect(await page.getByRole('checkbox', { checked: true }).getAttribute('aria-label')).toBe(
        `Select ${second.number}`,
      )
    })

    test('they work on a Cyrillic layout, and an input method keeps its Enter', async () => {
      const helm = await startHelm(quiet)
      await helm.add()
      const page = await openApp(helm)
      await box(page, 'Search').focus()
      await pressAtOnce(page, { key: 'Enter', isComposing: true })
      expect.soft(page.url()).not.toContain('/item/')
      await box(page, 'Search').blur()
      await pressAtOnce(page, { key: 'с', code: 'KeyC' })
      await page.getByRole('dialog', { name: 'New Item' }).waitFor()
    })

    test('an Enter that is held down answers no question', async () => {
      const helm = await startHelm(quiet)
      const item = await helm.solve()
      const page = await openApp(helm, { route: `/item/${item.id}` })
      await showsStatus(page, 'Review')
      await page.keyboard.press('Control+k')
      await page.keyboard.type('merge')
      await page.keyboard.down('Enter')
      const question = page.getByRole('dialog', { name: 'Merge P-0001?' })
      await question.waitFor()
      await page.keyboard.down('Enter')
      expect(await question.count()).toBe(1)
    })

    test('typing whose box is taken away by a Profile switch runs no commands', async () => {
      const helm = await startHelm(quiet)
      // With no project its first screen would take the focus, and with it the last key.
      const { profile } = await helm.post('/profiles', { name: 'Other', enabledProjects: ['app'] })
      const item = await helm.solve()
      const page = await openApp(helm, { route: `/item/${item.id}` })
      // Made together, the keys have no pause between them, however slow the switch is.
      const nextKey = await box(page, 'Follow-up').evaluateHandle((node) => {
        const [first, next] = ['a', 'c'].map((key) => new KeyboardEvent('keydown', { key, bubbles: true }))
        node.dispatchEvent(first)
        return next
      })
      await helm.cli('profile', 'switch', profile.id)
      await box(page, 'Follow-up').waitFor({ state: 'detached' })
      await nextKey.evaluate((event) => document.body.dispatchEvent(event))
      expect(await page.getByRole('dialog').count()).toBe(0)
      await page.keyboard.press('Escape')
      await page.keyboard.press('c')
      await page.getByRole('dialog', { name: 'New Item' }).waitFor()
    })
  })

  describe('drafts', () => {
    test('a new Item is filed once, however it is sent again, and a file added meanwhile is kept', async () => {
      const helm = await startHelm(quiet)
      await helm.add({ title: 'Old' })
      const page = await openApp(helm)
      const save = { key: 'Enter', ctrlKey: true, altKey: true }
      const reply = await holdReply(page, '**/api/items')
      await page.keyboard.press('c')
      await box(page, 'Title').fill('New')
      await pressAtOnce(page, save, save)
      await reply.answered
      expect.soft(await titlesOf(helm)).toEqual(['New', 'Old'])

      await page.keyboard.press('Escape')
      await page.keyboard.press('c')
      await box(page, 'Title').focus()
      await pressAtOnce(page, save)
      await attach(page, 'late.txt')
      await page.getByText('late.txt').waitFor()
      reply.release()
      await showsTitle(page, 'New')
      expect.soft(await titlesOf(helm)).toEqual(['New', 'Old'])
      await page.keyboard.press('c')
      await expect.poll(() => attachedTo(page)).toEqual(['late.txt1 B'])
    })

    test('a new Item goes to no other project or Profile than it was written for', async () => {
      const helm = await startHelm(quiet)
      await helm.post('/projects', { repoPath: helm.box.repository('other') })
      const { profile } = await helm.post('/profiles', { name: 'Other', enabledProjects: ['other'] })
      await helm.add()
      const page = await openApp(helm)
      await page.keyboard.press('c')
      await box(page, 'Title').fill('For app')
      await helm.post(`/profiles/${profile.id}/activate`)
      await page.getByText('No Items yet').waitFor()
      await page.getByRole('button', { name: 'Project: No project yet' }).waitFor()
    })

    test('a window that has yet to hear of a Profile switch files nothing in the other Profile', async () => {
      const helm = await startHelm(quiet)
      const { profile } = await helm.post('/profiles', { name: 'Other', enabledProjects: ['app'] })
      await helm.add()
      const page = await openApp(helm)
      await page.keyboard.press('c')
      await box(page, 'Title').fill('For Work')
      const catchUp = await holdReply(page, '**/api/board')
      await helm.post(`/profiles/${profile.id}/activate`)
      await catchUp.answered
      await page.getByRole('button', { name: 'Save' }).click()
      await page.getByText('The active Profile is Other').waitFor()
      expect(await titlesOf(helm)).toEqual([])
    })

    test('two windows have the same attachments', async () => {
      const helm = await startHelm(quiet)
      await helm.add()
      const page = await openApp(helm)
      const other = await openAnother(page)
      for (const [window, name] of [
        [page, 'first.txt'],
        [other, 'second.txt'],
      ]) {
        await window.getByRole('button', { name: 'New Item' }).first().click()
        await attach(window, name)
        await window.getByText(name).waitFor()
      }
      await expect.poll(() => attachedTo(page)).toEqual(['first.txt1 B', 'second.txt1 B'])
      await box(page, 'Title').fill('With both')
      await page.getByRole('button', { name: 'Save' }).click()
      await expect.poll(() => attachedTo(other)).toEqual([])
    })

    test('with its storage full it says what it cannot keep, asks before a reload, and still works', async () => {
      const helm = await startHelm(quiet)
      await helm.add()
      const page = await openApp(helm, { hasProfile: true })
      const devtools = await page.context().newCDPSession(page)
      await devtools.send('Storage.overrideQuotaForOrigin', { origin: helm.url, quotaSize: 1 })
      await page.evaluate(() => {
        for (let size = 2 ** 23; size >= 1; size /= 2) {
          try {
            localStorage.setItem('filler', (localStorage.getItem('filler') ?? '') + 'x'.repeat(size))
          } catch {}
        }
      })
      await page.keyboard.press('/')
      expect.soft(await box(page, 'Search').evaluate((node) => node.matches(':focus'))).toBe(true)

      await page.getByRole('button', { name: 'New Item' }).first().click()
      await page.locator('input[type=file]').setInputFiles(helm.entry)
      await page.getByText('no room to keep').waitFor()
      await page.getByRole('button', { name: /^Remove/ }).click()
      await box(page, 'Title').fill('Only in memory')
      const asked = page.waitForEvent('dialog').then((dialog) => dialog.dismiss())
      await page.evaluate(() => void setTimeout(() => location.reload()))
      await asked
      expect(await box(page, 'Title').inputValue()).toBe('Only in memory')
    })

    test('the edit of a comment outlasts that comment', async () => {
      const helm = await startHelm(quiet)
      const item = await helm.solve()
      const comment = { path: 'work.txt', side: 'new', line: 1, body: 'Short.' }
      const { comments } = await helm.act(item, 'review/comments', comment)
      const page = await openApp(helm, { route: `/item/${item.id}/changes` })
      await page.getByRole('button', { name: 'Edit comment' }).click()
      await box(page, 'Comment').fill('Thought through.')
      await helm.call('DELETE', `/items/${item.id}/review/comments/${comments[0].id}`)
      await page.getByRole('button', { name: 'Add comment' }).click()
      await expect
        .poll(async () => (await helm.get(`/items/${item.id}/review`)).comments)
        .toMatchObject([{ line: 1, body: 'Thought through.' }])
    })
  })
})
