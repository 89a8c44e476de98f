import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { write } from '../support/sandbox.ts'
import { describeWith, startHelmWithGitHub } from '../support/setup.ts'

const checked = { project: { verify: ['test -f work.txt', 'true'] } }
const creations = (github) => github.requests.filter(({ method }) => method === 'POST')

describeWith(['gh'], 'pull requests, through the real gh', () => {
  test("one opens at the checked commit, with the agent's words and Helm's checks", async () => {
    const { helm, github } = await startHelmWithGitHub(checked)
    helm.agent(`work; report Summary '"prTitle":"Add the work","prBody":"It adds work. <!-- \\n\`\`\`"'`)
    const item = await helm.solve({ baseRef: 'origin/main' })

    expect(github.pulls).toMatchObject([
      {
        title: '[Helm] Add the work',
        base: { ref: 'main' },
        head: { ref: item.branchName, sha: item.verification.commit },
      },
    ])
    const [{ body, html_url }] = github.pulls
    expect(body).toMatch(/^It adds work\. &lt;!-- \n```\n```\n\n<!-- helm:item /)
    expect(body).toMatch(/✅ `test -f work.txt` passed \(.*\)\n- ✅ `true` passed/)
    expect(body).toContain(item.verification.commit.slice(0, 7))
    expect(item).toMatchObject({
      status: 'review',
      links: { pr: { url: html_url } },
      delivery: { state: 'opened' },
    })
  })

  test('a follow-up updates it and keeps what people wrote; one that fails is not pushed', async () => {
    const { helm, github } = await startHelmWithGitHub({ ...checked, solver: { repairAttempts: 0 } })
    const item = await helm.solve()
    github.pulls[0].body = `A note from a person.\n\n${github.pulls[0].body}`
    helm.agent('echo more >> work.txt; git commit -q -a --amend -m Amended')
    const { verification } = await helm.followUp(item)

    expect(github.pulls).toMatchObject([{ head: { sha: verification.commit } }])
    expect(github.pulls[0].body).toMatch(
      new RegExp(`^A note from a person[^]*at ${verification.commit.slice(0, 7)}`),
    )
    expect(helm.git('for-each-ref', '--contains', item.verification.commit, 'refs/helm')).not.toBe('')

    helm.agent('git mv work.txt gone.txt; commit')
    expect((await helm.followUp(item)).delivery.state).toBe('held')
    expect(helm.box.git(github.origin, 'rev-parse', item.branchName)).toBe(verification.commit)
  })

  test("a colleague's commit on the branch is never overwritten", async () => {
    const { helm, github } = await startHelmWithGitHub(checked)
    const item = await helm.solve()
    helm.box.git(helm.box.root, 'clone', '--quiet', '--branch', item.branchName, github.origin, 'colleague')
    const theirs = helm.box.commit(helm.box.path('colleague'), { 'theirs.txt': 'theirs' })
    helm.box.git(helm.box.path('colleague'), 'push', '--quiet')

    expect((await helm.followUp(item)).errorMessage).toContain("Helm won't overwrite them")
    expect(helm.box.git(github.origin, 'rev-parse', item.branchName)).toBe(theirs)
  })

  test('none opens for failed checks until a person asks, and then it says so', async () => {
    const { helm, github } = await startHelmWithGitHub({
      project: { verify: ['exit 4'] },
      solver: { repairAttempts: 1 },
    })
    const item = await helm.solve()
    expect(github.pulls).toEqual([])
    expect(helm.git('ls-remote', '--heads', 'origin')).not.toContain(item.branchName)

    const opened = await helm.cli('item', 'open-pr', item.number)
    expect(opened.stdout).toContain(github.pulls[0].html_url)
    expect(github.pulls[0].body).toMatch(/\*\*The checks failed\*\*[\s\S]*❌ `exit 4` exited with code 4/)
    await helm.act(item, 'open-pr')
    expect(creations(github)).toHaveLength(1)
  })

  test('none opens for a failed run, for siblings, or with createPrs off', async () => {
    const { helm, github } = await startHelmWithGitHub(checked)
    helm.agent('work; crash', 'P-0001')
    const failed = await helm.solve()
    const siblings = await Promise.all(
      (await helm.add({ parallelism: 2, run: 'now' })).map((item) => helm.settled(item)),
    )
    await helm.reconfigure((config) => Object.assign(config.github, { createPrs: false }))
    const skipped = await helm.solve()

    expect(
      [failed, ...siblings, skipped].map(({ status, delivery }) => `${status} ${delivery.state}`),
    ).toEqual(['review held', 'review held', 'review held', 'review skipped'])
    expect(github.requests).toEqual([])
  })

  test('one asked for after a commit by hand does not claim that commit was checked', async () => {
    const { helm, github } = await startHelmWithGitHub({ ...checked, github: { createPrs: false } })
    const item = await helm.solve()
    const byHand = helm.box.commit(item.workspace.path, { 'more.txt': 'more' })
    await helm.act(item, 'open-pr')
    expect(github.pulls[0].body).toContain(`Helm has not checked ${byHand.slice(0, 7)}`)
    expect(github.pulls[0].body).not.toContain('✅')
  })

  test('it opens exactly once when the reply is lost', async () => {
    const { helm, github } = await startHelmWithGitHub(checked)
    github.failNext(502, { method: 'POST', afterApplying: true })
    const item = await helm.solve()
    expect(item.links.pr.url).toBe(github.pulls[0].html_url)
    expect(creations(github)).toHaveLength(1)
  })

  test('it opens exactly once when the daemon is killed in mid-call, even if it is closed meanwhile', async () => {
    const { helm, github } = await startHelmWithGitHub(checked)
    const call = github.holdNext({ method: 'POST' })
    const item = await helm.add({ run: 'now' })
    await call.arrived
    await helm.kill()
    call.release()
    github.pulls[0].state = 'closed'
    await helm.serve()

    expect((await helm.settled(item)).links.pr.url).toBe(github.pulls[0].html_url)
    expect(creations(github)).toHaveLength(1)
    expect((await helm.eventTypes(item)).filter((type) => type === 'pr_created')).toHaveLength(1)
  })

  test("an old merged one and a fork's, on the same branch name, are not taken for the Item's", async () => {
    const { helm, github } = await startHelmWithGitHub(checked)
    const item = await helm.add({ title: 'Same' })
    const ref = `helm/item/same-${item.id.slice(0, 8)}`
    github.addPull({ head: { ref, sha: 'a'.repeat(40) }, state: 'closed', merged_at: '2020-01-01T00:00:00Z' })
    github.addPull({ head: { ref, sha: 'b'.repeat(40), repo: { full_name: 'acme/app-fork' } } })
    expect((await helm.settled(await helm.act(item, 'start'))).links.pr.url).toBe(github.pulls[2].html_url)
  })

  test.each([
    ['is recorded when its repository and commit match', (url) => url, 'HEAD', 1],
    ['is ignored for another commit', (url) => url, 'main', 2],
    ['is ignored for another repository', (url) => url.replace('acme/app', 'other/app'), 'HEAD', 2],
  ])("the agent's own %s, and the checks still run", async (_, claim, pushed, expectedNumber) => {
    const { helm, github } = await startHelmWithGitHub(checked)
    helm.agent(`work; git push -q origin ${pushed}:refs/heads/agents-own; gate pushed; . "$HOME/report.sh"`)
    const item = await helm.add({ run: 'now' })
    await helm.gate('pushed').reached()
    const own = github.addPull({ head: { ref: 'agents-own' }, body: 'By the agent.' })
    write(join(helm.box.home, 'report.sh'), `report Done '"prUrl":"${claim(own.html_url)}"'`)
    helm.gate('pushed').open()

    const done = await helm.settled(item)
    expect(github.pulls).toHaveLength(expectedNumber)
    expect(done).toMatchObject({
      verification: { state: 'passed' },
      links: { pr: { url: github.pulls.at(-1).html_url } },
    })
    expect(github.pulls.at(-1).body).toContain('✅ `true`')
  })

  test("a fork's goes against its parent's branch", async () => {
    const { helm, github } = await startHelmWithGitHub(checked)
    const parent = await helm.solve()
    await helm.solve({ baseItemId: parent.id })
    expect(github.pulls.map(({ base }) => base.ref)).toEqual(['main', parent.branchName])
  })

  test('none opens unasked for work that sits on commits which were never pushed', async () => {
    const { helm, github } = await startHelmWithGitHub(checked)
    helm.git('switch', '--quiet', '-c', 'spike')
    helm.box.commit(helm.repo, { 'private.txt': 'not for pushing' })
    const item = await helm.solve({ baseRef: 'spike' })
    expect(item.delivery).toEqual({ state: 'held', reason: expect.stringContaining('starts from spike') })
    expect(helm.git('ls-remote', '--heads', 'origin')).not.toContain(item.branchName)
    await helm.act(item, 'open-pr')
    expect(github.pulls).toMatchObject([{ base: { ref: 'main' } }])
  })

  test('each describes its own work: not a repair, and not what was merged before it', async () => {
    const { helm, github } = await startHelmWithGitHub({ project: { verify: ['grep -q "run 2" work.txt'] } })
    helm.agent('work; report "Summary $RUN."')
    const item = await helm.solve()
    Object.assign(github.pulls[0], { state: 'closed', merged_at: '2026-01-01T00:00:00Z' })
    await helm.followUp(item)
    expect([item.resultSummary, ...github.pulls.map(({ body }) => body.split('\n')[0])]).toEqual([
      'Summary 1.\n\nAfter a repair: Summary 2.',
      'Summary 1.',
      'Summary 3.',
    ])
  })

  test('in Main, the base branch is never pushed', async () => {
    const { helm, github } = await startHelmWithGitHub(checked)
    const before = helm.git('rev-parse', 'main')
    expect((await helm.try(await helm.solve({ solverWorkspace: 'main' }), 'open-pr')).status).toBe(400)
    expect(helm.box.git(github.origin, 'rev-parse', 'main')).toBe(before)
  })

  test.each([
    ['gh is logged out', (helm) => delete helm.box.env.GH_TOKEN, 'gh auth login'],
    ['gh is missing', (helm) => rmSync(join(helm.box.bin, 'gh')), 'Install the GitHub CLI'],
    ['a pre-push hook refuses', (helm) => helm.hook('pre-push', 'echo "not today"; exit 1'), 'not today'],
  ])('when %s, the work waits in Review with the cause', async (_, prepare, cause) => {
    const { helm, github } = await startHelmWithGitHub({ ...checked, prepare })
    const { code, stdout } = await helm.cli('add', '--project', 'app', '--title', 'T', '--start', '--watch')
    expect([code, github.pulls]).toEqual([5, []])
    expect(stdout).toContain(cause)
    expect(await helm.get('/items/1')).toMatchObject({
      status: 'review',
      errorPhase: 'action',
      links: { pr: null },
    })
  })
})
