import { execFile } from 'node:child_process'
import { appendFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { build } from 'rolldown'
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest'
import { audit, auditPath, escalatesPrivilege } from './log.ts'
import { readActivity, watchActivity } from './reader.ts'

const entry = (cmd) => ({ kind: 'exec', alias: 'web', cmd, exit: 0 })
let folder

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'helm-audit-'))
  vi.stubEnv('XDG_STATE_HOME', folder)
  return () => {
    vi.unstubAllEnvs()
    rmSync(folder, { recursive: true })
  }
})

test('doas and sudo count only as whole words where a command may begin', () => {
  const privileged = [
    'sudo',
    'doas ls',
    'a sudo b',
    'a\nsudo b',
    'a;doas b',
    'a|sudo b',
    'a&&sudo b',
    '$(sudo b)',
  ]
  expect(privileged.filter((command) => !escalatesPrivilege(command))).toEqual([])
  expect(
    ['cat sudoers', 'pseudoscience', 'visudo', 'cat /etc/doas.conf', 'ls doas.conf'].filter(
      escalatesPrivilege,
    ),
  ).toEqual([])
})

test('a long command is cut, and its flag still covers all of it', () => {
  audit(entry(`${'x'.repeat(20_000)}; sudo id`))
  const [{ cmd, has_privilege_escalation }] = readActivity().records
  expect([cmd.length, has_privilege_escalation]).toEqual([16_000, true])
  expect(statSync(auditPath()).mode & 0o777).toBe(0o600)
})

test('concurrent writers lose no line and tear none, across a rotation', async () => {
  const file = join(folder, 'log.cjs')
  await build({
    input: join(import.meta.dirname, 'log.ts'),
    platform: 'node',
    output: { file, format: 'cjs' },
  })
  const script = `for (let n = 0; n < 250; n++)
    require(process.argv[1]).audit({ kind: 'exec', alias: String(n), cmd: 'é'.repeat(5000), exit: 0 })`
  await Promise.all(
    Array.from({ length: 6 }, () => promisify(execFile)(process.execPath, ['-e', script, file])),
  )

  expect(readdirSync(dirname(auditPath()))).toEqual(['activity.jsonl', 'activity.jsonl.1'])
  const text = readFileSync(`${auditPath()}.1`, 'utf8') + readFileSync(auditPath(), 'utf8')
  const records = text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(new Set(records.map(({ pid, alias }) => `${pid} ${alias}`)).size).toBe(1500)
})

test('a reader skips and counts malformed lines, waits for an unfinished one, and hears of a change', async () => {
  const onChange = vi.fn()
  onTestFinished(watchActivity(onChange))
  audit(entry('first'))
  appendFileSync(auditPath(), 'not JSON\nnull\n{"cmd": 1}\n\n')
  audit(entry('second'))
  appendFileSync(auditPath(), '{"ts_unix":')
  expect(readActivity()).toMatchObject({ records: [{ cmd: 'first' }, { cmd: 'second' }], skipped: 3 })
  await expect.poll(() => onChange).toHaveBeenCalled()
})
