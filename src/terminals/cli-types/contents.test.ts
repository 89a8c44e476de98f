import { expect, test } from 'vitest'
import { assertSoundEdit, contentsOf, readSetup, warningsOf } from './contents.ts'
import { updateSetup, updateType } from './edits.ts'
import { migrate } from './migrate.ts'
import { Setup } from './setup.ts'
import { YamlFile } from './yaml-file.ts'

const ID = '3f0c6f5e-8a41-4c7b-9d52-6b1e0a7c9f01'
const CLEAN = `tools:
  claude:
    id: ${ID}
    name: Claude
    spawnCommand: claude
    patterns:
      - regex: sure
        action: send-text
        sequence: y{Enter}
bindings:
  claude:
    A: { action: voice, key: F1, mode: hold }
    Xbox: { action: prompt-tree }
    DPadUp: { action: keyboard, sequence: "{Up}" }
sticks:
  left: { mode: scroll }
chipActions:
  - { label: Plan, sequence: "plan {cwd}" }
`

function setupOf(profile, others = {}) {
  const texts = { 'profile.yaml': profile, ...others }
  const setup = new Setup('.', (name) => (name in texts ? new YamlFile(name, texts[name]) : null))
  migrate(setup)
  return setup
}

test.each([
  ['spawnCommand: claude', 'spawnCommand: a: b', /line 5: Nested mappings/],
  ['spawnCommand: claude', 'spawnCommand: *gone', /line 5: This alias has no anchor/],
  [
    'spawnCommand: claude',
    'spawnCommand: |secret',
    /line 5: Block scalar header includes extra characters\.$/,
  ],
  ['spawnCommand: claude', 'spawnCommand: [a]', /line 5: spawnCommand must be text/],
  ['spawnCommand: claude', 'NAME: Other', /line 5: "NAME" repeats "name"/],
  [
    'spawnCommand: claude',
    'renameCommand: /rename {cliSesionName}',
    /line 5: renameCommand has the unknown key \{cliSesionName\}/,
  ],
  ['name: Claude', 'name:\u00a0Claude', /line 4: It has a no-break space/],
  ['action: send-text', 'action: send', /line 8: .*action must be "send-text" or "wait-until"/],
  ['sequence: y{Enter}', 'sequnce: y', /line 7: patterns\[0\]\.sequence is required.* "sequnce"/],
  ['y{Enter}', 'y{Entr}', /line 9: .* unknown key \{Entr\}/],
  ['"{Up}"', '"{cwd}"', /line 14: bindings\.DPadUp\.sequence has the unknown key \{cwd\}/],
  ['"{Up}"', '{Up}', /line 14: .*sequence must be text.* quotes/],
  ['{cwd}', '{folder}', /line 18: chipActions\[0\]\.sequence has the unknown key \{folder\}/],
  ['key: F1', 'key: F99', /line 12: .* unknown key "F99"/],
  ['DPadUp', 'DPadOp', /line 14: "DPadOp" is not a button\. Did you mean "DPadUp"\?/],
  ['DPadUp', 'a', /line 14: "a" repeats "A"/],
  ['prompt-tree', 'jump', /line 13: bindings\.Xbox\.action must be "keyboard", /],
  ['mode: scroll', 'deadzone: 25', /line 16: sticks\.left\.deadzone must be at most 0\.95/],
  ['bindings:', '  other: { name: CLAUDE }\nbindings:', /line 10: .* from the one in profile\.yaml, line 2/],
  ['sticks:', '  CLAUDE: {}\nsticks:', /line 15: Claude has bindings above already/],
])('with %s as %s, the file is refused at its line', (from, to, message) => {
  expect(() => contentsOf(setupOf(CLEAN.replace(from, to)))).toThrow(message)
})

test('a long run of digits that is no number is refused without a stall', () => {
  const yaml = CLEAN.replace('mode: scroll', `deadzone: ${'1'.repeat(200_000)}x`)
  expect(() => contentsOf(setupOf(yaml))).toThrow(/deadzone must be a number/)
})

test.each([
  ['regex: sure', 'regex: (sure', /line 7: patterns\[0\]\.regex is not a regular expression/],
  ['regex: sure', 'regex: (?=sure)', /line 7: .* lookahead/],
  [
    'send-text',
    'wait-until\n        timeGroup: 1\n        onResume: go',
    /line 9: .*timeGroup names a group/,
  ],
])(
  'with %s as %s, the rule is pointed out and stops nothing, but no edit may bring it',
  (from, to, message) => {
    const [clean, setup] = [CLEAN, CLEAN.replace(from, to)].map((text) => setupOf(text))
    const unsound = readSetup(setup)
    expect(contentsOf(setup).types[0].patterns).toHaveLength(1)
    expect(warningsOf(unsound)).toEqual([expect.stringMatching(message)])
    expect(() => assertSoundEdit(readSetup(clean), unsound)).toThrow(message)

    updateType(setup, 'claude', { spawnCommand: 'other' })
    expect(() => assertSoundEdit(unsound, readSetup(setup.reread()))).not.toThrow()
  },
)

test('other letter case and former names read like the usual ones, and can be edited', () => {
  const shouted = CLEAN.replace(/\w+(?=:)|send-text|voice|hold|scroll/g, (word) => word.toUpperCase())
  const other = shouted
    .replace('CLAUDE', 'claude')
    .replace('XBOX', 'guide')
    .replace('prompt-tree', 'Sequence-List')
  const [clean, setup] = [CLEAN, other].map((text) => setupOf(text))
  expect(readSetup(setup)).toEqual(readSetup(clean))
  expect(contentsOf(setup).types[0].bindings.Xbox).toEqual({ action: 'prompt-tree' })

  for (const edited of [clean, setup]) {
    updateType(edited, 'CLAUDE', { spawnCommand: 'other', bindings: { A: { action: 'new-draft' } } })
    updateSetup(edited, { sticks: { left: { mode: 'disabled' } } })
  }
  expect(setup.profile.text).toBe(clean.profile.text)
})

test('a key that is close to a known one is pointed out, and one of the writer’s own is not', () => {
  const text = CLEAN.replace('spawnCommand: claude', 'spawnComand: claude\n    note: mine\n    pin: 7')
  expect(readSetup(setupOf(text.replace('  claude:\n    A', '  cluade:\n    A'))).remarks).toEqual([
    'profile.yaml, line 5: "spawnComand" is ignored. Did you mean "spawnCommand"?',
    'profile.yaml, line 13: No CLI type is named "cluade". Did you mean "Claude"?',
  ])
})

test('an edit of what an alias or a merge brings in leaves the original as it is', () => {
  const setup = setupOf(
    'tools:\n  one: &one\n    patterns: [{ regex: a, action: send-text, sequence: b }]\n  two: { <<: *one }\n  three: {}\n',
    { 'bindings.yaml': 'one: &pad\n  A: { action: new-draft }\ntwo: *pad\nthree: { <<: *pad }\n' },
  )
  const [one] = contentsOf(setup).types
  const changes = { patterns: [{ ...one.patterns[0], regex: 'c' }], bindings: { B: one.bindings.A } }
  for (const name of ['two', 'three']) updateType(setup, name, changes)
  const { types } = contentsOf(setup.reread())
  expect(types.map(({ patterns, bindings }) => ({ patterns, bindings }))).toEqual([
    { patterns: one.patterns, bindings: one.bindings },
    changes,
    changes,
  ])
})
