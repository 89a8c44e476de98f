import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { connectMcp } from '../support/mcp.ts'
import { projectOf, shareHelmWithOkena } from '../support/okena.ts'
import { addLoop } from '../support/plans.ts'
import { isAlive, until } from '../support/wait.ts'

// What all Solvers do is in solvers.test.ts.

const shared = shareHelmWithOkena({
  solver: { type: 'okena', concurrency: 10, displayName: { enabled: false } },
})
const { helm } = shared
const STAYS = 'while :; do sleep 0.1; done'

async function begin(script, fields) {
  const item = await helm.add(fields)
  helm.agent(script, item.number)
  return helm.act(item, 'start')
}

/** An Item whose agent has run the script and goes on running. */
async function beginAndStay(script = ':', fields = {}) {
  const item = await begin(`${script}; echo Staying; ${STAYS}`, fields)
  const isItsPane = ({ name, screen }) => name.startsWith(item.number) && screen.includes('Staying')
  const pane = await until(() => shared.okena.panes.find(isItsPane))
  return { item, pane, ...helm.runs(item)[0] }
}

async function ending(item) {
  await helm.settled(item)
  return (await helm.attempts(item)).at(-1)
}

async function setSolver(settings) {
  const { solver } = (await helm.get('/config/full')).config
  await helm.reconfigure((config) => Object.assign(config.solver, settings))
  onTestFinished(() => helm.reconfigure((config) => Object.assign(config, { solver })))
}

const sent = (name) => shared.okena.actions.filter(({ action }) => action === name)

describe.concurrent('side by side', () => {
  test('an agent has the keyboard, and is ended once it has written its result or asked a question', async () => {
    const title = "$(touch ran) 'a'\n\x1b[2J !!"
    const script = `echo Which?; read -r word; echo "$word" >work.txt; echo '{"summary":"Did it."}' >"$HELM_RESULT_FILE"`
    const item = await begin(`${script}; ${STAYS}`, { title, prompt: '`touch ran`' })
    const asking = await beginAndStay()
    const pane = await until(() => shared.okena.panes.find(({ screen }) => screen.includes('Which?')))
    expect(pane.name).toBe(`${item.number} $(touch ran) 'a' \uFFFD[2J !!`)
    expect(pane.typed).toMatch(/^\/bin\/sh \/\S+\/agent\/pane\.sh\r$/)
    expect(existsSync(pane.typed.trim().split(' ')[1])).toBe(false)

    pane.type('blue\r')
    const mcp = await connectMcp(helm, /^HELM_TOKEN=(.+)$/m.exec(asking.env)[1])
    await mcp.call('ask_operator', { question: 'By card?' })
    const done = await helm.settled(item)
    expect(done).toMatchObject({ status: 'review', resultSummary: 'Did it.', runOutcome: 'ok' })
    expect(helm.git('show', `${done.branchName}:work.txt`)).toBe('blue')
    expect((await helm.get(`/items/${item.id}/log?step=agent`)).content).toContain('Which?\nblue')
    expect(existsSync(join(done.workspace.path, '.helm-prompt.txt'))).toBe(false)
    expect(shared.okena.panes).not.toContain(pane)
    expect(await helm.settled(asking.item)).toMatchObject({
      status: 'active',
      question: { text: 'By card?' },
    })
    expect([helm.runs(item)[0].pid, asking.pid].filter(isAlive)).toEqual([])
  })

  test('Cancel sends Ctrl-C, and is not reported while an agent lives, deaf or suspended', async () => {
    const [deaf, suspended] = await Promise.all([beginAndStay("trap '' INT TERM HUP"), beginAndStay()])
    suspended.pane.type('\x1a')
    await until(() => suspended.pane.screen.includes('Stopped'))
    await Promise.all(
      [deaf, suspended].map(async ({ item, pid, pane }) => {
        expect((await helm.act(item, 'cancel')).status).toBe('cancelled')
        expect([isAlive(pid), pane.typed.at(-1)]).toEqual([false, '\x03'])
      }),
    )
  })

  test('a closed pane or project interrupts the run, and its work is kept', async () => {
    const [first, second] = await Promise.all([beginAndStay('work'), beginAndStay('work')])
    await shared.okena.closePane(first.pane)
    const project = await projectOf(shared, second.item)
    await shared.okena.closeProject(project)
    for (const { item, pid } of [first, second]) {
      expect(await ending(item)).toMatchObject({
        outcome: 'interrupted',
        error: expect.stringContaining('closed'),
      })
      expect(isAlive(pid)).toBe(false)
      expect(helm.git('show', `${(await helm.item(item)).branchName}:work.txt`)).toContain('run 1')
    }
  })

  test('a worktree that goes with its project is rebuilt from its branch', async () => {
    const { item } = await beginAndStay('work')
    const project = await projectOf(shared, item)
    rmSync(project.path, { recursive: true })
    await shared.okena.closeProject(project)
    expect((await ending(item)).error).toContain(`${project.path} was removed`)
    helm.agent('work', item.number)
    const { branchName } = await helm.rerun(item)
    expect(helm.git('show', `${branchName}:work.txt`)).toMatch(/run 1\n.*run 2/)
  })

  test('a loop has a pane for each iteration, and reads its promise from the summary', async () => {
    helm.box.commit(helm.repo, { 'docs/plans/shop/spec.md': 'A shop.\n' })
    const loop = await addLoop(helm, { run: undefined })
    helm.agent('work; [ $RUN = 1 ] || report "<promise>COMPLETE</promise>"', loop.number)
    const item = await helm.settled(await helm.act(loop, 'start'))
    expect([item.runOutcome, helm.runs(item).length]).toEqual(['ok', 2])
    expect((await projectOf(shared, item)).panes).toEqual([])
  })

  test('an agent that exits with no result has failed, whatever its code', async () => {
    const item = await begin('echo half >work.txt; echo Bye now; exit 0')
    expect(await ending(item)).toMatchObject({
      outcome: 'agent_failed',
      error: expect.stringContaining('exited with code 0 and wrote no solver-result.json'),
    })
    expect(helm.git('show', `${(await helm.item(item)).branchName}:work.txt`)).toBe('half')
    expect((await projectOf(shared, item)).panes).toHaveLength(1)
  })
})

