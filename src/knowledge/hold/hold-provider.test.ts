import { execFileSync } from 'node:child_process'
import { chmodSync, linkSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { briefOf, HOLD_HEADERS, HOLD_MESSAGE, NOTES, refusal, sha256 } from '../../../test/fakes/hold.ts'
import { adapterFor, LESSON, startHold } from '../../../test/support/knowledge.ts'
import { nextTry } from '../deliveries.ts'
import { findFolderProblem } from './local-files.ts'

const REQUEST = { projectId: 'shop', purpose: 'solve', query: 'Prices', characterBudget: 1_000 }
const SUBMISSION = {
  projectId: 'shop',
  deliveryId: 'd1',
  idempotencyKey: sha256('1'),
  sourceRefs: ['item', 'brief'],
  candidates: [LESSON],
}
const CALLS = {
  brief: (provider, signal) => provider.prepareBrief(REQUEST, signal),
  candidates: (provider, signal) => provider.submitCandidates(SUBMISSION, signal),
}

async function failureOf(hold, call) {
  const error = await call.then(
    () => expect.unreachable(),
    (failure) => failure,
  )
  for (const secret of [HOLD_MESSAGE, hold.folder, hold.token]) expect(error.message).not.toContain(secret)
  return {
    verdict: `${error.code} ${nextTry(error, 1) ? 'retry' : 'blocked'}`,
    message: error.message,
    error,
  }
}

const answers = (reply) => (hold, route) => hold.next(route, () => reply)
const alters = (change) => (hold, route) => hold.next(route, (answer) => ({ ...answer(), ...change }))
const moveAndLink = (path) => {
  renameSync(path, `${path}2`)
  symlinkSync(`${path}2`, path)
}
const replace = (path, make) => {
  rmSync(path)
  make(path)
}

const FAILURES = {
  'unavailable retry': {
    'no socket': (hold) => hold.close(),
    'a socket open to the group': (hold) => chmodSync(hold.socketPath, 0o660),
    'a link for a socket': (hold) => moveAndLink(hold.socketPath),
    'a file for a socket': (hold) =>
      replace(hold.socketPath, (path) => writeFileSync(path, '', { mode: 0o600 })),
    'a socket that nobody listens on': async (hold) => {
      renameSync(hold.socketPath, `${hold.socketPath}2`)
      await hold.close()
      renameSync(`${hold.socketPath}2`, hold.socketPath)
    },
    'a dropped connection': (hold, route) => hold.next(route, (_, response) => void response.destroy()),
    'a cut-off reply': (hold, route) =>
      hold.next(route, (_, response) => {
        response
          .writeHead(200, { ...HOLD_HEADERS, 'content-length': 99 })
          .write('{', () => response.destroy())
      }),
    ...Object.fromEntries([423, 429, 500, 503].map((status) => [status, answers(refusal(status))])),
  },
  'invalid-request blocked': { 400: answers(refusal(400)), 413: answers(refusal(413)) },
  'authorization blocked': {
    'a revoked token': (hold) => Object.assign(hold, { token: 'another' }),
    '403 UNAUTHORIZED': answers(refusal(403, 'UNAUTHORIZED')),
  },
  'scope blocked': {
    '404, whatever its code': answers(refusal(404, 'UNAUTHORIZED')),
    'no such operation granted': (hold) => Object.assign(hold.grant, { operations: ['records:capture'] }),
    'no such project granted': (hold) => Object.assign(hold.grant, { projectIds: ['other'] }),
  },
  'conflict blocked': { 409: answers(refusal(409)) },
  'version blocked': { 426: (hold) => hold.next('handshake', () => refusal(426)) },
  'invalid-response blocked': {
    'no Cache-Control': alters({ headers: { 'content-type': 'application/json' } }),
    'another Content-Type': alters({ headers: { ...HOLD_HEADERS, 'content-type': 'text/html' } }),
    'an error with bad headers': answers({ ...refusal(503), headers: {} }),
    'an error of another shape': answers({ status: 400, body: { error: 'No' } }),
    'no JSON': alters({ raw: '{' }),
    'another shape': alters({ body: {} }),
    'no UTF-8': (hold, route) =>
      hold.next(route, (answer) => {
        const { status, body } = answer()
        return {
          status,
          raw: Buffer.concat([
            Buffer.from('{"x":"\xff",', 'latin1'),
            Buffer.from(JSON.stringify(body).slice(1)),
          ]),
        }
      }),
    'too large': (hold, route) =>
      hold.next(route, (answer) => {
        const { status, body } = answer()
        return { status, raw: JSON.stringify(body).padEnd(1_250_001) }
      }),
    "another token's handshake": (hold) =>
      hold.next('handshake', (answer) => ({
        status: 200,
        body: { ...answer().body, capabilityId: 'cap_other' },
      })),
    'a limit beyond the protocol': (hold) => Object.assign(hold.grant.limits, { candidateBatchItems: 21 }),
  },
  'configuration blocked': {
    'no token file': (hold) => rmSync(hold.capabilityFile),
    'a token file open to the group': (hold) => chmodSync(hold.capabilityFile, 0o640),
    'a link for a token file': (hold) => moveAndLink(hold.capabilityFile),
    'a token file with two names': (hold) => linkSync(hold.capabilityFile, `${hold.capabilityFile}2`),
    'a pipe for a token file': (hold) =>
      replace(hold.capabilityFile, (path) => execFileSync('mkfifo', ['-m600', path])),
    'a token file that is too large': (hold) => writeFileSync(hold.capabilityFile, hold.token.padEnd(257)),
    'a token that is cut short': (hold) => writeFileSync(hold.capabilityFile, hold.token.slice(0, -1)),
    'no folder': (hold) => rmSync(hold.folder, { recursive: true }),
    'a folder that others can read': (hold) => chmodSync(hold.folder, 0o750),
    'a link for a folder': (hold) => moveAndLink(hold.folder),
    'an ancestor that others can write': (hold) => chmodSync(dirname(hold.folder), 0o770),
  },
  'unavailable blocked': {
    403: answers(refusal(403)),
    302: answers(refusal(302)),
    201: alters({ status: 201 }),
  },
}
const ROWS = Object.entries(FAILURES).flatMap(([verdict, causes]) =>
  Object.entries(causes).map(([cause, arrange]) => [cause, verdict, arrange]),
)

describe.each(Object.entries(CALLS))('a call for %s', (route, call) => {
  test.each(ROWS)('%s: %s', async (_, verdict, arrange) => {
    const hold = await startHold()
    await arrange(hold, route)
    expect(await failureOf(hold, call(adapterFor(hold)))).toMatchObject({ verdict })
    if (verdict.startsWith('configuration')) expect(hold.requests).toEqual([])
  })

  test('no answer in time, or a cancel: retry', async () => {
    const hold = await startHold()
    hold.next(route, (_, response) => void response.writeHead(200, HOLD_HEADERS).write('{'))
    const hasty = adapterFor(hold, { timeouts: { briefMs: 100, candidatesMs: 100 } })
    expect(await failureOf(hold, call(hasty))).toMatchObject({ verdict: 'timeout retry' })

    const other = await startHold()
    const cancellation = new AbortController()
    other.next(route, () => cancellation.abort())
    expect(await failureOf(other, call(adapterFor(other), cancellation.signal))).toMatchObject({
      verdict: 'cancelled retry',
    })
  })
})

const entry = (change) => (brief) => Object.assign(brief.manifest[1], change(brief.manifest[1], brief))
const bytes = (text) => Buffer.byteLength(text)

test.each([
  [
    'a hash of something else',
    (brief) => Object.assign(brief, { hash: sha256('') }),
    'the brief does not match its hash',
  ],
  [
    'a hash in capitals',
    (brief) => Object.assign(brief, { hash: brief.hash.toUpperCase() }),
    'hash must match',
  ],
  ['no text', (brief) => Object.assign(brief, briefOf([])), 'context must not be empty'],
  ['too much text', (brief) => Object.assign(brief, briefOf(['🪙'.repeat(1_001)])), 'over its budget'],
  [
    '501 sources',
    (brief) => Object.assign(brief, briefOf(Array(501).fill(''))),
    'manifest must be at most 500',
  ],
  ['a range in bytes', entry((_, { context }) => ({ end: bytes(context) })), 'source 2 lies outside'],
  [
    'a range in code points',
    entry((_, { context }) => ({ end: [...context].length })),
    'source 2 does not match its hash',
  ],
  ['a range that runs backwards', entry(({ start }) => ({ end: start - 1 })), 'source 2 lies outside'],
  ['ranges that overlap', entry(({ start }) => ({ start: start - 3 })), 'source 2 overlaps'],
  ['a count in code units', entry(() => ({ characterCount: NOTES[1].length })), 'its character count'],
  ['an id twice', entry(() => ({ sourceId: 'source-0' })), 'repeats an id'],
  ['an unknown role', entry(() => ({ role: 'other' })), 'manifest[1].role'],
  ...['/a.md', 'C:a.md', 'a/../b.md', 'a\\..', 'a\0.md', 'a'.repeat(1_001)].map((relativePath) => [
    `the path ${JSON.stringify(relativePath.slice(0, 12))}`,
    entry(() => ({ relativePath })),
    'manifest[1].relativePath',
  ]),
])('a brief with %s is refused', async (_, spoil, reason) => {
  const hold = await startHold()
  const body = briefOf(NOTES)
  spoil(body)
  hold.next('brief', () => ({ status: 200, body }))
  expect(await failureOf(hold, CALLS.brief(adapterFor(hold)))).toMatchObject({
    verdict: 'invalid-response blocked',
    message: expect.stringContaining(reason),
  })
})

test("what is over the grant's limits, or the request's, is never sent", async () => {
  const hold = await startHold()
  const provider = adapterFor(hold)
  const submit = (...candidates) => provider.submitCandidates({ ...SUBMISSION, candidates })
  const verdictOf = async (call) => (await failureOf(hold, call)).verdict
  expect(await verdictOf(submit(...Array(5).fill({ ...LESSON, content: '🪙'.repeat(19_000) })))).toBe(
    'invalid-request blocked',
  )

  const content = `# ${LESSON.title}\n\n${LESSON.content}`
  hold.grant.limits = {
    briefCharacters: 999,
    candidateBatchItems: 1,
    candidateContentCharacters: [...content].length,
  }
  expect(await verdictOf(CALLS.brief(provider))).toBe('configuration blocked')
  expect(await verdictOf(submit(LESSON, LESSON))).toBe('invalid-request blocked')
  expect(await verdictOf(submit({ ...LESSON, title: `${LESSON.title}!` }))).toBe('invalid-request blocked')
  expect(hold.requests).toEqual(hold.received('handshake'))

  await submit(LESSON)
  const provenance = { attemptId: 'helm-outbox:d1', sourceRefs: ['item', 'brief'] }
  expect(hold.received('candidates')[0].body.candidates).toEqual([{ type: 'lesson', content, provenance }])
})

test('a handshake is remembered for a token, until that is refused or its grant falls short', async () => {
  const hold = await startHold()
  const provider = adapterFor(hold)
  const handshakesAfter = async (request = REQUEST) => {
    await provider.prepareBrief(request)
    return hold.received('handshake').length
  }
  expect([await handshakesAfter(), await handshakesAfter()]).toEqual([1, 1])
  hold.pair()
  writeFileSync(hold.capabilityFile, `\uFEFF${hold.token}\r\n`)
  expect(await handshakesAfter()).toBe(2)
  hold.next('brief', () => refusal(401))
  await failureOf(hold, CALLS.brief(provider))
  expect(await handshakesAfter()).toBe(3)
  hold.grant.projectIds.push('a/b ü?')
  expect(await handshakesAfter({ ...REQUEST, projectId: 'a/b ü?' })).toBe(4)

  hold.grant.operations = ['brief:prepare', 'records:capture']
  expect((await provider.test(REQUEST)).join()).toMatch(
    /not granted candidates:submit.*granted records:capture/,
  )
})

test("the socket's own folders are checked too", async () => {
  const hold = await startHold()
  symlinkSync(dirname(hold.folder), join(hold.folder, 'up'))
  const provider = adapterFor(hold, { socketPath: join(hold.folder, 'up/hold/hold.sock') })
  expect((await failureOf(hold, CALLS.brief(provider))).message).toContain(
    "2 levels above Hold's socketPath is a symbolic link",
  )
})

test('a folder is judged by its owner and mode, and macOS may have its link at /var', () => {
  const folder = (uid, mode, isLink = false) => ({
    uid,
    mode,
    isDirectory: () => !isLink,
    isSymbolicLink: () => isLink,
  })
  const stranger = process.getuid() + 1
  expect(findFolderProblem('/tmp', folder(0, 0o1777), false)).toBeNull()
  expect(findFolderProblem('/a', folder(0, 0o777), false)).toContain('written by other')
  expect(findFolderProblem('/a', folder(stranger, 0o755), false)).toContain('another user')
  expect(findFolderProblem('/a', folder(stranger, 0o700), true)).toContain('yours alone')
  expect(findFolderProblem('/var', folder(0, 0o755, true), false, 'darwin')).toBeNull()
  expect(findFolderProblem('/var', folder(0, 0o755, true), false, 'linux')).toContain('link')
  expect(findFolderProblem('/tmp', folder(0, 0o755, true), false, 'darwin')).toContain('link')
})

test('retries slow down to hourly and never end, and wait for as long as a 429 asks', async () => {
  const hold = await startHold()
  const failure = async (reply) => {
    hold.next('candidates', () => reply)
    return (await failureOf(hold, CALLS.candidates(adapterFor(hold)))).error
  }
  const down = await failure(refusal(503))
  for (const [failures, seconds] of [
    [1, 5],
    [2, 30],
    [3, 120],
    [4, 600],
    [5, 3_600],
    [500, 3_600],
  ]) {
    const before = Date.now()
    const time = Date.parse(nextTry(down, failures))
    expect(time).toBeGreaterThanOrEqual(before + seconds * 750)
    expect(time).toBeLessThanOrEqual(Date.now() + seconds * 1_250)
  }
  const before = Date.now()
  const limited = await failure({ ...refusal(429), headers: { ...HOLD_HEADERS, 'retry-after': '900' } })
  expect(Date.parse(nextTry(limited, 1))).toBeGreaterThanOrEqual(before + 899_000)
})
