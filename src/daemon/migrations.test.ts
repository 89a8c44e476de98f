import { createHash } from 'node:crypto'
import { expect, test } from 'vitest'
import { Items } from '../items/store.ts'
import { Database } from '../platform/database.ts'
import { applyMigrations } from '../platform/migrations.ts'
import { MIGRATIONS } from './migrations.ts'

const fingerprint = ({ name, sql }) =>
  `${name} ${createHash('sha256').update(sql.replace(/\s+/g, ' ')).digest('hex').slice(0, 12)}`

test('migrations are only ever appended: add a line here for a new one, and change none', () => {
  expect(MIGRATIONS.map(fingerprint)).toMatchInlineSnapshot(`
    [
      "platform-tables 1b7dcd57cbdb",
      "item-tables 79dd59d2c103",
      "evidence-tables 33ce76ed4b10",
      "access-tables 21da2fac1c73",
      "item-sources fc8a73d4200d",
      "item-search cc049714912c",
      "run-context-revisions 5495dcf146df",
      "review-tables 1b5f64d6112a",
      "tracker-link-fields 72fec1d87b9d",
      "terminal-tables 8edeccce77b3",
      "checkpoint-tables 594a19c2b49c",
      "edit-tables f0aaba3634c6",
      "finalization-tables 56cc45999b2d",
      "item-links 03afd3b885c5",
      "schedule-tables 7896502a67d5",
      "notify-tables 4bcedb77cbd6",
      "rule-tables c30bc10d6c88",
      "prompt-tables 527f0d3efee2",
      "desk-tables ad9b00a2b478",
      "insight-tables f41aeada491a",
      "knowledge f2c79804f0a5",
      "item-solvers d8cff0cc245b",
      "exec-tables 3a38e807e592",
      "memory-tables eb1f58810024",
    ]
  `)
})

test('Items stored before there were trackers get the new fields, and keep their source and its text', () => {
  const database = new Database(':memory:')
  const sources = MIGRATIONS.findIndex(({ name }) => name === 'item-sources')
  applyMigrations(database, MIGRATIONS.slice(0, sources))
  const old = { id: 'a', status: 'review', source: { externalId: 'mail-1' }, nextRun: null, prUrl: 'pr' }
  const row = JSON.stringify({ ...old, updatedAt: '2026-01-01T00:00:00.000Z' })
  database.run("INSERT INTO items (number, id, profile_id, data) VALUES (1, 'a', 'work', ?)", row)
  database.run("INSERT INTO item_texts VALUES ('a', ?)", '{"prompt":"","captured":{"title":"Mail"}}')
  applyMigrations(database, MIGRATIONS.slice(sources))

  const items = new Items(database)
  const item = items.of('work').findBySource('mail-1')
  expect(item).toMatchObject({ ...old, tracker: null, pullRequest: null, repairs: null, mending: null })
  expect(items.of('work').texts(item)).toEqual({ prompt: '', sourceTask: { title: 'Mail' } })
  expect(items.watched()).toEqual([item])
})

test('siblings stored before one could be kept have none kept, and a lone Item gets no group', () => {
  const database = new Database(':memory:')
  const review = MIGRATIONS.findIndex(({ name }) => name === 'review-tables')
  applyMigrations(database, MIGRATIONS.slice(0, review))
  for (const [id, group] of Object.entries({ a: { id: 'g', siblingIds: ['a'] }, b: null })) {
    const row = JSON.stringify({ status: 'review', group })
    database.run("INSERT INTO items (id, profile_id, data) VALUES (?, 'work', ?)", id, row)
  }
  applyMigrations(database, MIGRATIONS.slice(review))

  const store = new Items(database).of('work')
  expect(store.require('a').group).toEqual({ id: 'g', siblingIds: ['a'], keptId: null })
  expect(store.require('b').group).toBeNull()
})
