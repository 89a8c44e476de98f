import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { seeded, spoiled } from '../../../test/support/fuzz.ts'
import { readTranscript } from './read.ts'

const RECORDING = new URL('../../../test/recordings/claude/transcript.jsonl', import.meta.url)
const folder = mkdtempSync(join(tmpdir(), 'helm-transcript-'))
afterAll(() => rmSync(folder, { recursive: true }))

function transcriptOf(contents) {
  const path = join(folder, 'session.jsonl')
  writeFileSync(path, contents)
  return readTranscript(path)
}

const row = (type, content) =>
  JSON.stringify({ type, timestamp: '2026-12-25T04:00:00Z', message: { content } })

test('whatever a field holds, the rows before it are read and every event has a time', () => {
  const rows = fc.constantFrom(...readFileSync(RECORDING, 'utf8').trim().split('\n'))
  const property = fc.property(fc.array(fc.oneof(spoiled(rows), rows)), (lines) => {
    const { events } = transcriptOf([row('user', 'First'), ...lines].join('\n'))
    expect(events[0]).toMatchObject({ type: 'prompt', text: 'First' })
    expect(events.filter(({ at }) => Number.isNaN(Date.parse(at)))).toEqual([])
  })
  fc.assert(property, seeded(100))
})

test('a last line that ends within a character spoils no other', () => {
  const bytes = Buffer.from(`${row('user', 'Café')}\n{"type":"é`).subarray(0, -1)
  expect(transcriptOf(bytes)).toMatchObject({ events: [{ text: 'Café' }], damagedLines: [2] })
})

test.each([
  ['an option', `npm ${'--filter '.repeat(100)}| cat`],
  ['the start of a here-document', '<<E\n'.repeat(100_000)],
])('a command that repeats %s holds nothing up', (_, command) => {
  const call = row('assistant', [{ type: 'tool_use', id: 'a', name: 'Bash', input: { command } }])
  const result = row('user', [{ type: 'tool_result', tool_use_id: 'a' }])
  expect(transcriptOf(`${call}\n${result}`).events.at(-1)).toMatchObject({ type: 'tool_result', ok: true })
})
