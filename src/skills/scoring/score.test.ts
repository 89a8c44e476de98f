import { existsSync, rmSync, truncateSync, utimesSync } from 'node:fs'
import { expect, test } from 'vitest'
import { newSandbox } from '../../../test/support/sandbox.ts'
import { DAY } from '../../platform/clock.ts'
import { SKILL_LIMITS } from '../../protocol/skills.ts'
import { resolveConfig } from '../config/cascade.ts'
import { applyOutcome, recordSession } from '../sessions/conclude.ts'
import { planSession } from '../sessions/plan.ts'
import { listRecords, sessionFile } from '../sessions/records.ts'
import { redact } from '../sessions/redact.ts'
import { cacheFolder, helixAt } from '../store/helix.ts'
import { factsOf } from './facts.ts'
import { scoreOf } from './score.ts'
import { hidesFailedTests, isCorrection, runsTests } from './wording.ts'

const at = '2026-01-01T00:00:00.000Z'
const use = (kind, text, ok = true, callId = crypto.randomUUID()) => [
  { type: 'tool_call', at, callId, tool: kind, kind, text },
  { type: 'tool_result', at, callId, ok },
]
const session = (...uses) => [
  { type: 'prompt', at, text: 'Go' },
  ...uses.flat(),
  { type: 'turn_end', at, ok: true },
]
const reads = (count) => session(...Array.from({ length: count }, () => use('read', 'a.ts')))

function newProject(source) {
  const box = newSandbox()
  const helix = { ...helixAt(box.root), globalFolder: box.path('global') }
  const config = { ...resolveConfig(helix).config, efficiency_baseline_window: 3 }
  const record = (id, events) => {
    planSession(
      helix,
      { config, skills: [], problems: [] },
      { id, source, agent: 'codex', model: null, prompt: null },
    )
    return recordSession(helix, config, id, events)
  }
  return { helix, config, record }
}

test('a session is measured against the window before it, also when it is scored again', () => {
  const { record } = newProject('hooks')
  for (const [index, count] of [90, 90, 2, 4, 6].entries()) record(`earlier-${index}`, reads(count))
  const { signals, baseline } = record('this', reads(4))
  expect(baseline).toMatchObject({ sessions: 3, medianToolCalls: 4 })
  expect(signals).toEqual({ completion: 1, correction: 1, efficiency: 0.5 })
  record('earlier-3', reads(50))
  expect(record('this', reads(12)).signals.efficiency).toBe(0.25)
})

test('a late outcome replaces the score', () => {
  const { helix, config, record } = newProject('attempt')
  record('one', reads(15))
  const passed = {
    finished: true,
    checks: 'passed',
    repairs: 0,
    reviewComments: 0,
    followUps: 0,
    verdict: 'pending',
  }
  const scoreWith = (change) => applyOutcome(helix, config, 'one', { ...passed, ...change }).score
  expect(scoreWith({})).toBe(0.795)
  expect(scoreWith({ checks: 'failed' })).toBe(0.595)
  expect(scoreWith({ verdict: 'rejected' })).toBe(0.4817)
  expect(scoreWith({ verdict: 'merged', repairs: 1, reviewComments: 4 })).toBe(0.6125)
  expect(scoreWith({ verdict: 'merged' })).toBe(0.875)
  expect(listRecords(helix)).toMatchObject([{ id: 'one', score: 0.875 }])
})

test('the oldest logs go when all of them are too large, also where only Attempts run', () => {
  const { helix, record } = newProject('attempt')
  const logOf = (id) => sessionFile(helix, id, 'jsonl')
  record('old', reads(1))
  truncateSync(logOf('old'), SKILL_LIMITS.allLogsBytes)
  utimesSync(logOf('old'), new Date(), new Date(Date.now() - DAY))
  rmSync(cacheFolder(helix), { recursive: true })
  record('new', reads(1))
  expect(['old', 'new'].map(logOf).map(existsSync)).toEqual([false, true])
  expect(listRecords(helix)).toHaveLength(2)
})

