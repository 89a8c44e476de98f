import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { read, write } from '../support/sandbox.ts'
import { startHelm } from '../support/setup.ts'
import { isAlive } from '../support/wait.ts'

const NEEDS_FIX = 'grep -q fixed work.txt || { echo "work.txt is not fixed"; exit 3; }'

describe('a run', () => {
  test('works in a worktree, is checked at its commit, and waits in Review', async () => {
    const helm = await startHelm({ project: { verify: ['test -f work.txt', 'true'] } })
    const item = await helm.solve({ title: 'Oprava přihlášení' })

    const suffix = item.id.slice(0, 8)
    expect(item).toMatchObject({
      number: 'P-0001',
      status: 'review',
      workMode: 'agent',
      runOutcome: 'ok',
      resultSummary: 'Did the work.',
      costUsd: 0.25,
      branchName: `helm/item/oprava-prihlaseni-${suffix}`,
      plan: {
        worktreePath: `${helm.repo}-worktrees/helm-item-oprava-prihlaseni-${suffix}`,
        planDirName: `${item.createdAt.slice(0, 10)}-oprava-prihlaseni-${suffix}`,
      },
      delivery: { state: 'local' },
    })
    expect(item.verification).toEqual({
      state: 'passed',
      commit: helm.git('rev-parse', item.branchName),
      checks: [
        { command: 'test -f work.txt', exitCode: 0 },
        { command: 'true', exitCode: 0 },
      ],
      flags: [],
    })
    expect(item.solveInputSnapshot).toBe(helm.runs(item)[0].prompt)
    expect(await helm.eventTypes(item)).toEqual([
      'item_enqueued',
      'item_started',
      'solve_completed',
      'dispatch_skipped',
    ])
    expect(helm.git('diff', '--name-only', 'main', item.branchName)).toBe('work.txt')
    expect(helm.git('status', '--porcelain')).toBe('')
  })

  test('commits what the agent left uncommitted, also without a report or a git identity', async () => {
    const helm = await startHelm({ project: { verify: ['test -f "new file.txt" && test ! -e README.md'] } })
    write(join(helm.box.home, '.gitconfig'), '[user]\nuseConfigOnly = true\n')
    helm.agent('echo new > "new file.txt"; rm README.md')
    const item = await helm.solve()

    expect(item).toMatchObject({ status: 'review', runOutcome: 'no_result', resultSummary: 'Finished.' })
    expect(item.verification.state).toBe('passed')
    expect(helm.git('show', '--name-status', '--format=%an', item.branchName)).toBe(
      'Helm\n\nD\tREADME.md\nA\tnew file.txt',
    )
  })

  test('is repaired with a failure that later output has buried, in a commit that says so', async () => {
    const noise = 'i=0; while [ $i -lt 5000 ]; do i=$((i + 1)); echo $i; done'
    const check = `test ! -e work.txt || test -e fixed || { ${noise}; echo "not ok 1 - cart"; ${noise}; exit 1; }`
    const helm = await startHelm({ project: { verify: [check] } })
    helm.agent('test ! -e work.txt || touch fixed; touch work.txt')
    const item = await helm.solve({ title: 'Euros' })

    expect(helm.runs(item)[1].prompt).toMatch(/not ok 1 - cart\n1\n[\s\S]*earlier bytes[\s\S]*\n5000\n/)
    expect(helm.git('log', '--format=%s', `main..${item.branchName}`)).toBe('Euros (repair)\nEuros')
    const { stdout } = await helm.cli('watch', item.number)
    expect(stdout).toMatch(/ not ok 1 - cart\n[\s\S]*passes on the base commit/)
  })

  test('with no checks has the state none', async () => {
    const helm = await startHelm()
    expect((await helm.solve()).verification).toMatchObject({ state: 'none', checks: [] })
  })

  test.each([
    ['says it is done', "report 'All done.'"],
    [
      'merges a newer base',
      'git -C "$HELM_REPO_PATH" mv README.md NEW.md; git -C "$HELM_REPO_PATH" commit -qm New; git merge -q main',
    ],
    ['makes an empty commit', "git commit -q --allow-empty -m Done; report 'All done.'"],
  ])('fails when the agent only %s', async (_, script) => {
    const helm = await startHelm({ project: { verify: ['true'] } })
    helm.agent(script)
    expect(await helm.solve()).toMatchObject({
      status: 'failed',
      runOutcome: 'no_result',
      errorPhase: 'solve',
      errorMessage: 'The agent ended without changing anything.',
      verification: { state: 'none' },
    })
  })

  test('that fails goes to Failed, or to Review if it left work, though the agent exits 0', async () => {
    const helm = await startHelm({ project: { verify: ['true'] } })
    helm.agent('crash', 'P-0001')
    helm.agent('work; crash', 'P-0002')
    const failure = { runOutcome: 'errored', errorMessage: 'API Error: 500' }

    expect(await helm.solve()).toMatchObject({ status: 'failed', ...failure })
    const second = await helm.solve()
    expect(second).toMatchObject({ status: 'review', ...failure, delivery: { state: 'held' } })
    expect(await helm.eventTypes(second)).toContain('item_reconciled')
  })

  test('gives a 300 KB task to the agent byte for byte', async () => {
    const helm = await startHelm()
    const prompt = `--force "quoted" 'too' $(echo x) \`id\` \\n\r\n${'é🔥 '.repeat(45_000)}`
    const item = await helm.solve({ prompt })
    expect(Buffer.byteLength(prompt)).toBeGreaterThan(300_000)
    expect(helm.runs(item)[0].prompt.includes(prompt)).toBe(true)
  })
})

