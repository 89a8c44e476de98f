import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { survivorsInPsListing } from './identity.ts'
import { keepAwakeProgram, runStep } from './step.ts'

function shellStep(script) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'helm-step-')))
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  return {
    folder: join(cwd, 'step'),
    argv: ['/bin/sh', '-c', script],
    cwd,
    timeoutMs: 30_000,
    leftovers: 'end',
  }
}

test('a step that is spawned several times at once, and again later, runs once', async () => {
  const step = shellStep('echo ran >> count; exit 3')
  const results = [...(await Promise.all([runStep(step), runStep(step), runStep(step)])), await runStep(step)]
  expect(results.map(({ exitCode }) => exitCode)).toEqual([3, 3, 3, 3])
  expect(readFileSync(join(step.cwd, 'count'), 'utf8')).toBe('ran\n')
})

test('a step that is cancelled before it begins never runs', async () => {
  const step = shellStep('echo ran')
  await runStep(step, { signal: AbortSignal.abort() })
  const result = await runStep(step)
  expect([result.stopped, result.files.tail('stdout')]).toEqual(['cancelled', ''])
})

test('a step needs nothing on PATH, and its command gets PATH as it is', async () => {
  const result = await runStep({ ...shellStep('echo "$PATH"'), env: { PATH: '/nowhere' } })
  expect([result.exitCode, result.files.tail('stdout')]).toEqual([0, '/nowhere'])
})

test('a command can be interrupted as it could in a terminal', async () => {
  expect((await runStep(shellStep('kill -INT $$; exit 0'))).exitCode).toBe(130)
})

test("on macOS, the survivors are the marked members of the step's group", () => {
  const listing = [
    '  10    10 sh run.sh HELM_STEP=/data/a b/agent TERM=x',
    '  11    10 node server.js HELM_STEP=/data/a b/agent',
    '  12    10 a stranger in a reused group',
    '  13    13 sh HELM_STEP=/data/a b/agent',
    '  14    10 sh HELM_STEP=/data/a b/agent-2',
  ].join('\n')
  expect(survivorsInPsListing(listing, { folder: '/data/a b/agent', group: 10, cwd: '/work' })).toEqual([
    10, 11,
  ])
  expect(keepAwakeProgram('darwin')).toBe('caffeinate')
})
