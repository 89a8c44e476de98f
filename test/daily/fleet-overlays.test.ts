import { describe, expect, onTestFinished, test } from 'vitest'
import { checkHealth } from '../../src/fleet/probes/health.ts'
import { Vultr } from '../../src/fleet/probes/vultr.ts'
import { spansOf } from '../../src/tui/drawing/line.ts'
import { describeCertificate } from '../../src/tui/panes/wording.ts'
import { startFakeDns } from '../fakes/dns.ts'
import { startFakeSite } from '../fakes/https-site.ts'
import { startFakeVultr, VULTR_KEY } from '../fakes/vultr.ts'
import { describeWith } from '../support/setup.ts'
import { enterSandbox, openTui, printing } from '../support/tui.ts'

const HOSTS = `[[hosts]]
ssh_alias = "web"
provider = "vultr"
hostname = "203.0.113.10"

[[hosts]]
ssh_alias = "named"
hostname = "named.test"

[[hosts]]
ssh_alias = "six"
hostname = "2001:DB8:0::1"
`

const business = (name, domain, host = 'web', rest = '') =>
  `[[businesses]]\nname = "${name}"\nprimary_domain = "${domain}"\nhost = "${host}"\n${rest}\n`
const fleetWith = (feature, ...businesses) => `[features]\n${feature} = true\n${HOSTS}${businesses.join('')}`
const { signal } = new AbortController()

async function started(starting) {
  const server = await starting
  onTestFinished(() => server.close())
  return server
}

describeWith(['openssl'], 'Health', () => {
  test('shows status and certificate, of an expired or untrusted one too', async () => {
    const box = enterSandbox()
    const untrusted = await started(startFakeSite(box, { days: 60, status: 503 }))
    const expired = await started(startFakeSite(box, { days: -4 }))
    const businesses = [
      business('Shop', untrusted.domain),
      business('Blog', expired.domain),
      business('Gone', '127.0.0.1:1'),
    ]
    const tui = openTui(box, fleetWith('health', ...businesses), { rows: 9 })
    tui.type('J')
    await tui.shows('HTTPS    503 · certificate self-signed, 60 days left')
    tui.type('H')
    const screen = await tui.settles('CERTIFICATE')
    expect(screen.replace(/:\d{5}/g, ':#####').replace(/[ \d]{4} ms/g, '   # ms')).toMatchSnapshot()
    expect(tui.colorOf('200 ')).toBe('red')
  })

  test('gives up on a site that does not answer, and can be aborted', async () => {
    const { domain } = await started(startFakeSite(enterSandbox(), { days: 60, status: null }))
    expect((await checkHealth(domain, signal, 100)).reply).toEqual({ error: 'no answer in 0.1 s' })
    expect((await checkHealth(domain, AbortSignal.timeout(20))).reply.error).toContain('aborted')
  })

  test('colours a certificate by the days that it has left', () => {
    const colorAt = (daysLeft) => spansOf(describeCertificate({ daysLeft, problem: null }))[0].styles[0]
    expect([0, 13, 14, 29, 30].map(colorAt)).toEqual(['red', 'red', 'yellow', 'yellow', 'green'])
  })
})

describe('Vultr', () => {
  test('lists every page with its costs, and acts only after a yes', async () => {
    const fake = await started(startFakeVultr())
    const tui = openTui(enterSandbox(), fleetWith('vultr'), {
      vultr: new Vultr(VULTR_KEY, fake.url),
      rows: 12,
    })
    await tui.shows('Vultr    running · ams · vc2-1c-1gb · $5.00 a month')
    tui.type('v')
    expect(await tui.settles('3 instances')).toMatchSnapshot()
    tui.type('RnH\rjjN')
    await tui.shows('Snapshot mail (203.0.113.30)? Vultr bills for snapshots.')
    tui.type('y')
    await tui.settles('accepted the request to snapshot')
    fake.plans.pop()
    tui.type('gHy')
    await tui.shows(/web-1.*stopped/, 'at least $25.00 a month')
    expect(fake.posts).toEqual(['snapshot i-3', 'halt i-1'])
  })

  test('asks for the key when there is none', async () => {
    const fake = await started(startFakeVultr())
    const tui = openTui(enterSandbox(), fleetWith('vultr'), { vultr: new Vultr('', fake.url) })
    tui.type('v')
    await tui.shows('› Vultr', 'Set VULTR_API_KEY')
  })

  test('keeps the key from other origins and out of its errors', async () => {
    const fake = await started(startFakeVultr())
    const other = await started(startFakeVultr())
    const strayed = []
    other.intercept = (request) => void strayed.push(request.url)
    const failureOf = (key) => new Vultr(key, fake.url).instances(signal).catch((error) => error.message)
    const answering = (reply) => {
      fake.intercept = () => reply
      return failureOf(VULTR_KEY)
    }

    expect(await failureOf('WRONG')).toBe('Vultr answered 401: Invalid API token.')
    expect(await failureOf('TWO\nLINES')).not.toContain('LINES')
    expect(await answering({ status: 302, headers: { location: other.url } })).toBe('Vultr answered 302.')
    expect(await answering({ status: 403, body: { error: `No ${VULTR_KEY}` } })).toBe(
      'Vultr answered 403: No [the key]',
    )
    const endless = { instances: [], plans: [], meta: { links: { next: `${other.url}/v2/instances` } } }
    expect(await answering({ status: 200, body: endless })).toContain('did not end after 20 pages')
    expect(await answering({ status: 200, body: { plans: [] } })).toContain('instances is required')
    expect(strayed).toEqual([])
    await expect(new Vultr(VULTR_KEY, 'not an address').instances(signal)).rejects.toThrow('loopback')
  })
})

