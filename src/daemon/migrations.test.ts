import { createHash } from 'node:crypto'
import { expect, test } from 'vitest'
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
    ]
  `)
})
