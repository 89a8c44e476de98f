import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { seeded, textOf } from '../../test/support/fuzz.ts'
import { read, write } from '../../test/support/sandbox.ts'
import { readFrontMatter, withField } from './front-matter.ts'
import { readLocalTickets, setTicketStatus } from './ticket-files.ts'

function planWith(files) {
  const root = mkdtempSync(join(tmpdir(), 'helm-tickets-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  for (const [name, text] of Object.entries(files)) write(join(root, 'docs/plans/p/issues', name), text)
  return root
}

test.each([
  ['status: Completed', { state: 'done' }],
  ['status: "ready-for-agent"  # or ready-for-human', { state: 'agent' }],
  ['status: open\ntype: HITL', { state: 'human' }],
  ['status: done\ntype: HITL', { state: 'done' }],
  ['status: in-progress', { state: 'other' }],
  ['title: Fix: the "cart"\nstatus:', { title: 'Fix: the "cart"', state: 'agent' }],
  ['blocked-by: [01-a, 10-c.md]', { blockedBy: ['01-a', '10-c'] }],
  ['blocked-by:\n- 01-a\n- issues/10-c.md\nstatus: done', { blockedBy: ['01-a', '10-c'], state: 'done' }],
  ['Blocked_by: 01, 10', { blockedBy: ['01-a', '10-c'] }],
  ['blocked-by: None', { blockedBy: [], title: 'Heading' }],
])('reads %j', (fields, expected) => {
  const root = planWith({
    '10-c.md': '',
    '2-b.md': `---\n${fields}\n---\n# Heading\n`,
    '01-a.md': '',
    '.hidden.md': '',
  })
  const tickets = readLocalTickets(root, 'p')
  expect(tickets.map(({ name }) => name)).toEqual(['01-a', '2-b', '10-c'])
  expect(tickets[1]).toMatchObject(expected)
})

test.each([
  [
    '---\r\ntitle: A\r\nstatus: open\r\n---\r\nstatus: text\r\n',
    '---\r\ntitle: A\r\nstatus: done\r\n---\r\nstatus: text\r\n',
  ],
  ['\uFEFF---\ntitle: A\n---\nText', '---\nstatus: done\ntitle: A\n---\nText'],
  ['\n---\ntitle: A\n---\n', '\n---\nstatus: done\ntitle: A\n---\n'],
  ['---\nstatus:\n  open\n\n# Why\ntitle: A\n---\n', '---\nstatus: done\n\n# Why\ntitle: A\n---\n'],
  ['Text', '---\nstatus: done\n---\n\nText'],
])('marks %j done', (before, after) => {
  const root = planWith({ 'a.md': before })
  setTicketStatus(root, 'p', 'a', 'done')
  expect(read(root, 'docs/plans/p/issues/a.md')).toBe(after)
})

test('a field that is nested without end is taken as it is written', () => {
  const title = '['.repeat(6_000)
  expect(readFrontMatter(`---\ntitle: ${title}\n---\n`).fields).toEqual({ title: [title] })
})

test('a field that is set reads back, and changes no other', () => {
  const pieces = [
    ...'\n\n :#"[]|>&*a\u2028',
    '---',
    '\n---\n',
    '\nstatus:',
    '\nStatus :',
    '\ntitle:',
    '\n  ',
    '\n- ',
  ]
  const property = fc.property(textOf(pieces), textOf(pieces), (head, rest) => {
    const text = `---\n${head}\n---\n${rest}`
    const { fields, body } = readFrontMatter(text)
    const expected = { fields: { ...fields, status: ['done'] }, body }
    expect(readFrontMatter(withField(text, 'status', 'done'))).toEqual(expected)
  })
  fc.assert(property, seeded(300))
})
