import { isDeepStrictEqual } from 'node:util'
import type { JSONPath } from 'jsonc-parser'
import { isObject } from '../json.ts'
import { isWritten, setValue } from './jsonc-edit.ts'

/** `parsed` without the defaults that were filled in, so that a key which was left out is removed from the file. */
export function asSubmitted(parsed: unknown, submitted: unknown): unknown {
  if (Array.isArray(parsed) && Array.isArray(submitted)) {
    return parsed.map((entry, index) => asSubmitted(entry, submitted[index]))
  }
  if (!isObject(parsed) || !isObject(submitted)) return parsed
  const given = Object.keys(parsed).filter((key) => submitted[key] !== undefined)
  return Object.fromEntries(given.map((key) => [key, asSubmitted(parsed[key], submitted[key])]))
}

/** Writes only what differs between two configs, so that comments, `~` paths and unset defaults stay. */
export function rewriteConfig(text: string, before: unknown, after: unknown, path: JSONPath = []): string {
  if (isDeepStrictEqual(before, after)) return text
  if (isObject(before) && isObject(after)) {
    const keys = new Set([...Object.keys(before), ...Object.keys(after)])
    return [...keys].reduce(
      (edited, key) => rewriteConfig(edited, before[key], after[key], [...path, key]),
      text,
    )
  }
  if (isRecordList(before) && isRecordList(after) && isWritten(text, path)) {
    return rewriteRecords(text, before, after, path)
  }
  return setValue(text, path, after)
}

/** Projects and providers are matched by name, so each keeps its own comments. */
function rewriteRecords(text: string, before: object[], after: object[], path: JSONPath): string {
  const wanted = after.map(nameOf)
  const kept = before.filter((record) => wanted.includes(nameOf(record)))
  if (kept.some((record, index) => nameOf(record) !== wanted[index])) return setValue(text, path, after)

  let edited = text
  for (const [index, record] of [...before.entries()].reverse()) {
    if (!kept.includes(record)) edited = setValue(edited, [...path, index], undefined)
  }
  for (const [index, record] of after.entries()) {
    edited = rewriteConfig(edited, kept[index], record, [...path, index])
  }
  return edited
}

export function nameOf(record: { slug?: string; id?: string; type?: string }): string | undefined {
  return record.slug ?? record.id ?? record.type
}

function isRecordList(value: unknown): value is object[] {
  return Array.isArray(value) && value.length > 0 && value.every(isObject)
}
