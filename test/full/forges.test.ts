import { expect, test } from 'vitest'
import { MethodRefused } from '../../src/delivery/forge.ts'
import { parsePullUrl, requireForgeOfPull } from '../../src/delivery/forges.ts'
import { PermanentFailure, RateLimited } from '../../src/platform/failures.ts'
import { FORGES, openForge } from '../support/forges.ts'
import { describeWith } from '../support/setup.ts'

const DRAFT = { branch: 'work', base: 'main', title: 'Do the work', body: 'Done.' }
const UNKNOWN_NUMBER = 404

for (const [name, { needs, start }] of Object.entries(FORGES)) {
  async function openPull() {
    const { forge, farEnd, helm } = await openForge(start)
    helm.git('switch', '--quiet', '--create', 'work')
    const commit = helm.box.commit(helm.repo, { 'work.txt': 'one\n' })
    helm.git('push', '--quiet', 'origin', 'work')
    const pull = await forge.create(DRAFT)
    const observe = async () => (await forge.observe([pull.number])).get(pull.number)
    return { forge, farEnd, helm, commit, pull, observe }
  }

  describeWith(needs, `${name} as a forge`, () => {
    test("a pull request is found again by its branch and its address, and a fork's is told from it", async () => {
      const { forge, farEnd, commit, pull } = await openPull()
      expect(pull).toMatchObject({ state: 'open', headCommit: commit, isFromSameRepository: true })
      expect(parsePullUrl(pull.url)).toMatchObject({ host: forge.host, number: pull.number })
      expect((await requireForgeOfPull(pull.url)).name).toBe(forge.name)
      // The next try finds the one that is there.
      await expect(forge.create(DRAFT)).rejects.not.toBeInstanceOf(PermanentFailure)

      farEnd.addPullFromFork('work')
      await forge.setBody(pull, 'Checked.')
      const edited = { ...pull, body: 'Checked.' }
      expect(await forge.findByUrl(pull.url)).toEqual(edited)
      expect((await forge.findByBranch('work')).filter((found) => found.isFromSameRepository)).toEqual([
        edited,
      ])
      expect(Object.fromEntries(await forge.findFromBranches(['work', 'other']))).toEqual({
        work: [{ url: pull.url, state: 'open', headCommit: commit }],
        other: [],
      })
      expect(await forge.findByUrl(pull.url.replace(/\d+$/, String(UNKNOWN_NUMBER)))).toBeNull()
      expect(await forge.findByUrl(pull.url.replace('acme/app', 'acme/other'))).toBeNull()
    })

    test('it shows checks with their logs, and reviews by people who can push', async () => {
      const { forge, farEnd, commit, pull, observe } = await openPull()
      expect([...(await forge.observe([pull.number, UNKNOWN_NUMBER])).values()]).toMatchObject([
        {
          status: { state: 'open', headCommit: commit, baseBranch: 'main', ci: 'none', hasConflicts: false },
          headBranch: 'work',
          merge: null,
          reviewStamp: null,
        },
      ])
      expect(await forge.expectsChecks(pull.number)).toBe(false)

      farEnd.setChecks(commit, [
        { name: 'lint', state: 'success' },
        { name: 'test', state: 'failure', log: 'expected 5, got 4' },
      ])
      farEnd.requestChanges(pull, { author: 'owner', body: 'Rename it.', canPush: true })
      farEnd.requestChanges(pull, { author: 'passer-by', body: 'Delete it.', canPush: false })
      expect(await observe()).toMatchObject({
        status: { ci: 'failing', review: 'changes_requested' },
        reviewStamp: expect.any(String),
      })
      expect(await forge.expectsChecks(pull.number)).toBe(true)
      expect(await forge.failedChecks(pull.number)).toMatchObject([
        { name: expect.stringContaining('test'), output: expect.stringContaining('expected 5, got 4') },
      ])
      expect(await forge.reviewComments(pull.number)).toMatchObject([{ author: 'owner', body: 'Rename it.' }])
    })

    test('it merges only the commit that it is given, and lists the deployment that follows', async () => {
      const { forge, farEnd, helm, commit, pull, observe } = await openPull()
      const [forbidden, allowed] = await forge.mergeMethods()
      farEnd.forbidMethod(forbidden)
      await expect(forge.merge(pull.number, forbidden, commit)).rejects.toBeInstanceOf(MethodRefused)
      const refusal = await forge
        .merge(pull.number, allowed, helm.git('rev-parse', 'main'))
        .catch((error) => error)
      expect(refusal).toBeInstanceOf(PermanentFailure)
      expect(refusal).not.toBeInstanceOf(MethodRefused)

      const merged = await forge.merge(pull.number, allowed, commit)
      expect(helm.git('ls-remote', 'origin', 'main')).toContain(merged)
      const { status, merge } = await observe()
      expect([status.state, merge.commit]).toEqual(['merged', merged])
      farEnd.deploy(merged, 'production')
      expect(await forge.deploymentsSince(merge.time)).toMatchObject([
        { environment: 'production', commit: merged, state: 'success' },
      ])
    })

    test("a plan's tickets come oldest first, without those of another plan", async () => {
      const { forge, farEnd } = await openForge(start)
      farEnd.addTicket('cart', 'First')
      farEnd.addTicket('search', 'Other')
      farEnd.addTicket('cart', 'Second')
      expect(await forge.planTickets('cart', null)).toMatchObject([
        { title: 'First', state: 'agent' },
        { title: 'Second', state: 'agent' },
      ])
    })

    test('a lost login, a rate limit and an outage are told apart, and none reads as "no such pull request"', async () => {
      const { forge, farEnd, pull } = await openPull()
      const failureAfter = (status) => {
        farEnd.failNext(status)
        return expect(forge.findByUrl(pull.url)).rejects
      }
      await failureAfter(401).toBeInstanceOf(PermanentFailure)
      await failureAfter(429).toBeInstanceOf(RateLimited)
      await failureAfter(500).toSatisfy((error) => error.constructor === Error)
    })
  })
}