describe('repair', () => {
  test("sends a failure back with its output, in the agent's session", async () => {
    const helm = await startHelm({ project: { verify: [NEEDS_FIX] } })
    helm.agent('work; [ $RUN = 1 ] || { echo fixed >> work.txt; commit; }')
    const item = await helm.solve()

    expect(item).toMatchObject({
      status: 'review',
      costUsd: 0.5,
      errorMessage: null,
      verification: { state: 'passed' },
    })
    const [, repair] = helm.runs(item)
    expect(repair.prompt).toMatch(/exited with code 3:\s+```\nwork.txt is not fixed\n```/)
    expect(repair.args).toContain('--resume session-P-0001-1')
    expect(await helm.attempts(item)).toMatchObject([
      { number: 1, kind: 'solve', outcome: 'checks_failed', costUsd: 0.25, checks: [{ exitCode: 3 }] },
      { number: 2, kind: 'repair', outcome: 'succeeded', costUsd: 0.25, prompt: repair.prompt },
    ])
  })

  test.each([0, 2])('stops after %i repairs, in Review marked failed', async (repairAttempts) => {
    const helm = await startHelm({ project: { verify: ['test ! -e work.txt'] }, solver: { repairAttempts } })
    const item = await helm.solve()
    expect(item).toMatchObject({
      status: 'review',
      verification: { state: 'failed' },
      delivery: { state: 'held' },
    })
    expect(helm.runs(item)).toHaveLength(repairAttempts + 1)
  })

  test('is not paid for when the program of a check is missing', async () => {
    const helm = await startHelm({ project: { verify: ['pnpm test'] } })
    expect((await helm.cli('project')).stdout).toContain('"pnpm" was not found')
    const item = await helm.solve()
    expect(item).toMatchObject({
      verification: { state: 'failed' },
      errorMessage: expect.stringContaining('"pnpm" was not found'),
    })
    expect(helm.runs(item)).toHaveLength(1)
  })

  test('stays within the budget of the run', async () => {
    const helm = await startHelm({
      project: { verify: [NEEDS_FIX] },
      solver: { maxBudgetUsd: 0.4, repairAttempts: 5 },
    })
    const item = await helm.solve()
    const budgets = helm.runs(item).map(({ args }) => /--max-budget-usd (\S+)/.exec(args)[1])
    expect(budgets).toEqual(['0.4', '0.15'])
    expect(item.verification.state).toBe('failed')
  })

  test('never bypasses a hook that refuses the commit, and tells the agent what it said', async () => {
    const helm = await startHelm({ project: { verify: ['true'] }, solver: { repairAttempts: 1 } })
    helm.hook('pre-commit', 'echo "lint says no"; exit 1')
    helm.agent('echo x > work.txt')
    const item = await helm.solve()

    expect(item).toMatchObject({ status: 'review', verification: { state: 'failed', commit: null } })
    expect(helm.runs(item)[1].prompt).toContain('lint says no')
    expect(helm.git('rev-parse', item.branchName)).toBe(helm.git('rev-parse', 'main'))
    expect(read(item.workspace.path, 'work.txt')).toBe('x\n')
  })
})

