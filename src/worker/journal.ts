import { appendFileSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import type { Journal, KeyedActivity, Progress } from '../execution/job.ts'
import { readIfExists } from '../platform/files.ts'

type Entry = { record: Progress } | { emit: KeyedActivity[] }

/** A worker's journal: a line in a file for each write. */
export class FileJournal implements Journal {
  readonly folder: string
  readonly activities: KeyedActivity[] = []
  progress: Progress = {}
  /** How many records it has had. */
  revision = 0
  readonly #path: string
  readonly #keys = new Set<string>()
  readonly #onChange: () => void

  constructor(attemptFolder: string, onChange: () => void) {
    this.folder = join(attemptFolder, 'steps')
    this.#path = join(attemptFolder, 'journal.jsonl')
    this.#onChange = onChange
    const lines = (readIfExists(this.#path) ?? '').split('\n')
    // A crash may have cut the last line short.
    if (lines.pop()) truncateSync(this.#path, Buffer.byteLength(lines.map((line) => `${line}\n`).join('')))
    for (const line of lines) this.#apply(JSON.parse(line))
  }

  record(patch: Progress): void {
    this.#append({ record: patch })
  }

  emit(activities: readonly KeyedActivity[]): void {
    const unseen = activities.filter(([key]) => !this.#keys.has(key))
    if (unseen.length > 0) this.#append({ emit: unseen })
  }

  #append(entry: Entry): void {
    appendFileSync(this.#path, `${JSON.stringify(entry)}\n`, { mode: 0o600 })
    this.#apply(entry)
    this.#onChange()
  }

  #apply(entry: Entry): void {
    if ('record' in entry) {
      this.progress = { ...this.progress, ...entry.record }
      this.revision++
      return
    }
    for (const [key] of entry.emit) this.#keys.add(key)
    this.activities.push(...entry.emit)
  }
}
