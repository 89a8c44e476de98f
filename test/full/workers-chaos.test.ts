import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { connectGitHub, describeWith } from '../support/setup.ts'
import { until } from '../support/wait.ts'
import { startHelmWithCrew } from '../support/workers.ts'

const ITEMS = 60
const PATIENCE = 600_000
const NAMES = ['a', 'b', 'c']

/** Waits at each gate that the test has set up, and says so. */
const AGENT = `
  for name in first second; do
    [ ! -e "$HOME/gates/$name.known" ] || { touch "$HOME/gates/$name.$HELM_ITEM_NUMBER"; gate $name; }
  done
  work`

describeWith(['gh', 'Redis'], 'chaos among workers', () => {
  test('killing a worker, the daemon and Redis loses no Item and doubles no pull request', {
    timeout: 3 * PATIENCE,
  }, async () => {
    let github
    const { helm, crew } = await startHelmWithCrew({
      project: { verify: ['test -e work.txt'] },
      lostAfterSeconds: 5,
      async prepare(helm) {
        // The real GitHub would turn a second pull request away, which would hide it from the count.
        github = await connectGitHub(helm, { allowDuplicates: true })
        onTestFinished(() => github.close())
      },
    })
    const [doomed] = await Promise.all(
      NAMES.map((name) => crew.startWorker(name, { args: ['--concurrency', '4'] })),
    )
    await crew.seen(...NAMES)
    helm.agent(AGENT)
    const added = []
    while (added.length < ITEMS) added.push(await helm.add({ run: 'queue' }))
    const items = () => helm.get('/items')

    /** Holds back every agent that starts from now on, until all the slots are taken by such agents. */
    async function fillSlots(name, slots) {
      const gate = helm.gate(name)
      await helm.post('/queue/resume')
      const isHeld = ({ number, phase }) =>
        phase === 'agent' && existsSync(join(helm.box.home, 'gates', `${name}.${number}`))
      await until(async () => (await items()).filter(isHeld).length === slots, undefined, PATIENCE)
      return gate
    }
    const countInReview = async () => (await items()).filter(({ status }) => status === 'review').length
    const untilInReview = (count) => until(async () => (await countInReview()) >= count, undefined, PATIENCE)

    const first = await fillSlots('first', 12)
    const orphans = (await crew.list())[0].items
    await doomed.kill()
    first.open()

    await untilInReview(12)
    expect((await helm.get('/status')).queue.active).toBeGreaterThan(0)
    await helm.restart()

    await untilInReview(24)
    const second = await fillSlots('second', 8)
    // It has saved nothing, so it comes back empty, to agents that have ended meanwhile.
    await crew.killRedis()
    second.open()
    await until(async () => (await items()).filter(({ phase }) => phase === 'worker').length >= 8)
    await crew.startRedis()

    const isBusy = ({ status, delivery }) =>
      ['ready', 'running'].includes(status) || delivery?.state === 'pending'
    const settle = () => until(async () => !(await items()).some(isBusy), undefined, PATIENCE)
    await settle()
    const failed = (await items()).filter(({ status }) => status !== 'review')
    expect(failed.map(({ number }) => number).sort()).toEqual(orphans)
    for (const item of failed) {
      expect((await helm.attempts(item)).map(({ outcome }) => outcome)).toEqual(['interrupted'])
      await helm.act(item, 'retry')
    }
    await settle()

    const found = (await items()).map((item) => {
      const pulls = github.pulls.filter((pull) => pull.body.includes(item.id))
      const { number, status, verification } = item
      const pushed = pulls.map((pull) => pull.head.sha === verification.commit)
      return { number, status, checks: verification.state, agents: helm.runs(item).length, pushed }
    })
    const expected = added.map(({ number }) => {
      const agents = orphans.includes(number) ? 2 : 1
      return { number, status: 'review', checks: 'passed', agents, pushed: [true] }
    })
    expect(found.sort((a, b) => a.number.localeCompare(b.number))).toEqual(expected)
    expect([orphans.length, github.pulls.length]).toEqual([4, ITEMS])
  })
})
