import { chromium } from 'playwright-core'
import { onTestFinished } from 'vitest'
import { afterFile } from './after-file.ts'
import { Sandbox } from './sandbox.ts'
import { until } from './wait.ts'

const DISABLED_FEATURES = [
  // Processes that no test uses, and that took over half of the time to open a window.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  'SpareRendererForSitePerProcess',
  // This list replaces Playwright's, which depends on these.
  'AvoidCorsURLLoaderRestartOnRedirect',
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable',
  'HttpsUpgrades',
  'PaintHolding',
  'ThirdPartyStoragePartitioning',
  // These call Google's hosts.
  'AimEnabled',
  'LensOverlay',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PreconnectToSearch',
]

const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  `--disable-features=${DISABLED_FEATURES}`,
  // No name resolves, so only loopback and the pages of `serveSite` can be reached.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
]

/** A test's page is gone before optimised code, or a small heap, would pay for itself. */
const SHORT_LIVED_PAGES = '--js-flags=--no-opt --min-semi-space-size=32'

let shared = null

/**
 * A context of real Chromium with one blank page, closed when the test ends. It shares no storage with any other.
 * With `hasProfile` it is a browser of its own with a profile on disk, which costs a second more.
 */
export async function launchBrowser({ hasProfile = false, ...options } = {}) {
  if (hasProfile) return launchWithProfile(onTestFinished, options)
  shared ??= launchForFile()
  const context = await (await shared).newContext(options)
  onTestFinished(() => context.close())
  await context.newPage()
  return context
}

/** The headless shell is the same engine without the browser's own windows, which are most of a context's cost. */
function launchForFile() {
  const box = new Sandbox()
  const { HELM_TEST_HEADLESS_SHELL: shell, HELM_TEST_CHROMIUM: whole } = process.env
  const browser = chromium.launch(
    shell ? launchOptions(box, shell, [SHORT_LIVED_PAGES]) : launchOptions(box, whole),
  )
  afterFile(async () => {
    shared = null
    await (await browser).close()
    box.remove()
  })
  return browser
}

/** The whole browser. `onEnd` is given the function that closes it. */
export async function launchWithProfile(onEnd, { flags, ...options } = {}) {
  const box = new Sandbox()
  const context = await chromium.launchPersistentContext(box.path('profile'), {
    ...launchOptions(box, process.env.HELM_TEST_CHROMIUM, flags),
    ...options,
  })
  onEnd(async () => {
    await context.close()
    box.remove()
  })
  return context
}

function launchOptions(box, executablePath, flags = []) {
  return {
    executablePath,
    args: [...FLAGS, ...flags],
    // The launcher is a shell script that needs the system's tools.
    env: { ...box.env, PATH: process.env.PATH },
  }
}

/** Answers for a real site: `files` by path, and `page` at every other address. */
export function serveSite(context, origin, { page, headers, files = {} }) {
  return context.route(`${origin}/**`, (route) => {
    const file = files[new URL(route.request().url()).pathname]
    return route.fulfill(file ?? { contentType: 'text/html; charset=utf-8', headers, body: page })
  })
}

/** A labelled part of a page as a screen reader gets it. Unlike a locator, it sees into closed shadow roots. */
export class Landmark {
  static async of(page, role, name) {
    return Object.assign(new Landmark(), {
      page,
      role,
      name,
      devtools: await page.context().newCDPSession(page),
    })
  }

  /** In reading order, and none while the landmark is not on the page. */
  async nodes(role) {
    const { nodes } = await this.devtools.send('Accessibility.getFullAXTree')
    const byId = new Map(nodes.map((node) => [node.nodeId, node]))
    const below = (node) =>
      node ? [node, ...(node.childIds ?? []).flatMap((id) => below(byId.get(id)))] : []
    const root = nodes.find((node) => node.role?.value === this.role && node.name?.value === this.name)
    return below(root).filter((node) => !node.ignored && node.role?.value === role)
  }

  async names(role) {
    return (await this.nodes(role)).map((node) => node.name.value)
  }

  async text() {
    return (await this.names('StaticText')).join(' ').replace(/\s+/g, ' ')
  }

  /** Waits for a control that is enabled. */
  find(role, name) {
    const isDisabled = (node) => node.properties?.some((it) => it.name === 'disabled' && it.value.value)
    return until(
      async () => (await this.nodes(role)).find((node) => node.name.value === name && !isDisabled(node)),
      async () => `the ${role} "${name}" in: ${await this.text()}`,
    )
  }

  /** Runs `script` with the control's element. */
  async evaluate(role, name, script) {
    const { backendDOMNodeId } = await this.find(role, name)
    const { object } = await this.devtools.send('DOM.resolveNode', { backendNodeId: backendDOMNodeId })
    const { result, exceptionDetails } = await this.devtools.send('Runtime.callFunctionOn', {
      objectId: object.objectId,
      functionDeclaration: String(script),
      arguments: [{ objectId: object.objectId }],
      returnByValue: true,
    })
    if (exceptionDetails) throw new Error(result.description)
    return result.value
  }

  /** With the mouse, as a person does. */
  async click(name, options) {
    const box = await this.evaluate('button', name, (node) => node.getBoundingClientRect().toJSON())
    await this.page.mouse.click(box.x + box.width / 2, box.y + box.height / 2, options)
  }
}
