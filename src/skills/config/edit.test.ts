import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { newSandbox, read, write } from '../../../test/support/sandbox.ts'
import { defaultConfigText, saveSetting } from './edit.ts'

test.each([
  ['the default', defaultConfigText()],
  ['an empty', ''],
  ['a commented', '# Ours\ngates:\n  # Put aside\n'],
])('setting and unsetting keeps the comments of %s file', (_, text) => {
  const box = newSandbox()
  const path = write(box.path('config.yaml'), text)
  const keys = ['gates.tier2_p_value', 'gates.tier3_p_value', 'efficiency_baseline_window']
  for (const key of keys) saveSetting(path, key, 0.5)
  expect(parse(read(path))).toMatchObject({
    gates: { tier2_p_value: 0.5, tier3_p_value: 0.5 },
    efficiency_baseline_window: 0.5,
  })

  for (const key of keys) saveSetting(path, key, undefined)
  saveSetting(path, 'gates.tier1_min_sessions', 9)
  expect(parse(read(path)).gates).toEqual({ tier1_min_sessions: 9 })
  const others = text.split('\n').filter((line) => !/p_value|tier1_min|baseline_window/.test(line))
  for (const line of others) expect(read(path)).toContain(line.trim())
  expect(read(path)).not.toContain('{')
})
