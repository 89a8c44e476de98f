import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync, renameSync } from 'node:fs'
import { isMap, isScalar, isSeq, type Node, type YAMLSeq } from 'yaml'
import { HelmError } from '../../protocol/errors.ts'
import { freeName } from '../../protocol/names.ts'
import { isUuid } from '../../protocol/values.ts'
import { contentsOf } from './contents.ts'
import { swapIn } from './file-swap.ts'
import { typesMatching } from './resolve.ts'
import {
  BINDINGS_FILE,
  type Entry,
  fieldsOf,
  OLD_DIRECTORIES_FILE,
  OLD_TOOLS_FILE,
  RECORD_FILES,
  readDirectories,
  type Setup,
  typeOf,
  unwrapped,
} from './setup.ts'
import { keyOf, rekey, type YamlFile } from './yaml-file.ts'

/** Migrates the files of a Profile. When any step before the swap fails, none has changed. */
export function migrateFiles(setup: Setup): void {
  migrate(setup)
  const [problem] = setup.problems
  if (problem && setup.isChanged) throw new HelmError('invalid_config', problem)
  contentsOf(setup)
  swapIn(setup.changes())
  for (const name of [OLD_TOOLS_FILE, OLD_DIRECTORIES_FILE]) {
    const old = setup.files.get(name)
    // Not deleted, since an entry that the Profile had already was not taken from it.
    if (old) renameSync(old.path, freeBackupPath(old.path))
  }
}

/** An earlier backup is replaced only by the same bytes. */
function freeBackupPath(path: string): string {
  const isTaken = (other: string): boolean =>
    existsSync(other) && !readFileSync(other).equals(readFileSync(path))
  let candidate = `${path}.bak`
  for (let number = 2; isTaken(candidate); number++) candidate = `${path}.${number}.bak`
  return candidate
}

/** In memory only. `known` has the ids that slugs stand for elsewhere. */
export function migrate(setup: Setup, known: ReadonlyMap<string, string> = new Map()): void {
  mergeOldTools(setup)
  const oldDirectories = setup.files.get(OLD_DIRECTORIES_FILE)
  if (oldDirectories) mergeDirectories(setup, oldDirectories, directoriesIn(oldDirectories))

  const ids = new Map([...known, ...idsBySlug(setup)])
  for (const entry of setup.entries()) identify(entry, ids)
  const types = setup.types()
  replaceReferences(setup, (reference) => typesMatching(types, reference)[0]?.id)
}

export function idsBySlug(setup: Setup): Map<string, string> {
  const types = setup.entries().map(typeOf).toReversed()
  return new Map(types.flatMap(({ id, legacyKey }) => (legacyKey && isUuid(id) ? [[legacyKey, id]] : [])))
}

/** Gives how many were new. */
export function mergeDirectories(setup: Setup, source: YamlFile, list: YAMLSeq | null): number {
  const known = new Set(setup.directories().map(({ path }) => path))
  const before = known.size
  for (const [index, { path }] of readDirectories(source, list, 'directories').entries()) {
    if (known.has(path)) continue
    known.add(path)
    setup.profile.ensureList('workingDirectories').items.push(source.detach(list?.items[index] as Node))
  }
  return known.size - before
}

/** Puts ids in place of the references to types. A reference that names no type stays. */
export function replaceReferences(setup: Setup, idOf: (reference: string) => string | undefined): void {
  for (const { owner } of setup.places('bindings', BINDINGS_FILE)) {
    for (const pair of owner.items) {
      const id = idOf(keyOf(pair))
      if (id && !owner.has(id)) rekey(pair, id)
    }
  }
  for (const [name, key] of Object.entries(RECORD_FILES)) {
    const { contents } = setup.files.get(name)?.document ?? {}
    const rows = isMap(contents) ? contents.get(key) : null
    for (const row of isSeq(rows) ? rows.items : []) {
      const reference = isMap(row) ? row.get('cliType', true) : null
      if (isScalar(reference)) reference.value = idOf(String(reference.value)) ?? reference.value
    }
  }
}

function identify(entry: Entry, ids: Map<string, string>): void {
  const { pair, owner } = entry
  const key = keyOf(pair)
  const fields = fieldsOf(entry)
  const written = String(fields.get('id'))
  if (isUuid(key)) {
    if (written !== key) fields.set('id', key)
    return
  }

  // An entry that was copied by hand comes with its original's id.
  const candidates = [written, ids.get(key) ?? '']
  const id = candidates.find((candidate) => isUuid(candidate) && !owner.has(candidate)) ?? randomUUID()
  const displayName = nameOf(entry)
  fields.set('id', id)
  fields.set('legacyKey', key)
  fields.set('displayName', displayName)
  fields.set('name', displayName)
  rekey(pair, id)
  ids.set(key, id)
}

/** Its own name only: one that `<<` brings in is another type's. */
function nameOf(entry: Entry): string {
  const fields = fieldsOf(entry)
  return String(fields.get('displayName') || fields.get('name') || keyOf(entry.pair))
}

function mergeOldTools(setup: Setup): void {
  const old = setup.files.get(OLD_TOOLS_FILE)
  const tools = old && unwrapped(old, 'tools')
  if (!old || !tools) return
  const taken = setup.entries().flatMap((entry) => [keyOf(entry.pair), typeOf(entry).legacyKey])
  for (const pair of tools.items) {
    const { legacyKey } = typeOf({ file: old, owner: tools, pair })
    if ([keyOf(pair), legacyKey].some((key) => key && taken.includes(key))) continue
    const entry = {
      file: setup.profile,
      owner: setup.profile.ensureMap('tools'),
      pair: old.detachPair(tools, pair),
    }
    const name = nameOf(entry)
    const free = freeName(name, setup.entries().map(nameOf))
    if (free !== name) for (const key of ['displayName', 'name']) fieldsOf(entry).set(key, free)
    entry.owner.items.push(entry.pair)
  }
}

function directoriesIn(file: YamlFile): YAMLSeq | null {
  if (!isMap(file.document.contents)) return file.list()
  const key = file
    .map()
    ?.items.map(keyOf)
    .find((written) => /^(working)?directories$/i.test(written))
  return key ? file.list(key) : null
}
