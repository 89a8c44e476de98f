import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { seeded } from '../../../test/support/fuzz.ts'
import { judgeCommand } from './judge.ts'
import { RULES } from './rules.ts'

const POLICY = { name: 'workspace_edit', writes_allowed: true, network_allowed: false }

function guardWith(file?: object | string | Buffer) {
  const workspace = realpathSync(mkdtempSync(join(tmpdir(), 'helm-guard-')))
  onTestFinished(() => rmSync(workspace, { recursive: true }))
  if (file) {
    const bytes = typeof file === 'string' || Buffer.isBuffer(file) ? file : JSON.stringify(file)
    mkdirSync(join(workspace, 'references'))
    writeFileSync(join(workspace, 'references/guard_policy.json'), bytes)
  }
  const judge = (...command: string[]) =>
    judgeCommand({ command, folder: workspace, workspace, policy: POLICY })
  const rules = async (text: string) => (await judge('sh', '-c', text)).findings.map(({ rule }) => rule)
  return { judge, rules }
}

test('a denial comes first, and each finding quotes its part of the command', async () => {
  const reason =
    'It uses the network, which the policy workspace_edit forbids. Choose one that allows it, such as service_ops.'
  expect(await guardWith().judge('bash', '-c', 'ls && rm -r "old build"; git pull')).toEqual({
    action: 'deny',
    reasons: [reason],
    findings: [
      { rule: 'network_forbidden', action: 'deny', reason, command: 'git pull' },
      {
        rule: 'recursive_delete',
        action: 'require_approval',
        reason: 'It deletes folders with all that they hold.',
        command: 'rm -r "old build"',
      },
    ],
    writes: true,
    network: true,
    risk_class: 'external_send',
  })
})

test('arguments are no shell text, unless the whole line came as one', async () => {
  const { judge } = guardWith()
  expect(await judge('echo', 'a', '>', 'b', ';', '$(crontab -r)')).toMatchObject({
    action: 'allow',
    writes: false,
  })
  expect((await judge('rm', '-rf', '~')).action).toBe('deny')
  expect((await judge('rm -rf /')).action).toBe('deny')
})

test.each([
  ['wrappers', [...Array(50).fill('env'), 'ls']],
  ['substitutions', ['sh', '-c', `echo ${'$(echo '.repeat(400)}${')'.repeat(400)}`]],
  ['commands', ['sh', '-c', 'ls;'.repeat(2_001)]],
  ['characters', ['echo', 'a'.repeat(1_000_001)]],
])('too many %s ask for approval', async (_, command) => {
  const { action, findings } = await guardWith().judge(...command)
  expect(action).toBe('require_approval')
  expect(findings.map(({ rule }) => rule)).toContain('unreadable')
  expect(JSON.stringify(findings).length).toBeLessThan(10_000)
})

test('no text makes the guard fail, or hides a forbidden line before it', async () => {
  const { rules } = guardWith()
  const pieces = [
    ...'\'"`(){}|&;<>\\\n $#*',
    '$(',
    '${',
    '<<E',
    'E',
    'sh -c ',
    'eval ',
    'xargs ',
    'if ',
    'cd ',
  ]
  const texts = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 25 })
  const property = fc.asyncProperty(texts, async (text) => {
    const found = await rules(`crontab -r\n${text}`)
    expect(found).toContain('crontab_remove')
    expect(found).not.toContain('guard_error')
  })
  await fc.assert(property, seeded(150))
})

test('the docs name every rule', () => {
  const docs = readFileSync(new URL('../../../docs/guard.md', import.meta.url), 'utf8')
  expect(Object.keys(RULES).filter((rule) => !docs.includes(`\`${rule}\``))).toEqual([])
})

describe("a workspace's rules", () => {
  const file = {
    deny: [{ pattern: 'make deploy* ENV=prod*' }, { pattern: 'git commit -n' }],
    require_approval: [{ pattern: './pay.sh', reason: 'It charges a card.', risk_class: 'financial' }],
    exempt: [
      { rule: 'recursive_delete', pattern: 'rm -rf dist' },
      { rule: 'recursive_delete', pattern: 'rm -rf tmp/*' },
      { rule: 'kill_process', pattern: 'pkill *' },
    ],
  }

  test.each([
    ['make -C web deploy-all V=1 ENV=production', ['workspace_deny']],
    ['env A=1 /usr/bin/git commit -anm x', ['workspace_deny']],
    ['make deploy ENV=test', []],
    ['echo make deploy ENV=prod', []],
    ['bash pay.sh', ['workspace_approval']],
    ['rm -rf dist && rm -rf tmp/a', []],
    ['pkill -f vite', []],
    ['rm -rf dist src', ['recursive_delete']],
    ['rm -rf dist; rm -rf src', ['recursive_delete']],
    ['rm -rf tmp/../src', ['recursive_delete']],
    ['rm -rf tmp/$NAME', ['recursive_delete']],
    ['cd /opt && rm -rf dist', ['recursive_delete']],
    ['sudo rm -rf dist', ['sudo']],
  ])('%j gives %j', async (text, expected) => {
    expect(await guardWith(file).rules(text)).toEqual(expected)
  })

  test('carry their own reason and risk class, however the file was saved', async () => {
    const saved = Buffer.from(`\uFEFF// Ours\r\n${JSON.stringify(file)}\r\n`, 'utf16le')
    expect(await guardWith(saved).judge('./pay.sh', '10')).toMatchObject({
      action: 'require_approval',
      reasons: ['It charges a card.'],
      risk_class: 'financial',
    })
  })

  test('never lift a denial', async () => {
    const wide = guardWith({ exempt: [{ rule: 'recursive_delete', pattern: '* *' }] })
    expect(await wide.rules('rm -rf /')).toEqual(['delete_root_or_home'])
    const direct = guardWith({ exempt: [{ rule: 'delete_root_or_home', pattern: '* *' }] })
    expect(await direct.rules('rm -rf /')).toEqual(['delete_root_or_home', 'recursive_delete', 'guard_error'])
  })

  test('take a pattern that would hang a regular expression', async () => {
    const { rules } = guardWith({ deny: [{ pattern: `echo ${'*a'.repeat(100)}*b*` }] })
    expect(await rules(`echo ${'a'.repeat(50_000)}`)).toEqual([])
  })

  test.each([
    ['{ "deny": [', /guard_policy\.json, line 1: not valid JSON/],
    ['{ "denny": [] }', /has no field "denny"/],
    ['{ "deny": [{ "pattern": " " }] }', /deny\[0\]\.pattern must not be empty/],
  ])('that are broken ask for approval: %s', async (text, message) => {
    expect(await guardWith(text).judge('ls')).toMatchObject({
      action: 'require_approval',
      reasons: [expect.stringMatching(message)],
    })
  })
})
