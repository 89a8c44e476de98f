import { spawnSync } from 'node:child_process'
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { ROOT, write } from '../support/sandbox.ts'
import { newFolder, sharedHelm } from '../support/workspaces.ts'

const helm = sharedHelm()
const places = (entries) => entries.map(({ path, line, rule, kind }) => `${path}:${line} ${rule ?? kind}`)

describe('validate', () => {
  const validate = (workspace, ...paths) => helm.post('/files/validate', { workspace, paths })

  test('checks what a folder holds, gives each problem its line, and fails until they are mended', async () => {
    const cwd = newFolder(helm, {
      'notes/a.md': '# A\n\nSee [[B\u001b[31m\n',
      'notes/all.BASE': 'views:\n  - type: table\n',
      'notes/map.canvas': {},
      'notes/.trash/old.md': '[[',
      'notes/Templates/day.md': '# Day\n',
      'b.txt': '[[',
    })
    const failed = await helm.cli('harness', 'validate', 'notes', 'b.txt', { cwd })
    expect(failed.code).toBe(1)
    expect(failed.stdout).toMatch(
      /^notes\/a\.md:3: The wikilink .*\n! b\.txt is unchecked.*\n✗ 1 problem; checked 4 files/,
    )
    expect(failed.stdout).not.toContain('\u001b')

    write(join(cwd, 'notes/a.md'), '# A\n\nSee [[B]]\n')
    const passed = await helm.cli('harness', 'validate', 'notes', '--path', cwd, '--json')
    expect(passed.code).toBe(0)
    expect(JSON.parse(passed.stdout)).toMatchObject({
      ok: true,
      checked_paths: ['notes/Templates/day.md', 'notes/a.md', 'notes/all.BASE', 'notes/map.canvas'],
      validator: 'helm-obsidian',
      artifact_type: 'mixed',
      boundary: [
        expect.stringContaining('wikilink'),
        expect.stringContaining('views'),
        expect.stringContaining('edges'),
      ],
    })
  })

  test('passes nothing that it has not read, and reads nothing outside the workspace', async () => {
    const workspace = newFolder(helm, {
      'a.md': 'Fine.',
      'b.txt': '',
      'big.md': 'a'.repeat(2 * 1024 * 1024 + 1),
      'binary.md': Buffer.from([1, 2, 3, 0]),
      'many.md': '[[]]\n'.repeat(300),
    })
    symlinkSync(helm.box.home, join(workspace, 'home'))
    expect(await validate(workspace, 'b.txt')).toMatchObject({ ok: false, artifact_type: null })
    const unread = await validate(workspace, 'a.md', 'gone.md', 'big.md', 'binary.md')
    expect(unread.ok).toBe(false)
    expect(places(unread.problems)).toEqual([
      'gone.md:null missing',
      'big.md:null unreadable',
      'binary.md:null unreadable',
    ])
    expect(await validate(workspace, 'many.md')).toMatchObject({
      problem_count: 300,
      problems: { length: 200 },
    })
    for (const path of ['../a.md', 'home/a.md']) {
      await expect(validate(workspace, path)).rejects.toThrow('outside the workspace')
    }
  })

  test("takes a template's placeholders and a board's empty lanes as they are meant", async () => {
    const workspace = newFolder(helm, {
      'Templates/Day.md':
        '---\ncreated: {{date}} {{time}}\n---\n<%* a = [[1,\n2]] %>\n[[<% days[0] %>]]\n[[\n# Log',
      'Board.md': '---\nkanban-plugin: board\n---\n## Done',
    })
    expect(places((await validate(workspace, '.')).problems)).toEqual(['Templates/Day.md:7 wikilink'])
  })

  test('reads a note the same however it was saved', async () => {
    const text = '---\ntitle: Café\n---\n# Empty\n# Full\n[[é\n'
    const workspace = newFolder(helm, {
      'bom-crlf.md': `\uFEFF${text.replaceAll('\n', '\r\n')}`,
      'latin.md': Buffer.from(text, 'latin1'),
      'utf16.md': Buffer.from(`\uFEFF${text}`, 'utf16le'),
    })
    const { problems, checked_paths } = await validate(workspace, '.')
    expect(places(problems)).toEqual(
      checked_paths.flatMap((path) => [`${path}:4 empty_section`, `${path}:6 wikilink`]),
    )
    expect(checked_paths).toHaveLength(3)
  })
})

