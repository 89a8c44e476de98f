import { expect, test } from 'vitest'
import { showsPasswordPrompt } from './password-prompt.ts'

test('a prompt is seen behind what was typed, and a long line stalls nothing', () => {
  expect(showsPasswordPrompt('[sudo] password for ann: **** ')).toBe(true)
  expect(showsPasswordPrompt(`${'_'.repeat(500_000)}.`)).toBe(false)
  expect(showsPasswordPrompt('password '.repeat(100_000))).toBe(false)
})
