import { appendFileSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import {
  type Answer,
  type Call,
  CHUNK_BYTES,
  type Method,
  type Questions,
  RETURNED_PACK,
} from '../execution/remote/wire.ts'
import { SECOND } from '../platform/clock.ts'
import { asStorageError } from '../platform/storage-errors.ts'
import type { RepositoryCache } from './cache.ts'
import { isPressing, NO_NEWS, readChunk, readNews } from './news.ts'
import type { Task } from './task.ts'
import type { Tasks } from './tasks.ts'

/** No answer takes longer, so that the daemon can tell a slow piece of work from a dead worker. */
const LONGEST_WAIT = SECOND
/** News comes in bursts, and one answer carries a whole burst. */
const GATHER = 50

interface Dependencies {
  tasks: Tasks
  cache: RepositoryCache
  hasJob(attemptId: string): boolean
}

type Answers = { [Name in Method]: (attemptId: string, question: Questions[Name]) => Promise<Answer<Name>> }

/** What a worker does for each of the daemon's calls. */
export function createAnswerer({ tasks, cache, hasJob }: Dependencies): (call: Call) => Promise<unknown> {
  /** A large pack takes longer than one answer may. */
  const stockings = new WeakMap<Task, Promise<boolean>>()
  const answers: Answers = {
    known: (_, { repository }) => cache.known(repository),

    async put(attemptId, { file, offset, data }) {
      const task = tasks.open(attemptId)
      const path = join(task.folder, basename(file))
      // A daemon that was started again sends anew, while git may still be reading the earlier pack.
      await stockings.get(task)?.catch(() => {})
      stockings.delete(task)
      if (offset === 0) writeFileSync(path, '', { mode: 0o600 })
      if (statSync(path).size < offset) throw new Error(`A part of ${file} is missing.`)
      truncateSync(path, offset)
      appendFileSync(path, Buffer.from(data, 'base64'))
      return null
    },

    async stock(attemptId, { shipment }) {
      const task = tasks.open(attemptId)
      if (!stockings.has(task)) task.save({ shipment, shippedAt: Date.now() })
      let stocking = stockings.get(task)
      stocking ??= cache.stock(attemptId, shipment, join(task.folder, 'sent.pack')).then(() => true)
      stockings.set(task, stocking)
      const isDone = await Promise.race([stocking, delay(LONGEST_WAIT, false)])
      if (isDone) stockings.delete(task)
      return { isDone }
    },

    async poll(attemptId, { seen, cancel }) {
      const task = tasks.find(attemptId)
      if (!task) return { ...NO_NEWS, hasJob: false, hindrance: null }
      if (cancel) task.cancel()
      // After a restart of the worker, this is what takes the run up again.
      tasks.run(task).catch(() => {})
      let news = readNews(task, seen)
      if (!isPressing(news)) {
        await nextChange(task)
        news = readNews(task, seen)
      }
      const hindrance = asStorageError(task.failure)?.message ?? null
      if (task.failure && !hindrance) throw task.failure
      return { ...news, hasJob: hasJob(attemptId), hindrance }
    },

    async get(attemptId, { offset }) {
      const pack = join(tasks.open(attemptId).folder, RETURNED_PACK)
      return readChunk(pack, offset, CHUNK_BYTES).toString('base64')
    },

    async release(attemptId) {
      const task = tasks.find(attemptId)
      if (task) await tasks.release(task)
      return null
    },
  }
  return <Name extends Method>({ method, attemptId, question }: Call<Name>) =>
    answers[method](attemptId, question)
}

async function nextChange(task: Task): Promise<void> {
  await new Promise<void>((resolve) => {
    const end = (): void => {
      clearTimeout(timer)
      stopListening()
      resolve()
    }
    const timer = setTimeout(end, LONGEST_WAIT)
    const stopListening = task.changed.on(end)
  })
  await delay(GATHER)
}
