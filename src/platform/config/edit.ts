import { isDeepStrictEqual } from 'node:util'
import { applyEdits, findNodeAtLocation, type JSONPath, modify, parseTree } from 'jsonc-parser'
import { isObject } from './parse.ts'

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
  if (after === undefined && !isWritten(text, path)) return text
  return setValue(text, path, after)
}

/** Projects and knowledge providers are matched by name, so each keeps its own comments. */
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

function nameOf(record: { slug?: string; id?: string }): string | undefined {
  return record.slug ?? record.id
}

function isRecordList(value: unknown): value is object[] {
  return Array.isArray(value) && value.length > 0 && value.every(isObject)
}

function isWritten(text: string, path: JSONPath): boolean {
  const tree = parseTree(text, [], { allowTrailingComma: true })
  return tree !== undefined && findNodeAtLocation(tree, path) !== undefined
}

function setValue(text: string, path: JSONPath, value: unknown): string {
  const formattingOptions = { insertSpaces: !/^\t/m.test(text), tabSize: 2, eol: '\n' }
  return applyEdits(text, modify(text, path, value, { formattingOptions }))
}