test('the timeout counts from the last change of the screen, and an agent that outlives its pane is ended', async () => {
  await setSolver({ timeoutMinutes: 0.025 })
  const [gate, orphanGate] = [helm.gate('busy'), helm.gate('orphan')]
  const counts = '(i=0; while :; do echo $((i += 1)); sleep 0.2; done) &'
  const [busy, orphan] = await Promise.all([
    begin(`${counts} gate busy; work`),
    begin(`${counts} gate orphan`),
  ])
  await Promise.all([gate.reached(), orphanGate.reached()])
  const [pane] = (await projectOf(shared, orphan)).panes
  onTestFinished(() => pane.close())
  await shared.okena.closePane(pane, { hangUp: false })
  const idle = await beginAndStay()
  expect(await ending(idle.item)).toMatchObject({
    outcome: 'timed_out',
    error: expect.stringMatching(/no change .* 0.025 minutes[\s\S]*Staying/),
  })
  expect((await ending(orphan)).outcome).toBe('interrupted')
  expect([idle.pid, helm.runs(orphan)[0].pid].filter(isAlive)).toEqual([])

  // The wrapper holds the hard cap, in half seconds.
  const { stdout: parent } = await helm.box.spawn('ps', ['-o', 'ppid=', '-p', `${helm.runs(busy)[0].pid}`])
    .done
  const { stdout: wrapper } = await helm.box.spawn('ps', ['-ww', '-o', 'args=', '-p', parent.trim()]).done
  expect(wrapper).toContain(` ${6 * 3600 * 2} `)
  gate.open()
  expect((await ending(busy)).outcome).toBe('succeeded')
})

test('Cancel ends the agent even when Okena refuses the key, and says so', async () => {
  const { item, pid } = await beginAndStay()
  shared.okena.quirks.refuses = 'send_special_key'
  expect([(await helm.act(item, 'cancel')).status, isAlive(pid)]).toEqual(['cancelled', false])
  expect(await helm.notices(item)).toContain('Ctrl-C could not be sent')
})

test('the command agent gets its prompt on stdin, and needs no result', async () => {
  await setSolver({ command: 'test -t 1 && grep -c "Only this" >count.txt' })
  const item = await helm.solve({ solverAgent: 'command', prompt: 'Only this.' })
  expect(helm.git('show', `${item.branchName}:count.txt`)).toBe('1')
})

test('a daemon that dies as it starts an agent starts it once, and then outlasts a restart of Okena', async () => {
  const { okena } = shared
  const gate = helm.gate('once')
  const act = okena.actions.push.bind(okena.actions)
  okena.actions.push = (request) => {
    if (request.action === 'rename_terminal' && sent('rename_terminal').length === 0) {
      helm.daemon.child.kill('SIGKILL')
    }
    return act(request)
  }
  const item = await begin('gate once; work')
  await helm.daemon.done
  await helm.serve()
  await gate.reached()
  await okena.stopListening()
  await helm.restart()
  await okena.listen()
  expect((await projectOf(shared, item)).panes).toHaveLength(1)
  gate.open()
  expect((await ending(item)).outcome).toBe('succeeded')
  expect([helm.runs(item).length, sent('run_command').length]).toEqual([1, 1])
})

test('nothing takes the place of an Okena that is away or refuses, or of the sandbox', async () => {
  const { okena } = shared
  const failure = async () => {
    const item = await helm.solve()
    expect([item.status, item.waitingUntil, helm.runs(item)]).toEqual(['failed', null, []])
    return item
  }
  await okena.stopListening()
  const away = await failure()
  expect(away).toMatchObject({ errorMessage: 'Okena is not running. Start it.', workspace: null })
  expect((await helm.cli('doctor')).stdout).toMatch(/okena +Okena is not running/)
  await okena.listen()

  okena.quirks.refuses = 'run_command'
  expect((await failure()).errorMessage).toContain('Okena refused run_command (HTTP 400): not now')

  okena.actions = []
  await setSolver({ sandbox: true })
  expect((await helm.try(await helm.add(), 'start')).error).toContain("can't be confined")
  expect(okena.actions).toEqual([])
})
