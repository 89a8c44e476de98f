import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { chunkSizes, cut, seeded, textOf } from '../../../test/support/fuzz.ts'
import { LineReader } from './line-reader.ts'

test('a growing file gives the same lines wherever its writes end', () => {
  const folder = mkdtempSync(join(tmpdir(), 'helm-lines-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const path = join(folder, 'stdout')
  const property = fc.property(textOf([...'a\n\n\r\0é🙂']), chunkSizes, (text, sizes) => {
    writeFileSync(path, '')
    const reader = new LineReader(path)
    const lines = []
    for (const chunk of cut(Buffer.from(text), sizes)) {
      appendFileSync(path, chunk)
      lines.push(...reader.next())
    }
    reader.close()
    const expected = text === '' ? [] : text.replace(/\n$/, '').split('\n')
    expect([...lines, ...reader.rest()].map((line) => line.text)).toEqual(expected)
  })
  fc.assert(property, seeded(40))
})
