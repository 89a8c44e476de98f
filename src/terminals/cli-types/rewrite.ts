// Writes only what differs between two values, so that the rest keeps its comments, its style and its unknown keys.
import { isDeepStrictEqual } from 'node:util'
import { isAlias, isMap, isNode, isScalar, isSeq, type Node, type YAMLMap, type YAMLSeq } from 'yaml'
import { isObject, type JsonObject } from '../../platform/json.ts'
import { asBlock, type YamlFile } from './yaml-file.ts'

/** `before` is what the map reads as now. A key that `after` lacks, or has as null, is removed. */
export function rewriteFields(file: YamlFile, map: YAMLMap, before: JsonObject, after: JsonObject): void {
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const value = after[key] ?? null
    if (isDeepStrictEqual(before[key] ?? null, value)) continue
    if (value === null || (Array.isArray(value) && value.length === 0)) removeField(file, map, key)
    else asBlock(map).set(key, rewritten(file, ownField(file, map, key), before[key], value))
  }
}

/** A value that `<<` brings in has to be overridden. */
export function removeField(file: YamlFile, map: YAMLMap, key: string): void {
  file.expandAliasesOf(map.get(key, true))
  map.delete(key)
  if (file.pairIn(map, key)) map.set(key, null)
}

/** What an alias or `<<` brings in is copied, so that a change here changes nothing elsewhere. */
function ownField(file: YamlFile, map: YAMLMap, key: string): unknown {
  const value = file.pairIn(map, key)?.value
  return isNode(value) && !map.has(key) ? file.detach(value) : value
}

function rewritten(file: YamlFile, written: unknown, before: unknown, after: unknown): Node {
  const node = isAlias(written) ? file.detach(written) : written
  if (Array.isArray(after)) {
    const list = isSeq(node) ? node : (file.inPlaceOfBlank(node, []) as YAMLSeq)
    rewriteList(file, list, Array.isArray(before) ? before : [], after)
    return list
  }
  if (isObject(after)) {
    const map = isMap(node) ? node : (file.inPlaceOfBlank(node, {}) as YAMLMap)
    rewriteFields(file, map, isObject(before) ? before : {}, after)
    return map
  }
  // The files are read without number tags, and so written without them.
  const value = typeof after === 'number' ? String(after) : after
  return isScalar(node) ? Object.assign(node, { value, source: undefined }) : file.document.createNode(value)
}

function rewriteList(file: YamlFile, list: YAMLSeq, before: unknown[], after: unknown[]): void {
  const origins = originsOf(before, after)
  const [first] = list.items
  // The parser gives the comment above the first entry to the list.
  if (origins.indexOf(0) > 0 && isNode(first)) {
    first.commentBefore = list.commentBefore ?? null
    list.commentBefore = null
  }
  // An alias must not come to stand before its anchor, or lose it.
  if (before.some((_, index) => origins[index] !== index)) file.expandAliasesOf(list)
  const nodes = asBlock(list).items
  list.items = after.map((value, index) => {
    const origin = origins[index] ?? -1
    const isKept = nodes[origin] && isDeepStrictEqual(before[origin], value)
    return isKept ? nodes[origin] : rewritten(file, nodes[origin], before[origin], value)
  })
}

/** For each entry of `after`, the index of the one that it was: an equal one, else the likest that is left, else -1. */
function originsOf(before: unknown[], after: unknown[]): number[] {
  const pairings = after
    .flatMap((value, to) => before.map((old, from) => ({ from, to, changes: countChanges(old, value) })))
    .sort((a, b) => a.changes - b.changes || Math.abs(a.from - a.to) - Math.abs(b.from - b.to))
  const origins = after.map(() => -1)
  for (const { from, to } of pairings) if (origins[to] === -1 && !origins.includes(from)) origins[to] = from
  return origins
}

function countChanges(before: unknown, after: unknown): number {
  if (!isObject(before) || !isObject(after)) return isDeepStrictEqual(before, after) ? 0 : 1
  const keys = new Set([...Object.keys(before), ...Object.keys(after)])
  return [...keys].filter((key) => !isDeepStrictEqual(before[key] ?? null, after[key] ?? null)).length
}
