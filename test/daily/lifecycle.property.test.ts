import fc from 'fast-check'
import { expect, test } from 'vitest'
import { startHelm } from '../support/setup.ts'

const AT_REST = ['inbox', 'ready', 'active', 'review', 'done', 'failed', 'cancelled']
const ENDED = ['review', 'done', 'failed', 'cancelled']

/** Written from the documented lifecycle, not taken from the product's table: [from, to] for each event. */
const LEGAL = {
  item_approved: [['inbox'], ['ready']],
  item_rejected: [['inbox'], ['cancelled']],
  item_enqueued: [['inbox', 'ready', 'active'], ['ready']],
  item_started: [['inbox', 'ready'], ['running']],
  item_cancelled: [['inbox', 'ready', 'running'], ['cancelled']],
  item_retried: [ENDED, ['ready']],
  item_followed_up: [ENDED, ['ready']],
  item_reopened: [['failed'], ['review']],
  item_status_set: [AT_REST, AT_REST],
  item_merged: [['review', 'done'], ['done']],
  item_failed: [['running'], ['failed']],
  item_reconciled: [['running'], ['review']],
  solve_completed: [['running'], ['review']],
}

const plain = [
  'approve',
  'reject',
  'enqueue',
  'cancel',
  'retry',
  'resume',
  'reopen',
  'merge',
  'open-pr',
  'clean',
  'restore',
]
const commands = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom(...plain).map((name) => [name]) },
  {
    weight: 3,
    arbitrary: fc.constantFrom(['start'], ['follow-up', { prompt: 'More.' }], ['retry', { fresh: true }]),
  },
  {
    weight: 3,
    arbitrary: fc.constantFrom(...AT_REST, 'inbox', 'running').map((status) => ['status', { status }]),
  },
)
/** A command either waits for a run to end, or races it. */
const steps = fc.array(fc.record({ command: commands, waits: fc.boolean() }), {
  minLength: 10,
  maxLength: 25,
})
const agents = fc.constantFrom('work $HELM_ITEM_NUMBER.txt', 'crash', 'work $HELM_ITEM_NUMBER.txt; crash')

test('no sequence of commands reaches an illegal state, or changes a status without its event', async () => {
  const helm = await startHelm({ solver: { concurrency: 10 } })
  const seen = new Set()

  async function play(script, beginning, sequence) {
    const item = await helm.act(await helm.add(), 'status', { status: beginning })
    helm.agent(script, item.number)
    const rest = () =>
      helm.waitFor(item, ({ status, delivery }) => status !== 'running' && delivery?.state !== 'pending')
    for (const { command, waits } of sequence) {
      const before = waits ? await rest() : null
      const reply = await helm.try(item, ...command)
      expect(reply.status, reply.error).toBeLessThan(500)
      if (before && reply.error) expect((await helm.item(item)).updatedAt, reply.error).toBe(before.updatedAt)
    }
    const final = await rest()

    let status = 'ready'
    const changes = (await helm.get(`/items/${item.id}/events`)).filter(({ payload }) => payload.to)
    for (const { type, payload } of changes) {
      expect(payload.from, `${type} must follow on from the event before it`).toBe(status)
      expect(LEGAL[type][0], type).toContain(payload.from)
      expect(LEGAL[type][1], type).toContain(payload.to)
      status = payload.to
      seen.add(type)
    }
    expect(final.status).toBe(status)
    expect(final.completedAt !== null).toBe(ENDED.includes(status))
    if (status === 'active') expect(final.workMode).toBe('manual')
    if (status === 'inbox') expect(final.workMode).toBeNull()

    const attempts = await helm.attempts(item)
    expect(attempts).toHaveLength(changes.filter(({ type }) => type === 'item_started').length)
    expect(attempts.filter(({ outcome }) => outcome === null)).toEqual([])
  }

  await fc.assert(fc.asyncProperty(agents, fc.constantFrom('inbox', 'ready'), steps, play), {
    seed: 20261225,
    numRuns: 50,
    endOnFailure: true,
  })
  expect([...seen].sort()).toEqual(Object.keys(LEGAL).sort())
})