describe("passed means that the commit's own tree passed", () => {
  const files = { '.gitignore': 'secret/\n', 'flag.txt': 'off\n' }

  test.each([
    ['an ignored file', 'mkdir -p secret; echo on > secret/flag.txt', 'grep -q on secret/flag.txt'],
    [
      'a change hidden from git',
      'git update-index --assume-unchanged flag.txt; echo on > flag.txt',
      'grep -q on flag.txt',
    ],
    ['a nested repository', 'git init -q nested; echo on > nested/flag.txt', 'grep -q on nested/flag.txt'],
  ])('a check that passes only through %s fails', async (_, trick, check) => {
    const helm = await startHelm({ files, project: { verify: [check] }, solver: { repairAttempts: 0 } })
    helm.agent(`work; ${trick}`)
    const item = await helm.solve()
    expect(item.verification).toMatchObject({ state: 'failed', checks: [{ command: check }] })
    expect(helm.git('worktree', 'list').split('\n')).toHaveLength(2)
  })

  test.each([
    ['a package that no manifest names', 'mkdir node_modules/extra', 'test -d node_modules/extra'],
    ['an edit to a copied file', 'echo EXTRA=1 >> .env', 'grep -q EXTRA .env'],
    ['an empty folder', 'mkdir uploads', 'test -d uploads'],
  ])('a check that passes only through %s fails too', async (_, trick, check) => {
    const project = {
      copyFiles: ['.env'],
      setup: ['mkdir -p node_modules/a; echo "$HELM_PORT" >> .env'],
      verify: [check],
    }
    const helm = await startHelm({
      files: { '.gitignore': 'node_modules/\n.env\n' },
      project,
      solver: { repairAttempts: 0 },
    })
    write(join(helm.repo, '.env'), 'KEY=1\n')
    helm.agent(`work; ${trick}`)
    expect((await helm.solve()).verification).toMatchObject({ state: 'failed', checks: [{ command: check }] })
  })

  test('a clean checkout borrows the dependencies of a project with no set-up, and leaves them whole', async () => {
    const verify = ['mkdir -p coverage; touch coverage/x; test -f node_modules/a/index.js']
    const helm = await startHelm({
      files: { '.gitignore': 'node_modules/\ncoverage/\n' },
      project: { verify },
    })
    helm.agent('mkdir -p node_modules/a; touch node_modules/a/index.js; work')
    const item = await helm.followUp(await helm.solve())
    expect([item.verification.state, await helm.notices(item)]).toEqual([
      'passed',
      expect.stringContaining('clean checkout'),
    ])
    expect(existsSync(join(item.workspace.path, 'node_modules/a/index.js'))).toBe(true)
  })

  test("what set-up starts in a clean checkout ends with it, and the worktree's own goes on", async () => {
    const setup = ['touch built; sleep 300 & echo $! >> "$HOME/pids"']
    const helm = await startHelm({ project: { setup, verify: ['true'] } })
    helm.agent('echo x > work.txt')
    await helm.solve()
    const pids = read(helm.box.home, 'pids').trim().split('\n').map(Number)
    expect(pids.map(isAlive)).toEqual([true, false])
    process.kill(pids[0])
  })

  test('a check that rewrites a tracked file does not pass', async () => {
    const helm = await startHelm({
      files,
      project: { verify: ['echo on > flag.txt'] },
      solver: { repairAttempts: 0 },
    })
    const { verification } = await helm.solve()
    expect(verification).toMatchObject({ state: 'failed', checks: [{ exitCode: 0 }] })
    expect(verification.flags[0]).toContain('flag.txt changed')
  })

  test('a check that exits 0 when its time is up does not pass', async () => {
    const verify = ['trap "exit 0" TERM; while :; do sleep 0.1; done']
    const helm = await startHelm({
      project: { verify },
      solver: { repairAttempts: 0, commandTimeoutMinutes: 0.05 },
    })
    const item = await helm.solve()
    expect(item.verification).toMatchObject({ state: 'failed', checks: [{ exitCode: null }] })
  })

  test('what a check leaves behind is not committed by the repair', async () => {
    const helm = await startHelm({ project: { verify: [`echo 1 > coverage.out; ${NEEDS_FIX}`] } })
    helm.agent('echo "$RUN" > work.txt; [ $RUN = 1 ] || echo fixed > work.txt')
    const item = await helm.solve()
    expect(item.verification.state).toBe('passed')
    expect(helm.git('diff', '--name-only', 'main', item.branchName)).toBe('work.txt')
  })

  test('a check does not pass on what set-up built from the base commit', async () => {
    const project = {
      setup: ['mkdir secret; cp flag.txt secret/built'],
      verify: ['grep -q off secret/built'],
    }
    const helm = await startHelm({ files, project, solver: { repairAttempts: 0 } })
    helm.agent('echo broken > flag.txt')
    expect((await helm.solve()).verification.state).toBe('failed')
  })

  test('a changed manifest is installed anew, and otherwise the worktree serves', async () => {
    const setup = ['mkdir node_modules; echo >> "$HOME/setups"; ! grep -q unlocked package.json']
    const helm = await startHelm({
      files: { 'package.json': '{}' },
      project: { setup, verify: ['true'] },
      solver: { repairAttempts: 0 },
    })
    const item = await helm.solve()
    expect([item.verification.state, read(helm.box.home, 'setups')]).toEqual(['passed', '\n'])
    helm.agent('echo unlocked > package.json')
    expect((await helm.followUp(item)).verification).toMatchObject({
      state: 'failed',
      flags: [expect.stringContaining('could not be set up')],
    })
  })

  test("the agent's file in a folder that set-up or a check made is committed", async () => {
    const project = {
      setup: ['mkdir -p config; touch config/local'],
      verify: ['mkdir -p out; touch out/log; test -f config/mine'],
    }
    const helm = await startHelm({ project })
    helm.agent('if [ $RUN = 1 ]; then touch config/mine; else mkdir -p out; touch out/mine; fi')
    const item = await helm.followUp(await helm.solve())
    expect(helm.git('diff', '--name-only', 'main', item.branchName)).toBe('config/mine\nout/mine')
  })

  test("what set-up changes in a tracked file is neither the agent's work nor checked", async () => {
    const helm = await startHelm({
      files,
      project: { setup: ['echo on > flag.txt'], verify: ['grep -q off flag.txt'] },
    })
    helm.agent('[ $RUN = 1 ] || echo x > work.txt')
    const idle = await helm.solve()
    expect(idle).toMatchObject({ status: 'failed', runOutcome: 'no_result' })
    const item = await helm.followUp(idle)
    expect([item.verification.state, helm.git('diff', '--name-only', 'main', item.branchName)]).toEqual([
      'passed',
      'work.txt',
    ])
  })

  test('checks are inferred from the base commit, not from what the agent made of it', async () => {
    const helm = await startHelm({
      files: { Makefile: 'test:\n\ttest -f missing.txt\n' },
      solver: { repairAttempts: 1 },
    })
    helm.agent('git rm -q --ignore-unmatch Makefile; work')
    expect((await helm.solve()).verification).toMatchObject({
      state: 'failed',
      checks: [{ command: 'make test' }],
    })
  })
})

