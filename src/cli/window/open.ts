import { SECOND } from '../../platform/clock.ts'
import { poll } from '../../platform/poll.ts'
import type { HelmClient } from '../../protocol/client.ts'
import type { Config } from '../../protocol/config.ts'
import type { DaemonStatus } from '../../protocol/daemon.ts'
import { connect } from '../connection.ts'
import { color, formatTime, printWarning, safe } from '../output.ts'
import { openWindow, profileOf } from './app-window.ts'
import { type Browser, detectBrowser, findBrowser } from './browsers.ts'
import { launchDetached, windowClassOf } from './desktop.ts'
import { raiseWindow } from './raise.ts'

/** How long after a daemon's start a window that was left open may need to find it again. */
const RECONNECTING_TIME = 6 * SECOND
const POLL_INTERVAL = 100

export interface ReachedDaemon {
  url: string
  status: DaemonStatus
}

type Offer = { shownIn: null; address: string; expiresAt: string }
export type Opening =
  Offer | { shownIn: 'open-window' | 'default-browser' } | { shownIn: 'new-window'; browser: string }

/** Shows the app in the first way that works. With no route, an open window stays where it is. */
export async function openApp(daemon: ReachedDaemon, route?: string): Promise<Opening> {
  const browser = await chooseBrowser(connect(daemon))
  if (browser && (await reuseWindow(daemon, browser, route))) return { shownIn: 'open-window' }

  const offer = await offerAddress(daemon, route)
  if (browser) {
    const failure = await openWindow(browser, offer.address)
    if (!failure) return { shownIn: 'new-window', browser: browser.name }
    printWarning(`The window did not open: ${failure} To use another browser, set app.browser in the config.`)
  }
  const failure = await launchDetached([process.platform === 'darwin' ? 'open' : 'xdg-open', offer.address])
  if (!failure) return { shownIn: 'default-browser' }
  printWarning(`The default browser did not open: ${failure}`)
  return offer
}

export async function offerAddress(daemon: ReachedDaemon, route = '/'): Promise<Offer> {
  const { code, expiresAt } = await connect(daemon).pairingCode('app')
  const address = `${daemon.url}/app/#/pair/${code}?next=${encodeURIComponent(route)}`
  return { shownIn: null, address, expiresAt }
}

export function describeOpening(opening: Opening): string[] {
  switch (opening.shownIn) {
    case 'open-window':
      return ["Brought Helm's window to the front."]
    case 'new-window':
      return [`Opened Helm's window, with ${safe(opening.browser)}.`]
    case 'default-browser':
      return ['Opened Helm in your default browser. A window of its own needs a Chromium-family browser.']
    case null:
      return [
        opening.address,
        color.dim(`Open it in a browser. It works once, until ${formatTime(opening.expiresAt)}.`),
      ]
  }
}

async function chooseBrowser(client: HelmClient): Promise<Browser | null> {
  const { config } = await client.config()
  const name = (config as Partial<Config>).app?.browser
  const named = name ? findBrowser(name) : null
  if (name && !named) printWarning(`app.browser is "${name}", which was not found. Correct it or remove it.`)
  return named ?? detectBrowser()
}

/** Raising comes first, so that a window which stays out of sight is not moved. */
async function reuseWindow(daemon: ReachedDaemon, browser: Browser, route?: string): Promise<boolean> {
  const { url, status } = daemon
  if (!(await raiseWindow(windowClassOf(url), profileOf(browser, url)))) return false
  const patience = { limitMs: RECONNECTING_TIME - status.uptime * SECOND, intervalMs: POLL_INTERVAL }
  return (await poll(patience, async () => (await connect(daemon).navigate(route)).windows > 0)) ?? false
}