describeWith(['dig'], 'DNS', () => {
  test('compares the records with the host, and tells a failure from an empty answer', async () => {
    const box = enterSandbox()
    const shop = {
      A: ['203.0.113.10'],
      AAAA: ['2001:db8:0:0:0:0:0:1'],
      MX: ['mail.shop.test'],
      CAA: ['ca.test'],
    }
    const zones = {
      'shop.test': shop,
      'www.test': { CNAME: 'old.test' },
      'old.test': { A: ['203.0.113.77'] },
    }
    await started(startFakeDns(box, { ...zones, 'broken.test': 'SERVFAIL' }))
    const businesses = [
      business('Shop', 'shop.test'),
      business('Moved', 'www.test'),
      business('Named', 'old.test', 'named'),
      business('Six', 'shop.test', 'six'),
      business('Broken', 'broken.test'),
      business('Lapsed', 'lapsed.test'),
    ]
    const tui = openTui(box, fleetWith('dns', ...businesses), { columns: 72, rows: 39 })
    tui.type('d')
    expect(await tui.settles('› DNS')).toMatchSnapshot()
  })

  test('prefers drill, and says when there is neither', async () => {
    const box = enterSandbox()
    const tui = openTui(box, fleetWith('dns', business('Shop', 'shop.test')))
    await tui.shows('Neither drill nor dig')
    box.program('dig', 'exit 9')
    box.program('drill', `[ "$*" != '-Q shop.test A' ] || echo 203.0.113.10`)
    tui.type('R')
    await tui.shows('DNS      match', /checked .*\d\d:\d\d.* · 3 hosts/)
  })
})

describe('Money', () => {
  const amounts = (...pairs) => pairs.map(([amount, currency]) => ({ amount, currency }))
  const account = (id, name, currentBalance, availableBalance, currency) => ({
    id,
    name,
    kind: 'checking',
    currentBalance,
    availableBalance,
    currency,
  })
  const ACCOUNTS = JSON.stringify({
    accounts: [
      account('a1', 'Operating', 12000.1, 11500),
      account('a2', 'Tax', 0.2, -5, 'usd'),
      account('a3', 'Euro', 70, 70, 'EUR'),
    ],
  })

  test('keeps currencies apart, each with its own decimals', async () => {
    const box = enterSandbox()
    const available = amounts([123456, 'usd'], [5000, 'jpy'], [44, 'usd'], [5120, 'kwd'], [500, 'isk'])
    printing(
      box,
      'stripe-pp-cli',
      JSON.stringify({ available, pending: amounts([-1000, 'usd'], [250, 'eur']) }),
    )
    printing(box, 'mercury-pp-cli', ACCOUNTS)
    const tui = openTui(box, fleetWith('money'), { columns: 72, rows: 19 })
    tui.type('m')
    expect(await tui.settles('Operating')).toMatchSnapshot()
  })

  test('shows one program while the other fails, and drops a figure that it could not renew', async () => {
    const box = enterSandbox()
    printing(box, 'mercury-pp-cli', ACCOUNTS)
    const linked = business(
      'Shop',
      'shop.test',
      'web',
      'stripe_account_id = "acct_1"\nmercury_account_id = "a1"',
    )
    const tui = openTui(box, fleetWith('money', linked))
    await tui.shows('Stripe   linked', 'Mercury  12,000.10 USD · 11,500.00 USD available')
    tui.type('m')
    await tui.settles('stripe-pp-cli is not on PATH', 'Operating')
    printing(box, 'stripe-pp-cli', '{"available": [], "pending": []}')
    box.program('mercury-pp-cli', 'printf "\\nError: $*\\nUsage\\n" >&2; exit 2')
    tui.type('r')
    const screen = await tui.settles('0.00 USD  0.00 USD', 'Error: accounts --json --no-input --no-color')
    expect(screen).not.toMatch(/Operating|Usage/)
  })
})
