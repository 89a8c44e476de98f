import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { launchBrowser } from '../support/browser.ts'
import { newSandbox, ROOT, read } from '../support/sandbox.ts'
import { describeWith } from '../support/setup.ts'

/** Runs in the page, and asks as Storybook's own sidebar does, which saves loading the page for each story. */
function showStory(storyId) {
  const channel = globalThis.__STORYBOOK_ADDONS_CHANNEL__
  return new Promise((resolve) => {
    channel.on('storyFinished', (story) => story.storyId === storyId && resolve(story.status))
    channel.on('storyMissing', () => resolve('missing'))
    channel.emit('setCurrentStory', { storyId, viewMode: 'story' })
  })
}

describeWith(['Chromium'], 'Storybook', () => {
  test('builds, and every story renders with the styles of the app', async () => {
    const box = newSandbox()
    const site = box.path('site')
    execFileSync(
      join(ROOT, 'node_modules/.bin/storybook'),
      ['build', '--quiet', '--test', '--output-dir', site],
      {
        cwd: ROOT,
        env: box.env,
      },
    )
    const stories = Object.keys(JSON.parse(read(site, 'index.json')).entries)
    expect(stories.length).toBeGreaterThan(10)

    const context = await launchBrowser()
    await context.route('http://localhost/**', (route) =>
      route.fulfill({ path: join(site, new URL(route.request().url()).pathname) }).catch(() => route.abort()),
    )
    const page = context.pages()[0]
    await page.goto(`http://localhost/iframe.html?id=${stories[0]}`)
    for (const id of stories) {
      if (id !== stories[0]) expect([id, await page.evaluate(showStory, id)]).toEqual([id, 'success'])
      await page.locator('body.sb-show-main #storybook-root > div > *').first().waitFor()
      expect([id, await page.evaluate(() => getComputedStyle(document.body).fontSize)]).toEqual([id, '13px'])
    }
  })
})
