import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Database } from './database.ts'

function newDatabase() {
  const folder = mkdtempSync(join(tmpdir(), 'helm-database-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const path = join(folder, 'test.db')
  const database = new Database(path)
  database.script('CREATE TABLE sound (value); CREATE TABLE spoiled (value); INSERT INTO spoiled VALUES (1)')
  return { path, database }
}

test('once a statement has met damage, nothing more is written and sound tables can still be read', () => {
  const { path, database } = newDatabase()
  database.close()
  const damaged = readFileSync(path).fill(0xab, 2 * 4096)
  writeFileSync(path, damaged)

  const reopened = new Database(path)
  expect(() => reopened.all('SELECT * FROM spoiled')).toThrow('helm restore')
  expect(() => reopened.run('INSERT INTO sound VALUES (1)')).toThrow('writes nothing more')
  expect(reopened.all('SELECT * FROM sound')).toEqual([])
  reopened.close()
  expect(readFileSync(path).equals(damaged)).toBe(true)
})

test('an effect waits for the outermost commit, and is dropped with a rollback', () => {
  const { database } = newDatabase()
  const heard = []
  database.transaction(() => {
    database.transaction(() => database.afterCommit(() => heard.push('kept')))
    const failing = () => {
      database.afterCommit(() => heard.push('rolled back'))
      throw new Error('no')
    }
    expect(() => database.transaction(failing)).toThrow('no')
    expect(heard).toEqual([])
  })
  expect(heard).toEqual(['kept'])
})