describe('diagnose', () => {
  test('resolves links as Obsidian does, and lists those that lead nowhere', async () => {
    const workspace = newFolder(helm, {
      'a.md': [
        '[[café]] [[deep/Café.md#Step 1 go]] [[Café#^b1]] ![[pic.png]] [[v1.2]] [[all.base#Table]]',
        '[c](x/deep/Caf%C3%A9.md) [folder](x/) [hidden](.github/ci.yml) `[[Code]]`',
        '[[Gone]]',
        '[[Café#Step 2]]',
        '[[pic]] [[eep/Café]]',
        '[gone](gone.md)',
      ].join('\n'),
      'x/deep/Cafe\u0301.md': '# Step 1: go\n[[../../a]] [[#Step 1: go]] ^b1',
      'x/pic.png': '',
      'v1.2.md': '',
      'all.base': 'views: 3',
      '.github/ci.yml': '',
      'map.canvas': { nodes: [{ id: 'n', type: 'file', file: 'Gone.md', x: 0, y: 0, width: 1, height: 1 }] },
    })
    expect(places((await helm.post('/files/diagnose', { workspace })).breakage)).toEqual([
      ...[3, 4, 5, 5, 6].map((line) => `a.md:${line} unresolved_link`),
      'all.base:1 invalid_file',
      'map.canvas:6 unresolved_link',
    ])
  })

  test('holds notes to their hubs, and keeps support artifacts apart from breakage', async () => {
    const cwd = newFolder(helm, {
      'Loose.md': 'No hub is above it.',
      'Member.md': '---\nhub: "[[Work]]"\n---\n',
      'work/Work.md': '---\nhub: true\n---\n[[Listed]] [[Sub]]',
      'work/Listed.md': '# Ideas',
      'work/Exempt.md': '---\nhub: false\n---\n',
      'work/more/Forgotten.md': '',
      'work/sub/Sub.md': '---\nhub: true\n---\n[[Leaf]]',
      'work/sub/Leaf.md': '',
      'work/Synced.md': '---\nprojected_from: crm\n---\n[[Only in the CRM]]',
      'work/Log.md': '---\nrecord: audit\n---\n',
      'work/Clip.md': '---\nrecord: capture\n---\n',
      'work/Nickname.md': '---\nalias_of: [[Listed]]\n---\n',
      'work/Moved.md': '---\nredirect_to: "[[Nowhere]]"\n---\n',
    })
    const diagnosis = await helm.post('/files/diagnose', { workspace: cwd })
    expect(places(diagnosis.breakage)).toEqual([
      'Member.md:null missing_hub_edge',
      'work/Moved.md:null unresolved_link',
      'work/more/Forgotten.md:null missing_hub_edge',
    ])
    expect(diagnosis.support_counts).toEqual({ projection: 1, audit: 1, capture: 1, alias: 1, redirect: 1 })
    expect((await helm.cli('harness', 'diagnose', { cwd })).code).toBe(1)

    write(join(cwd, 'work/Work.md'), '---\nhub: true\n---\n[[Listed]] [[Sub]] [[Member]] [[Forgotten]]')
    write(join(cwd, 'Nowhere.md'), '')
    const { code, stdout } = await helm.cli('harness', 'diagnose', { cwd })
    expect(code).toBe(0)
    expect(stdout).toMatch(
      /^✓ No breakage in 14 files[\s\S]*Support artifacts.*\n {2}work\/Synced\.md:4: .*Only in the CRM/,
    )
  })
})

