// Adds one set-up to another, in memory.

import { isDeepStrictEqual } from 'node:util'
import type { Pair } from 'yaml'
import { freeName } from '../../protocol/names.ts'
import type { CliTypeImport } from '../../protocol/terminal-types.ts'
import { listSome } from '../../protocol/text.ts'
import { removeType } from './edits.ts'
import { mergeDirectories, replaceReferences } from './migrate.ts'
import { readyMadeBindings, readyMadeEntry } from './ready-made.ts'
import { typesNamed } from './resolve.ts'
import { removeField } from './rewrite.ts'
import { BINDINGS_FILE, entryOf, fieldsOf, type Setup, TYPES_FILE, type TypeBasics } from './setup.ts'
import { isBlank, keyOf, type YamlFile } from './yaml-file.ts'

const MERGED_KEYS = ['name', 'tools', 'bindings', 'workingDirectories']

/**
 * Both must be migrated. What the target has is kept, but for a ready-made type that nobody has edited, so a second
 * merge adds nothing.
 */
export function mergeSetup(target: Setup, source: Setup): CliTypeImport {
  const notes: string[] = []
  const added: string[] = []
  const kept = new Map<string, TypeBasics>()
  for (const type of source.types()) {
    const holder = makeRoomFor(type, source, target)
    if (holder) kept.set(type.id, holder)
    else added.push(copyType(type, source, target, notes))
  }
  const keptNames = [...kept.values()].map(({ displayName }) => displayName)
  if (kept.size > 0) notes.push(`The Profile keeps its own ${listSome(keptNames, 10)}.`)

  replaceReferences(source, (id) => kept.get(id)?.id)
  makeRoomForBindings(source, target)
  copyBindings(source, target)
  copyOtherKeys(source, target, notes)
  const directories = mergeDirectories(target, source.profile, source.profile.list('workingDirectories'))
  return { added, directories, notes }
}

/** The type of the target that is this one of the source. */
export function counterpartOf<Type extends TypeBasics>(type: TypeBasics, types: Type[]): Type | undefined {
  return types.find(
    ({ id, legacyKey }) => id === type.id || (legacyKey !== null && legacyKey === type.legacyKey),
  )
}

/** Gives the type that the target has in its place, if that must stay. */
function makeRoomFor(type: TypeBasics, source: Setup, target: Setup): TypeBasics | undefined {
  const types = target.types()
  const rivals = new Set([counterpartOf(type, types) ?? [], typesNamed(types, type.displayName)].flat())
  if (!isReadyMade(source, type.id)) {
    for (const { id } of rivals) if (isReadyMade(target, id)) removeType(target, id)
  }
  return counterpartOf(type, target.types())
}

function isReadyMade(setup: Setup, id: string): boolean {
  const { file, pair } = entryOf(setup, id)
  return isDeepStrictEqual(file.valueOf(pair.value), readyMadeEntry(id))
}

/** Gives its name. */
function copyType({ id, displayName }: TypeBasics, source: Setup, target: Setup, notes: string[]): string {
  const taken = target.types().map((other) => other.displayName)
  const name = freeName(displayName, taken)
  const { file, owner, pair } = entryOf(source, id)
  const copy = { ...target.placeForNew('tools', TYPES_FILE), pair: file.detachPair(owner, pair) }
  copy.owner.items.push(copy.pair)
  if (name !== displayName) {
    for (const key of ['displayName', 'name']) fieldsOf(copy).set(key, name)
    notes.push(`${displayName} came in as ${name}, since its name was taken.`)
  }
  return name
}

/** Usual bindings that nobody has edited give way to the source's own, and go with a type that has given way. */
function makeRoomForBindings(source: Setup, target: Setup): void {
  const offered = source
    .places('bindings', BINDINGS_FILE)
    .flatMap(({ file, owner }) => owner.items.filter((pair) => !areUsual(file, pair)).map(keyOf))
  const typeIds = target.types().map(({ id }) => id)
  for (const { file, owner } of target.places('bindings', BINDINGS_FILE)) {
    for (const id of owner.items.filter((pair) => areUsual(file, pair)).map(keyOf)) {
      if (offered.includes(id) || !typeIds.includes(id)) removeField(file, owner, id)
    }
  }
}

function areUsual(file: YamlFile, { value }: Pair): boolean {
  return isDeepStrictEqual(file.valueOf(value), readyMadeBindings())
}

function copyBindings(source: Setup, target: Setup): void {
  for (const { file, owner } of source.places('bindings', BINDINGS_FILE)) {
    const taken = target.places('bindings', BINDINGS_FILE).flatMap((place) => place.owner.items.map(keyOf))
    for (const pair of owner.items.filter((other) => !taken.includes(keyOf(other)))) {
      target.placeForNew('bindings', BINDINGS_FILE).owner.items.push(file.detachPair(owner, pair))
    }
  }
}

function copyOtherKeys({ profile: from }: Setup, { profile: to }: Setup, notes: string[]): void {
  const root = from.map()
  if (!root) return
  for (const pair of root.items) {
    const key = keyOf(pair)
    if (MERGED_KEYS.includes(key) || isBlank(pair.value)) continue
    const own = to.pairIn(to.map(), key)
    if (!own) to.ensureMap().items.push(from.detachPair(root, pair))
    else if (!isDeepStrictEqual(to.valueOf(own.value), from.valueOf(pair.value))) {
      notes.push(`The Profile keeps its own ${key}.`)
    }
  }
}