test('weights need not add up to 1', () => {
  const signals = { completion: 1, correction: 0.5, efficiency: 0 }
  expect(scoreOf(signals, { completion: 3, correction: 0, efficiency: 1 })).toBe(0.75)
  expect(scoreOf(signals, { completion: 0, correction: 0, efficiency: 0 })).toBe(0.5)
})

test.each([
  ['passed', [use('command', 'npm test', false), use('command', 'npm test'), use('edit', 'README.md')]],
  ['failed', [use('command', 'npm test'), use('command', 'npm test', false)]],
  ['none', [use('command', 'npm test'), use('edit', 'a.ts')]],
])('the last test run counts until the code changes: %s', (state, uses) => {
  expect(factsOf(session(...uses)).tests).toBe(state)
})

test('test runs are told from commands that mention them', () => {
  const runs = [
    'cd api && CI=1 npm run test:unit',
    "/bin/bash -lc 'cargo test'",
    'uv run python -m pytest -q',
    './gradlew test',
    "cat > a.py <<'EOF'\nx = 1\nEOF\npytest",
  ]
  const others = [
    'cat jest.config.js',
    'npm install vitest',
    'git commit -m "Fix npm test"',
    'test -f a',
    'cat > ci.sh <<EOF\nnpm test\nEOF',
  ]
  expect([...runs, ...others].filter(runsTests)).toEqual(runs)
  expect(hidesFailedTests('npm test | tail', 'Tests  2 failed | 9 passed')).toBe(true)
  expect(hidesFailedTests('cargo test | tail', '9 passed; 0 failed')).toBe(false)
})

test('corrections are told from new requests', () => {
  const corrections = [
    'No, use tabs',
    'That’s not what I meant',
    'undo that',
    'It still fails',
    'You forgot the docs',
  ]
  const requests = [
    'Now add docs',
    'No problem, go on',
    'Stop the server',
    'No-op writes are slow',
    'Revert commit 1a2b',
  ]
  expect([...corrections, ...requests].filter(isCorrection)).toEqual(corrections)
})

test.each([
  ['curl -H "Authorization: Basic dXNlcg" x', 'curl -H "Authorization: [secret]" x'],
  ['curl -u me:hunter2 x', 'curl -u me:[secret] x'],
  ['psql postgres://me:p@ss@db/shop', 'psql postgres://me:[secret]@db/shop'],
  ['{"apiKey": "two words"}', '{"apiKey": [secret]}'],
  ['deploy --token abc now', 'deploy --token [secret] now'],
  ['STRIPE_KEY=abc make', 'STRIPE_KEY=[secret] make'],
  ['docker login -u me -p abc', 'docker login -u me -p [secret]'],
  ['aws configure set aws_secret_access_key abc', 'aws configure set aws_secret_access_key [secret]'],
  ['gh secret set A --body abc', 'gh secret set A --body [secret]'],
  ['curl https://hooks.slack.com/services/T0/B0/abc', 'curl https://hooks.slack.com/services/[secret]'],
  ['curl "https://x.test/?key=abc&q=1"', 'curl "https://x.test/?key=[secret]&q=1"'],
  [`git clone https://${'1a'.repeat(20)}@x.test/a`, 'git clone https://[secret]@x.test/a'],
  [`use ${'aB3dE/'.repeat(6)}fGhI.`, 'use [secret].'],
  [`use ghp_${'a'.repeat(36)}`, 'use [secret]'],
  ['key:\n-----BEGIN RSA PRIVATE KEY-----\nabc', 'key:\n[secret]'],
  [`git show ${'1a'.repeat(20)} src/token.ts`, `git show ${'1a'.repeat(20)} src/token.ts`],
])('%j is logged as %j', (text, logged) => {
  expect(redact(text, 100)).toBe(logged)
})
