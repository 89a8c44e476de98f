import { existsSync } from 'node:fs'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { Helm } from '../helm.ts'
import { read } from '../sandbox.ts'
import { describeWith } from '../setup.ts'
import { isAlive } from '../wait.ts'

const CHECK = 'echo checking; test ! -e broken.txt'

/** Each gets the shared daemon, and `begin(script, fields)`, which starts an Item whose agent runs the script. */
const CASES = {
  async 'brings back checked commits, with their diff, timeline and logs'({ helm, begin, type }) {
    const item = await helm.settled(
      await begin('test -e set-up.txt && work', { prompt: '--x "$(echo y)" é' }),
    )
    const head = helm.git('rev-parse', item.branchName)
    expect(item).toMatchObject({
      status: 'review',
      solverType: type,
      resultSummary: 'Did the work.',
      verification: { state: 'passed', commit: head, checks: [{ command: CHECK, exitCode: 0 }], flags: [] },
    })
    expect(read(item.workspace.path, 'work.txt')).toBe(`${item.number} run 1\n`)
    expect((await helm.get(`/items/${item.id}/diff`)).files.map(({ path }) => path)).toEqual(['work.txt'])

    const [attempt] = await helm.attempts(item)
    expect(attempt).toMatchObject({
      outcome: 'succeeded',
      headCommit: head,
      checkpointId: expect.any(String),
    })
    expect(attempt.selection.solver ?? 'default').toBe(type)
    expect(attempt.prompt).toContain('--x "$(echo y)" é')
    expect(helm.runs(item)[0].prompt).toContain('--x "$(echo y)" é')
    const timeline = await helm.get(`/items/${item.id}/timeline`)
    const phases = timeline.flatMap((entry) => (entry.type === 'phase' ? [entry.phase] : []))
    expect(phases).toEqual(expect.arrayContaining(['workspace', 'setup', 'agent', 'commit', 'verify']))
    expect((await helm.get(`/items/${item.id}/log?step=check-1`)).content).toBe('checking\n')
  },

  async "streams the agent's words and cost"({ helm, begin }) {
    const gate = helm.gate('streams')
    const item = await begin('say Thinking; gate streams; work')
    await expect
      .poll(() => helm.get(`/items/${item.id}/timeline`))
      .toContainEqual(expect.objectContaining({ type: 'message', text: 'Thinking' }))
    await expect
      .poll(async () => (await helm.get(`/items/${item.id}/log?step=agent`)).content)
      .toContain('Thinking')
    expect(await helm.item(item)).toMatchObject({ status: 'running', phase: 'agent' })
    gate.open()
    expect((await helm.settled(item)).costUsd).toBe(0.25)
  },

  async 'gives the agent its attachments, and commits what it leaves'({ helm, begin }) {
    const attachments = [{ name: 'rows.csv', dataBase64: btoa('a,b\n') }]
    const script = 'cat .helm-attachments/*rows.csv >copy.txt; report Copied.'
    const item = await helm.settled(await begin(script, { attachments }))
    expect(helm.git('show', `${item.branchName}:copy.txt`)).toBe('a,b')
    expect(helm.git('diff', '--name-only', 'main', item.branchName)).toBe('copy.txt')
  },

  async 'does not take the word of an agent that changed nothing'({ helm, begin }) {
    const item = await helm.settled(await begin('report Done.'))
    expect(item.status).toBe('failed')
    expect((await helm.attempts(item))[0].outcome).toBe('no_changes')
  },

  async 'repairs a failed check'({ helm, begin }) {
    const script = 'if [ $RUN = 1 ]; then touch broken.txt; else rm broken.txt; fi; work'
    const item = await helm.settled(await begin(script))
    expect((await helm.attempts(item)).map(({ kind, outcome }) => [kind, outcome])).toEqual([
      ['solve', 'checks_failed'],
      ['repair', 'succeeded'],
    ])
    expect(item.verification.state).toBe('passed')
  },

  async "follows up on the same branch, over a person's commit"({ helm, begin }) {
    const first = await helm.settled(await begin('work'))
    helm.box.commit(first.workspace.path, { 'mine.txt': 'mine\n' })
    helm.agent('test -e mine.txt && work', first.number)
    const item = await helm.followUp(first, 'And the footer.')
    expect(item).toMatchObject({ status: 'review', branchName: first.branchName })
    expect(read(item.workspace.path, 'work.txt')).toBe(`${item.number} run 1\n${item.number} run 2\n`)
    expect(helm.runs(item)[1].prompt).toContain('And the footer.')
  },

  async 'cancels, ends the agent, and keeps its commits and loose files'({ helm, begin }) {
    const gate = helm.gate('cancels')
    const started = await begin('work; echo half >loose.txt; gate cancels')
    await gate.reached()
    await helm.act(started, 'cancel')
    const item = await helm.settled(started)
    expect(item.status).toBe('cancelled')
    await expect.poll(() => isAlive(helm.runs(item)[0].pid)).toBe(false)
    expect(helm.git('diff', '--name-only', 'main', item.branchName)).toBe('work.txt')
    expect(read(item.workspace.path, 'loose.txt')).toBe('half\n')
  },

  async 'goes on through a restart of the daemon, with one agent'({ helm, begin }) {
    const gate = helm.gate('restarts')
    const started = await begin('gate restarts; work')
    await gate.reached()
    await helm.restart()
    gate.open()
    expect((await helm.settled(started)).verification.state).toBe('passed')
    expect(await helm.attempts(started)).toHaveLength(1)
    expect(helm.runs(started)).toHaveLength(1)
  },

  async 'keeps the control token from the agent, and its workspace can be cleaned and restored'({
    helm,
    begin,
  }) {
    const item = await helm.settled(await begin('work'))
    expect(helm.runs(item)[0].env).toContain(`HELM_ITEM_NUMBER=${item.number}`)
    expect(helm.runs(item)[0].env).not.toContain(helm.token)

    await helm.act(item, 'status', { status: 'done' })
    await helm.act(item, 'clean')
    expect(existsSync(item.workspace.path)).toBe(false)
    await helm.act(item, 'restore')
    expect(read(item.workspace.path, 'work.txt')).toBe(`${item.number} run 1\n`)
  },

  async 'waits out a usage limit, and goes on from its loose files'({ helm, begin }) {
    const script = `[ $RUN != 1 ] || { echo half >loose.txt; usage_limit $(($(date +%s) + 3600)); }; work`
    const started = await begin(script)
    await helm.waitFor(started, ({ status, waitingUntil }) => status === 'ready' && waitingUntil)
    await helm.skipWaits()
    const item = await helm.settled(started)
    expect((await helm.attempts(item)).map(({ outcome }) => outcome)).toEqual(['usage_limit', 'succeeded'])
    expect(helm.git('show', `${item.branchName}:loose.txt`)).toBe('half')
  },
}

