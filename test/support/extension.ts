import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { afterFile } from './after-file.ts'
import { Landmark, launchWithProfile, serveSite } from './browser.ts'
import { ROOT } from './sandbox.ts'

const SITES = [
  'https://clientcare.eu.contember.cloud',
  'https://github.com',
  'https://linear.app',
  'https://git.example.com',
]

/** Like the real trackers, it allows no inline code or style, and grabs keys and presses as early as it can. */
const TRACKER = {
  headers: {
    'content-security-policy': "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'",
  },
  page: '<!doctype html><title>Task</title><script src="/shortcuts.js"></script><h1>A task</h1><input>',
  files: {
    '/shortcuts.js': {
      contentType: 'text/javascript',
      body: `window.heard = []
        addEventListener('keydown', (event) => { heard.push(event.key); event.preventDefault() }, true)
        addEventListener('mousedown', () => heard.push('mousedown'), true)`,
    },
  },
}

let shared = null

async function launchForFile() {
  const folder = join(ROOT, 'dist/extension')
  const flags = [`--disable-extensions-except=${folder}`, `--load-extension=${folder}`]
  afterFile(() => {
    shared = null
  })
  const context = await launchWithProfile(afterFile, { flags })
  const worker = context.serviceWorkers()[0] ?? (await context.waitForEvent('serviceworker'))
  return new Extension(context, new URL(worker.url()).host)
}

/** The built extension in Chromium, with stand-ins for the trackers' pages under their real addresses. */
export class Extension {
  /** A file's tests share the browser, and each finds the extension unpaired and with nothing stored. */
  static async load() {
    shared ??= launchForFile()
    const extension = await shared
    for (const origin of SITES) await serveSite(extension.context, origin, TRACKER)
    onTestFinished(() => extension.#reset())
    return extension
  }

  constructor(context, id) {
    this.context = context
    this.id = id
  }

  async #reset() {
    const { context } = this
    await context.unrouteAll({ behavior: 'ignoreErrors' })
    await context.clearPermissions()
    // The first page keeps the browser's window open.
    const [first, ...others] = context.pages()
    await Promise.all(others.map((page) => page.close()))
    await first.goto(`chrome-extension://${this.id}/manifest.json`)
    await first.evaluate(() => Promise.all([chrome.storage.local.clear(), chrome.storage.sync.clear()]))
  }

  async visit(address) {
    const page = await this.context.newPage()
    await page.goto(address)
    return page
  }

  openPopup() {
    return this.visit(`chrome-extension://${this.id}/popup.html`)
  }

  async openPanel(address) {
    return Landmark.of(await this.visit(address), 'complementary', 'Helm')
  }

  async pair(helm) {
    const { code } = await helm.post('/access/codes', { kind: 'extension' })
    const popup = await this.openPopup()
    await submitPairing(popup, helm.url, code)
    await popup.getByText('Connected', { exact: true }).waitFor()
    await popup.close()
  }
}

export async function submitPairing(popup, address, code) {
  await popup.getByLabel('Address').fill(address)
  await popup.getByLabel('Pairing code').fill(code)
  await popup.getByRole('button', { name: 'Pair', exact: true }).click()
}
