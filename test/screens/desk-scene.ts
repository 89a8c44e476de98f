import { mkdirSync, rmSync } from 'node:fs'
import { connectMcp } from '../support/mcp.ts'
import { startHelmForTerminals, waitForTerminal } from '../support/terminals.ts'

const AGENT = String.raw`case "$HELM_SESSION_NAME" in
  Cart*) printf '● Read src/cart.ts\n● Edit src/cart.ts\n  + merge the guest cart at sign-in\n● Bash npm test -- cart\n  Running…\n\033]9;4;3\007' ;;
  Invoice*) printf '● Bash npm run migrate\n\nRun this command?\n❯ 1. Yes\n  2. No\n\033]9;4;4\007' ;;
  Search*) printf '● Read src/search.ts\n\nUsage limit reached. Try again in 2 hours.\n' ;;
  *) printf '● All 14 tests pass.\n\n❯ ' ;;
esac
while read -r line; do :; done`

const LIMIT_RULE = {
  regex: 'try again (in .* hours)',
  action: 'wait-until',
  timeGroup: 1,
  onResume: 'go on{Enter}',
}

/** Agents in two directories, a bookmark with none, and a recycle bin with an entry whose folder has gone. */
export async function startDeskScene() {
  const helm = await startHelmForTerminals({ prepare: ({ box }) => box.program('agent', AGENT) })
  const [billing, spike] = ['billing', 'spike'].map((name) => helm.box.path('home/code', name))
  for (const folder of [billing, spike]) mkdirSync(folder, { recursive: true })
  for (const type of ['claude-code', 'codex'])
    await helm.call('PATCH', `/cli-types/${type}`, { spawnCommand: 'agent', patterns: [LIMIT_RULE] })
  const open = (name, type, folder) => helm.post('/terminals', { name, type, folder })

  const cart = await open('Cart merge', 'claude-code', helm.repo)
  const invoices = await open('Invoice fields', 'claude-code', helm.repo)
  const search = await open('Search ranking', 'codex', helm.repo)
  await open('Tax rounding', 'codex', billing)
  for (const [name, folder] of [
    ['Try Postgres', spike],
    ['Checkout copy', helm.repo],
    ['Flaky webhooks', helm.repo],
  ]) {
    const { id } = await open(name, 'claude-code', folder)
    await helm.post(`/terminals/${id}/close`, { now: true })
  }
  rmSync(spike, { recursive: true })

  await waitForTerminal(helm, invoices, ({ needsAttention }) => needsAttention)
  await waitForTerminal(helm, cart, ({ activity }) => activity.state === 'working')
  await waitForTerminal(helm, search, (_, { pendingSend }) => pendingSend)
  await helm.post('/queue/pause')
  const item = await helm.add({ title: 'Keep the cart when a guest signs in' })
  const root = await connectMcp(helm)
  await root.call('session_set_aiagent_state', { sessionId: cart.id, state: 'implementing' })
  await root.call('session_plan_claim', { sessionId: cart.id, planId: item.id })
  await helm.post(`/terminals/${cart.id}/drafts`, { text: 'Then add a test for an empty cart.' })
  await helm.call('PATCH', '/terminal-overview', { order: [helm.repo] })
  return { helm, queued: await helm.add({ title: 'Show the delivery date in the cart' }) }
}

export const DESK_SCREENS = {
  'desk-overview': [() => '/', 'Run this command?', ['Control+Shift+K']],
  'desk-apply': [({ queued }) => `/item/${queued.id}`, 'Has P-0001', ['i', 'g']],
  'desk-bin': [() => '/', 'Its folder is gone', ['Control+Shift+Y']],
  'desk-spawn': [() => '/', 'The directory comes next', ['Control+Shift+A']],
}