describe('gate', () => {
  const gate = (workspace, ...paths) => helm.post('/files/gate', { workspace, paths })
  const codes = ({ results }) => Object.fromEntries(results.map(({ path, returncode }) => [path, returncode]))
  const python = spawnSync('python3', ['-c', 'import sys; print(sys.executable)'], {
    encoding: 'utf8',
  }).stdout?.trim()

  test('checks JavaScript of either kind, under any name, and says what has no gate', async () => {
    const cwd = newFolder(helm, {
      '--version.mjs': 'const = 1',
      'a $(touch b) $&.js': 'with (Math) require("x")',
      'module.JS': 'import a from "a"',
      'late.js': 'import a from "a"\nconst = 1',
      'a.md': '',
    })
    const report = await gate(cwd, ...readdirSync(cwd))
    expect(codes(report)).toEqual({
      '--version.mjs': 1,
      'a $(touch b) $&.js': 0,
      'module.JS': 0,
      'late.js': 1,
    })
    expect(report).toMatchObject({ ok: false, unchecked: [{ path: 'a.md' }] })
    expect(await gate(cwd, 'a.md')).toMatchObject({ ok: false, results: [] })
    await expect(gate(cwd, 'gone.js')).rejects.toThrow('does not exist')

    const { code, stdout } = await helm.cli('harness', 'gate', '--', '--version.mjs', 'a.md', { cwd })
    expect(code).toBe(1)
    expect(stdout).toMatch(/^✗ --version\.mjs .*exit 1[\s\S]*SyntaxError[\s\S]*! a\.md is unchecked/)
  })

  test.skipIf(!python && !process.env.CI)(
    'fails without Python, makes do with python3, and leaves nothing behind',
    async () => {
      const files = {
        'good.py': 'a = 1',
        'bad.PY': 'def (',
        'good.json': '\uFEFF{}',
        'bad.json': '{} // a',
        'nan.json': '[NaN]',
        'tsconfig.json': '{} // a',
      }
      const workspace = newFolder(helm, files)
      expect(await gate(workspace, 'good.py')).toMatchObject({
        ok: false,
        results: [{ returncode: 127, stderr: expect.stringContaining('"python" was not found') }],
      })
      helm.box.link('python3', python)
      const report = await gate(workspace, ...Object.keys(files))
      expect(codes(report)).toEqual({
        'good.py': 0,
        'bad.PY': 1,
        'good.json': 0,
        'bad.json': 1,
        'nan.json': 1,
      })
      expect(report.unchecked).toMatchObject([{ path: 'tsconfig.json' }])
      expect(readdirSync(workspace).sort()).toEqual(Object.keys(files).sort())
    },
  )

  test('checks TypeScript within its project, with the tsc that is installed', async () => {
    const workspace = newFolder(helm, {
      'package.json': {},
      'tsconfig.json': { compilerOptions: { lib: ['es5'], types: [], skipLibCheck: true }, include: ['src'] },
      'src/a.ts': 'export const a: number = 1',
      'apart.ts': 'const = 1',
    })
    helm.box.link('npx', join(process.execPath, '../npx'))
    expect((await gate(workspace, 'src/a.ts')).results).toMatchObject([
      { returncode: 127, stderr: expect.stringContaining('"tsc" is not installed') },
    ])
    mkdirSync(join(workspace, 'node_modules/.bin'), { recursive: true })
    symlinkSync(join(ROOT, 'node_modules/typescript/bin/tsc'), join(workspace, 'node_modules/.bin/tsc'))
    expect(await gate(workspace, 'src/a.ts', 'apart.ts')).toMatchObject({
      ok: true,
      checked_paths: ['src/a.ts'],
      results: [{ stdout: '' }],
      unchecked: [{ path: 'apart.ts', reason: 'tsconfig.json does not include it.' }],
    })
  })

  test("follows the workspace's policy, bounds the output, and refuses a policy that would mislead", async () => {
    const workspace = newFolder(helm, { 'a.md': 'two words', 'a.txt': 'x'.repeat(50_000), 'a.js': '(' })
    const follow = (policy) => {
      write(join(workspace, 'references/gate_policy.json'), JSON.stringify(policy, null, 2))
      return gate(workspace, 'a.md', 'a.txt', 'a.js')
    }
    const report = await follow({
      markdown: ['grep -q "two words" {path}'],
      text: { extensions: ['TXT'], commands: ['cat {path}'] },
      javascript: [],
    })
    expect(report).toMatchObject({
      ok: true,
      checked_paths: ['a.md', 'a.txt'],
      unchecked: [{ path: 'a.js' }],
    })
    expect(report.results[0].cmd).toEqual(['grep', '-q', 'two words', './a.md'])
    expect(report.results[1].stdout).toMatch(/^x{2999}…\n\[Cut: there were 50000 characters.\]\nx{1000}$/)

    await expect(follow({ markdown: ['cat {path} && false'] })).rejects.toThrow('without a shell')
    await expect(follow({ markdown: ['cat "{path}'] })).rejects.toThrow('never closed')
    await expect(follow({ ruby: ['ruby -c {path}'] })).rejects.toThrow('line 2: ruby is not built in')
  })
})
