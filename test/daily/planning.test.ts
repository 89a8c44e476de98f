import { mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { ticket } from '../support/plans.ts'
import { read, write } from '../support/sandbox.ts'
import { startHelm } from '../support/setup.ts'
import { startHelmForTerminals, waitForText } from '../support/terminals.ts'

const options = {
  spawner: { name: 'manual' },
  solver: { triage: { enabled: false } },
  project: { verify: ['test -f work.txt'] },
}

test('an Inbox Item is planned in its worktree, and the run gets the plan but commits none of the task', async () => {
  const helm = await startHelm(options)
  const item = await helm.ingest({
    body: 'A private remark.',
    attachments: [{ name: 'a.txt', dataBase64: btoa('A') }],
  })
  const plan = await helm.act(item, 'plan', { solverModel: 'opus' })
  const folder = dirname(plan.readmePath)

  expect(await helm.item(item)).toMatchObject({
    status: 'active',
    workMode: 'manual',
    solverModel: null,
    plannedAt: expect.any(String),
  })
  expect(read(folder, 'context.md')).toMatch(/<untrusted-\w+>[\s\S]*A private remark\./)
  expect(read(plan.worktreePath, '.helm-attachments/a.txt')).toBe('A')
  helm.box.program('claude', 'pwd; printf "%s\\n" "$@"')
  const session = await helm.box.spawn('/bin/sh', ['-c', plan.hint]).done
  expect(session.stdout).toBe(
    `${plan.worktreePath}\n--model\nopus\nRead docs/plans/${plan.planDirName}/.planning-prompt.txt and follow it.\n`,
  )

  helm.installScriptedAgent()
  write(join(folder, 'spec.md'), 'Use a stream.')
  expect((await helm.cli('item', 'plan', item.number)).stdout).toContain(plan.worktreePath)
  expect((await helm.cli('item', 'plan', item.number, '--effort', 'high')).code).toBe(1)
  const done = await helm.settled(await helm.act(item, 'start', { executionMode: 'agent' }))
  expect(done).toMatchObject({
    status: 'review',
    verification: { state: 'passed', flags: [] },
    branchName: plan.branchName,
  })
  expect(helm.runs(item)[0].prompt).toContain('Use a stream.')
  expect(helm.git('diff', '--name-only', 'main', done.branchName).split('\n')).toEqual([
    `docs/plans/${plan.planDirName}/spec.md`,
    'work.txt',
  ])
  await helm.rerun(item, { fresh: true })
  expect(helm.runs(item)[1].prompt).toContain('Use a stream.')
  expect((await helm.act(item, 'clean')).workspace.cleaned).toBe(true)
  expect((await helm.try(item, 'retry', { fresh: true })).error).toContain('`helm item restore P-0001` first')
})

test('a plan made in Main is run there', async () => {
  const helm = await startHelm(options)
  const item = await helm.ingest({ attachments: [{ name: 'a.txt', dataBase64: btoa('A') }] })
  expect(await helm.act(item, 'plan', { solverWorkspace: 'main' })).toMatchObject({
    worktreePath: helm.repo,
    branchName: null,
  })
  expect([helm.git('status', '--short'), (await helm.item(item)).solverWorkspace]).toEqual(['', 'main'])

  write(join(dirname((await helm.item(item)).plan.readmePath), 'spec.md'), 'Use a stream.')
  helm.agent('git switch --quiet --create own; work')
  const done = await helm.settled(await helm.act(item, 'start'))
  expect(done.verification).toMatchObject({ state: 'passed', flags: [] })
})

test('the task is not written through a link that leads out of the workspace', async () => {
  const helm = await startHelm(options)
  const outside = helm.box.path('outside')
  mkdirSync(outside)
  symlinkSync(outside, join(helm.repo, 'docs'))
  const { error } = await helm.try(await helm.ingest(), 'plan', { solverWorkspace: 'main' })
  expect([error, readdirSync(outside)]).toEqual([expect.stringContaining('through a link'), []])
})

test('what cannot be planned is left as it was', async () => {
  const helm = await startHelm(options)
  const [draft, finished, item] = [
    await helm.add({ projectSlug: null }),
    await helm.solve(),
    await helm.ingest(),
  ]
  expect((await helm.try(draft, 'plan')).error).toContain('it is a draft')
  expect((await helm.try(finished, 'plan')).code).toBe('wrong_state')
  expect((await helm.try(item, 'plan', { solverAgent: 'command' })).error).toContain('holds no conversation')

  await helm.reconfigure((config) =>
    Object.assign(config.projects[0], { worktreeDir: join(helm.repo, 'README.md/below') }),
  )
  expect((await helm.try(item, 'plan')).error).toContain('README.md')
  expect(await helm.item(item)).toMatchObject({ status: 'inbox', plannedAt: null })
  expect((await helm.eventTypes(item)).slice(-2)).toEqual(['planning_started', 'planning_failed'])
})

test('the agent opens in a Helm terminal, readiness follows its files, and the plan runs as a loop', async () => {
  const helm = await startHelmForTerminals({ project: options.project })
  helm.box.program('claude', 'echo "Asked: $*"; read -r line')
  const item = await helm.add()
  const plan = await helm.act(item, 'plan')
  const folder = dirname(plan.readmePath)
  await waitForText(helm, { id: plan.terminalId }, /Asked: --settings [\s\S]*Read docs\/plans/)
  expect(await helm.act(item, 'plan')).toMatchObject({
    terminalId: plan.terminalId,
    hint: 'helm term attach 1',
  })
  expect(await helm.waitFor(item, ({ planStatus }) => planStatus)).toMatchObject({
    claimedBy: plan.terminalId,
    planStatus: { stage: 'planning' },
  })

  helm.installScriptedAgent()
  const refusal = async () => (await helm.try(item, 'start', { executionMode: 'loop' })).error
  expect(await refusal()).toContain('spec.md has not been written yet')
  write(join(folder, 'prd.md'), 'A shop.')
  write(join(folder, 'issues/01-terms.md'), '---\nstatus: open\ntype: HITL\n---\n')
  expect(await refusal()).toContain('none of its tickets is ready for an agent')
  write(join(folder, 'issues/02-cart.md'), ticket('Cart'))
  expect(await helm.waitFor(item, ({ planStatus }) => planStatus.localTickets.total === 2)).toMatchObject({
    status: 'active',
    planStatus: {
      stage: 'tickets_ready',
      specName: 'prd.md',
      localTickets: { open: 2, readyForAgent: 1, readyForHuman: 1 },
    },
  })

  expect((await helm.cli('item', 'start', '1', '--loop', '--model', 'opus', '--watch')).code).toBe(0)
  expect(await helm.item(item)).toMatchObject({
    kind: 'solve',
    executionMode: 'loop',
    status: 'review',
    loopProgress: { iterations: 1, tickets: { done: 1, total: 2 } },
  })
  expect(helm.runs(item).map(({ args }) => args)).toEqual([expect.stringContaining('--model opus')])
})

test('a run that adds nothing to its plan is flagged', async () => {
  const helm = await startHelm({ spawner: options.spawner })
  const item = await helm.add()
  write(join(dirname((await helm.act(item, 'plan')).readmePath), 'spec.md'), 'A shop.')
  helm.agent('true')
  expect((await helm.settled(await helm.act(item, 'start'))).verification.flags).toEqual([
    'The branch changes nothing but its plan.',
  ])
})

test('a spawner is a folder that exports createSpawner, and a broken one changes nothing', async () => {
  const helm = await startHelm(options)
  const install = (name, source) => write(join(helm.dataFolder, 'spawners', name, 'index.mjs'), source)
  install(
    'tmux',
    'export const createSpawner = (config) => ({ label: "tmux", open: (s) => ({ hint: [config.solver.agent, s.item.number, s.argv[0]].join() }) })',
  )
  install('empty', '')
  install('failing', 'export const createSpawner = () => ({ open() { throw new Error("No display.") } })')
  const item = await helm.add({ spawner: 'tmux' })

  expect((await helm.get('/config')).spawnerAdapters).toEqual([
    'default',
    'manual',
    'okena',
    'empty',
    'failing',
    'tmux',
  ])
  expect(await helm.get('/spawners')).toContainEqual({
    name: 'empty',
    label: 'empty',
    problem: expect.stringContaining('does not export createSpawner'),
  })
  expect((await helm.try(item, 'plan', { spawner: 'kitty' })).error).toContain('There is no spawner "kitty"')
  expect(await helm.item(item)).toMatchObject({ status: 'ready', workspace: null })
  expect(await helm.try(item, 'plan', { spawner: 'failing' })).toMatchObject({
    error: expect.stringContaining('No display.'),
    sessionMayExist: true,
  })
  expect(await helm.act(item, 'plan')).toMatchObject({
    spawner: 'tmux',
    hint: 'claude,P-0001,claude',
    terminalId: null,
  })
})

test('tickets become Items that carry the spec, run in order and count towards the plan', async () => {
  const helm = await startHelm(options)
  const item = await helm.add()
  const folder = dirname((await helm.act(item, 'plan')).readmePath)
  write(join(folder, 'spec.md'), 'A shop.')
  write(join(folder, 'issues/01-pay.md'), ticket('Pay', 'blocked-by:\n  - 02-cart\n'))
  write(join(folder, 'issues/02-cart.md'), ticket('Cart', 'blocked-by: 1\n'))
  write(join(folder, 'issues/03-terms.md'), ticket('Terms').replace('agent', 'human'))
  expect((await helm.try(item, 'split')).error).toContain(
    '01-pay waits for 02-cart, 02-cart waits for 01-pay',
  )

  write(join(folder, 'issues/02-cart.md'), ticket('Cart'))
  await helm.act(item, 'enqueue')
  expect((await helm.cli('item', 'split', '1', '--enqueue')).stdout).toMatch(
    /Created 3 Items\.\nP-0002 .* Cart\nP-0003 .* Pay\nP-0004 .* Terms/,
  )
  expect(await helm.act(item, 'split')).toEqual([])
  expect((await helm.try(item, 'enqueue', { executionMode: 'loop' })).error).toContain('turned into Items')
  const [cart, pay, terms] = (await helm.item(item)).blockers
  await helm.post('/queue/resume')
  await helm.act(await helm.settled(cart), 'merge')
  const paid = await helm.settled(pay)

  expect(read(paid.workspace.path, 'work.txt')).toBe('P-0002 run 1\nP-0003 run 1\n')
  expect(helm.runs(pay)[0].prompt).toMatch(/Build Pay\.[\s\S]*A shop\./)
  expect(await helm.item(terms)).toMatchObject({ status: 'ready', workMode: null })
  expect((await helm.cli('item', 'tickets', '1')).stdout).toMatch(/02-cart +done +P-0002/)
  expect((await helm.cli('show', '1')).stdout).toContain('1 of 3 tickets')

  await helm.act(paid, 'merge')
  await helm.act(terms, 'status', { status: 'done' })
  const isOver = ({ blockedBy, planStatus }) => blockedBy.length + planStatus.localTickets.open === 0
  expect((await helm.waitFor(item, isOver)).status).toBe('active')
  expect((await helm.cli('list', '--needs-you')).stdout).toMatch(/P-0001 .*3 of 3 tickets/)
  expect((await helm.cli('show', '1')).stdout).toMatch(/Next +helm item done P-0001\n/)
})
