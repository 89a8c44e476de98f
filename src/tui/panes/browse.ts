import type { Fleet } from '../../fleet/config/hosts.ts'
import { ownConfigPaths } from '../../fleet/config/locate.ts'
import { interactWithHost, SSH_FAILED } from '../../fleet/hosts/run.ts'
import type { Vultr } from '../../fleet/probes/vultr.ts'
import type { FleetHost, HostProvider } from '../../protocol/fleet.ts'
import { plural } from '../../protocol/text.ts'
import {
  bold,
  cyan,
  dim,
  fit,
  joined,
  type Line,
  type Size,
  type Style,
  styled,
  widthOf,
  wrap,
} from '../drawing/line.ts'
import { Cursor } from '../input/cursor.ts'
import { Viewport } from '../input/viewport.ts'
import type { Overlays } from '../overlays.ts'
import type { Binding, Daemon, Pane, Stage } from '../pane.ts'
import { progressOf } from '../reading.ts'
import type { Runners } from '../runners.ts'
import { ActivityPane } from './activity.ts'
import { dnsPane } from './dns.ts'
import { healthPane } from './health.ts'
import { historyPane } from './history.ts'
import { describeHost } from './host-detail.ts'
import { logsPane } from './logs.ts'
import { moneyPane } from './money.ts'
import { processesPane } from './processes.ts'
import { servicesPane } from './services.ts'
import { SessionsPane } from './sessions.ts'
import { shortcutsPane } from './shortcuts.ts'
import { VultrPane } from './vultr.ts'
import { describeTime } from './wording.ts'

/** Browse opens every other pane, so it knows what each of them needs. */
interface Home extends Stage {
  readonly overlays: Overlays
  readonly runners: Runners
  readonly daemon: Daemon
  readonly vultr: Vultr
}

const BADGES: Record<HostProvider, Style> = {
  local: 'green',
  vultr: 'blue',
  buyvm: 'magenta',
  unknown: 'dim',
}

export class Browse implements Pane {
  readonly title = 'Fleet'
  readonly #home: Home
  readonly #cursor: Cursor<FleetHost>
  readonly #details = new Map<string, Viewport>()

  constructor(home: Home) {
    this.#home = home
    this.#cursor = new Cursor(
      () => home.fleet.hosts,
      ({ alias }) => alias,
    )
  }

  keys(): Binding[] {
    const { overlays } = this.#home
    const refresh = {
      keys: ['R'],
      help: 'Refresh Vultr, health, DNS and balances',
      run: () => overlays.refresh(),
    }
    return [
      ...this.#hostKeys(),
      ...this.#fleetKeys(),
      { ...refresh, hint: overlays.wanted.length > 0 ? 'refresh' : '' },
      ...this.#cursor.keys(),
      { keys: ['J'], help: "Scroll the host's detail down", run: () => this.#detail.move(3) },
      { keys: ['K'], help: "Scroll the host's detail up", run: () => this.#detail.move(-3) },
    ]
  }

  status(): Line {
    const { overlays, fleet } = this.#home
    const checked = overlays.wanted.length > 0 && dim(`checked ${describeTime(overlays.refreshedAt)}`)
    return joined([progressOf(overlays.wanted) ?? checked, dim(plural(fleet.hosts.length, 'host'))])
  }

  body(size: Size): Line[] {
    const { fleet, runners } = this.#home
    if (fleet.hosts.length === 0) return howToAddHosts(fleet).flatMap((line) => wrap(line, size.width))
    return this.#cursor.list(size, ({ alias, name, provider }, width) => {
      const badge = [
        runners.busyHosts.includes(alias) ? cyan(' ●') : '',
        styled(BADGES[provider], ` [${provider}]`),
      ]
      return [fit(name, width - widthOf(badge)), badge]
    })
  }

  detail(size: Size): Line[] | null {
    const host = this.#cursor.chosen
    return host ? this.#detail.show(describeHost(host, this.#home.overlays), size) : null
  }

  /** Each host's detail is scrolled by itself. */
  get #detail(): Viewport {
    const alias = this.#cursor.chosen?.alias ?? ''
    const viewport = this.#details.get(alias) ?? new Viewport()
    this.#details.set(alias, viewport)
    return viewport
  }

  #hostKeys(): Binding[] {
    const home = this.#home
    const host = this.#cursor.chosen
    if (!host) return []
    const logIn = async (): Promise<boolean> =>
      (await interactWithHost(host.alias, null, home.reach)) === SSH_FAILED
    return [
      { keys: ['Enter'], help: 'Log in to the host', hint: 'ssh', run: () => home.lend(logIn) },
      { keys: ['r'], help: 'Run a command on it', hint: 'run', run: () => home.runners.open(host.alias) },
      this.#opens('s', 'services', 'Its services', () => servicesPane(home, host)),
      this.#opens('p', 'processes', 'Its busiest processes and listening sockets', () =>
        processesPane(home, host),
      ),
      this.#opens('l', 'logs', 'Follow one of its logs', () => logsPane(home, host)),
      this.#opens('a', 'shortcuts', 'Its shortcuts', () => shortcutsPane(home, home.runners, host)),
    ]
  }

  #fleetKeys(): Binding[] {
    const home = this.#home
    const { overlays, daemon, runners, vultr } = home
    const { features } = home.fleet
    return [
      this.#opens('S', 'sessions', 'Shared shells on every host', () => new SessionsPane(home)),
      this.#opens('t', 'history', 'Past runs', () => historyPane(home, daemon, runners)),
      this.#opens('c', 'activity', 'What agents do, from the audit log', () => new ActivityPane(home)),
      features.health &&
        this.#opens('H', 'health', 'HTTPS and certificates', () => healthPane(overlays.sites)),
      features.vultr &&
        this.#opens('v', 'vultr', 'Vultr instances', () => new VultrPane(home, vultr, overlays.instances)),
      features.dns && this.#opens('d', 'dns', 'DNS records', () => dnsPane(overlays.sites)),
      features.money && this.#opens('m', 'money', 'Stripe and Mercury balances', () => moneyPane(overlays)),
    ].filter((binding) => binding !== false)
  }

  #opens(key: string, hint: string, help: string, create: () => Pane): Binding {
    return { keys: [key], hint, help, run: () => this.#home.open(create()) }
  }
}

function howToAddHosts({ path, sshConfig }: Fleet): Line[] {
  const example = (...lines: string[]): Line[] => ['', ...lines.map((line) => cyan(`    ${line}`)), '']
  return [
    bold('No hosts yet.'),
    '',
    ...(sshConfig.enabled
      ? [`Every Host in ${sshConfig.path} is listed here:`, ...example('Host web', '  HostName 203.0.113.10')]
      : []),
    `To list one yourself, or this computer as "local", write in ${path ?? ownConfigPaths()[0]}:`,
    ...example('[[hosts]]', 'ssh_alias = "web"', 'os = "linux"'),
    'Then press F5.',
  ]
}
