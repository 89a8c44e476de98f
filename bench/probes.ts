import { once } from 'node:events'
import { Agent, request } from 'node:http'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { onTestFinished } from 'vitest'
import { read } from '../test/support/sandbox.ts'

const TICKS_PER_SECOND = 100

/** `VmRSS` is now, and `VmHWM` the peak. */
export function mebibytesOf(pid, field) {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(read(`/proc/${pid}/status`))[1]) / 1024
}

export function cpuSecondsOf(pid) {
  const [user, system] = read(`/proc/${pid}/stat`).split(') ')[1].split(' ').slice(11, 13)
  return (Number(user) + Number(system)) / TICKS_PER_SECOND
}

/** Calls over one kept-alive connection. A call ends with the last byte of its reply, which it gives unparsed. */
export function keptAlive(url, token = '') {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 })
  onTestFinished(() => agent.destroy())
  const headers = { authorization: `Bearer ${token}` }
  return async (path, body) => {
    const outgoing = request(`${url}/api${path}`, { agent, headers, method: body ? 'POST' : 'GET' })
    const [response] = await once(outgoing.end(body && JSON.stringify(body)), 'response')
    const chunks = await response.toArray()
    if (response.statusCode >= 400) throw new Error(`${path}: ${chunks.join('')}`)
    return chunks
  }
}

export function dataOf(chunks) {
  return JSON.parse(Buffer.concat(chunks)).data
}

/** Resolves with the address the moment that a started server prints it. */
export function addressOf({ child, output }) {
  return new Promise((resolve, reject) => {
    child.on('exit', () => reject(new Error(output.stderr)))
    child.stdout.on('data', () => {
      const url = /listening on (\S+)/.exec(output.stdout)?.[1]
      if (url) resolve(url)
    })
  })
}

const WORDS = 'invoice login export search cache upload billing report locale webhook'.split(' ')

/** Copies the first Item until there are `total`, each with a title and a time of its own, and restarts Helm. */
export async function fillWithItems(helm, total) {
  await helm.kill('SIGTERM')
  const database = new Sqlite(join(helm.dataFolder, 'helm.db'))
  const first = JSON.parse(database.prepare('SELECT data FROM items WHERE number = 1').pluck().get())
  const texts = database.prepare('SELECT data FROM item_texts WHERE item_id = ?').pluck().get(first.id)
  const last = database.prepare('SELECT max(number) FROM items').pluck().get()
  const addItem = database.prepare('INSERT INTO items (number, id, profile_id, data) VALUES (?, ?, ?, ?)')
  const addTexts = database.prepare('INSERT INTO item_texts (item_id, data) VALUES (?, ?)')
  database.transaction(() => {
    for (let number = last + 1; number <= total; number++) {
      const id = crypto.randomUUID()
      const time = new Date(Date.parse(first.createdAt) - 1e9 + number).toISOString()
      const title = `Fix the ${WORDS[number % WORDS.length]} page, case c${number}x`
      const item = { ...first, id, number, title, createdAt: time, updatedAt: time }
      addItem.run(number, id, first.profileId, JSON.stringify(item))
      addTexts.run(id, texts)
    }
  })()
  database.close()
  await helm.serve()
}