/**
 * Holds a Solver to what all of them do. A driver has:
 * - `name`, `type` (its `solverType`) and `needs` (for `describeWith`);
 * - `skips`: by the name of a case, why it does not apply;
 * - `start(helm, config)`: brings up the far end and adds to the config, before the daemon starts. It may return a
 *   function that ends what it started. The scripted agent must find `agent/`, `runs/` and `gates/` in its home.
 */
export function describeSolverContract(driver) {
  describeWith(driver.needs, `the ${driver.name} Solver`, () => {
    let helm
    let stop
    let count = 0

    beforeAll(async () => {
      helm = new Helm()
      helm.box.repository('app', { '.gitignore': 'set-up.txt\n' })
      const project = { slug: 'app', repoPath: helm.repo, setup: ['touch set-up.txt'], verify: [CHECK] }
      const config = { projects: [project], solver: { displayName: { enabled: false } } }
      stop = await driver.start(helm, config)
      helm.configure(config)
      await helm.serve()
    })

    afterAll(async () => {
      await helm.kill()
      await stop?.()
      await helm.dispose()
    })

    function begin(script, fields) {
      helm.agent(script, `P-${String(++count).padStart(4, '0')}`)
      return helm.add({ solverType: driver.type, run: 'now', ...fields })
    }

    for (const name of new Set([...Object.keys(CASES), ...Object.keys(driver.skips)])) {
      if (!CASES[name]) throw new Error(`The contract has no case "${name}" to skip.`)
      if (driver.skips[name]) test.skip(`${name} (${driver.skips[name]})`, () => {})
      else test(name, () => CASES[name]({ helm, begin, type: driver.type }))
    }
  })
}