describe('the agent', () => {
  test("gets the Item's selection, the model's guidance and the permission level", async () => {
    const solver = {
      model: 'sonnet',
      permissions: 'edits',
      modelGuidance: { opus: 'Think twice.', sonnet: 'Be brief.' },
    }
    const helm = await startHelm({ solver })
    const [byDefault] = helm.runs(await helm.solve())
    const [chosen] = helm.runs(await helm.solve({ solverModel: 'opus', solverEffort: 'high' }))

    expect(byDefault.args).toContain('--model sonnet --permission-mode acceptEdits')
    expect(byDefault.args).not.toContain('Bash')
    expect(chosen.args).toContain('--model opus --effort high')
    expect(chosen.prompt).toContain('Think twice.')
    expect(chosen.prompt).not.toContain('Be brief.')
  })

  test('may be any shell command, and gets all earlier context with a follow-up', async () => {
    const command = 'cat > "$HOME/prompt"; echo "$HELM_ATTEMPT_KIND" >> work.txt; echo "wrote it"'
    const helm = await startHelm({ solver: { agent: 'command', command } })
    const item = await helm.followUp(await helm.solve({ prompt: 'The first task.' }), 'The second task.')

    expect(item).toMatchObject({ status: 'review', costUsd: null, resultSummary: 'wrote it' })
    expect(helm.git('show', `${item.branchName}:work.txt`)).toBe('solve\nfollow_up')
    expect(read(helm.box.home, 'prompt')).toMatch(/The first task\.[\s\S]*wrote it[\s\S]*The second task\./)
  })

  test('continues its session for a follow-up, and leaves the earlier Attempt as it was', async () => {
    const helm = await startHelm({ project: { verify: ['true'] } })
    const first = await helm.solve()
    const [before] = await helm.attempts(first)
    const item = await helm.followUp(first, 'Also add docs.')

    expect(helm.runs(item)[1].args).toContain('--resume session-P-0001-1')
    expect(helm.runs(item)[1].prompt).toContain('Also add docs.')
    expect(item.verification.commit).toBe(helm.git('rev-parse', item.branchName))
    expect(await helm.attempts(item)).toEqual([
      before,
      expect.objectContaining({ kind: 'follow_up', costUsd: 0.25 }),
    ])
  })

  test('that changes nothing in a follow-up, or writes a broken report, is said to', async () => {
    const helm = await startHelm()
    const item = await helm.solve()
    helm.agent('echo "{" > "$HELM_RESULT_FILE"')
    await helm.followUp(item)
    expect(await helm.notices(item)).toMatch(/solver-result.json is not JSON[\s\S]*changed nothing/)
  })

  test('that rejects the resume id gets a new session with the earlier context, and a notice', async () => {
    const helm = await startHelm()
    const first = await helm.solve({ prompt: 'The first task.' })
    await helm.box.spawn('/bin/sh', ['-c', 'rm "$HOME"/sessions/*']).done
    const item = await helm.followUp(first, 'The second task.')

    const { prompt, args } = helm.runs(item)[2]
    expect(args).not.toContain('--resume')
    expect(prompt).toMatch(/The first task\.[\s\S]*Did the work\.[\s\S]*The second task\./)
    expect(item).toMatchObject({ status: 'review', solveInputSnapshot: prompt, workspace: first.workspace })
    expect(await helm.notices(item)).toContain('no longer has the earlier session')
  })

  test.each([
    ['renames its branch', 'git branch -m better-name', /^better-name$/],
    ['moves to another branch', 'git switch -q -c elsewhere', /^helm\/item\//],
    ['detaches', 'git switch -q --detach', /^helm\/item\//],
  ])("that %s still has its work on the Item's branch", async (_, move, branch) => {
    const helm = await startHelm()
    helm.agent(`${move}; work`)
    const item = await helm.solve()
    expect(item.branchName).toMatch(branch)
    expect(helm.git('rev-parse', item.branchName)).toBe(item.verification.commit)
    expect(existsSync(join(item.workspace.path, 'work.txt'))).toBe(true)
  })
})
