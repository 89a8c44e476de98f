// YAML as people write it, held against a schema: in any letter case, with numbers as text and blanks for nothing.
import { distance } from 'fastest-levenshtein'
import { isMap, isScalar, isSeq, type Pair, type YAMLMap } from 'yaml'
import * as z from 'zod'
import { isObject } from '../../platform/json.ts'
import { describeIssue, plainMessages } from '../../platform/validation.ts'
import { isMerge, keyOf, rekey, type YamlFile } from './yaml-file.ts'

/** What a schema expects at one place. */
export interface Shape {
  scalar?: 'text' | 'number' | 'flag'
  /** The only values that it may have. */
  words?: string[]
  fields?: Map<string, Shape>
  /** Of each entry of a list, or of a map with keys of the writer's choice. */
  entry?: Shape
  /** The forms that it may take, each told by its `action`. */
  forms?: Shape[]
}

const OTHER_NAMES = new Map([
  ['guide', 'xbox'],
  ['sequence-list', 'prompt-tree'],
])

const FLAGS = new Map([
  ...['true', 'yes', 'on'].map((word) => [word, true] as const),
  ...['false', 'no', 'off'].map((word) => [word, false] as const),
])

/** A refusal names the file and the line. `path` leads to the node, for the reader and for a form. */
export function parseNode<Value>(
  file: YamlFile,
  schema: z.ZodType<Value>,
  node: unknown,
  path: PropertyKey[],
): Value {
  const result = schema.safeParse(conform(file.valueOf(node), shapeOf(schema)), { error: plainMessages })
  if (result.success) return result.data
  const [found] = result.error.issues as [z.core.$ZodIssue]
  const issue = { ...found, path: [...path, ...found.path] }
  const place = file.nearest(node, found.path)
  const error = file.refuse(`${describeIssue(issue, 'It')}.${adviceOn(found, file.valueOf(node))}`, place)
  error.extra.issues = [{ path: issue.path, message: issue.message }]
  throw error
}

export function shapeOf(schema: z.core.$ZodType): Shape {
  if (schema instanceof z.ZodObject) {
    return { fields: new Map(Object.entries(schema.shape).map(([key, field]) => [key, shapeOf(field)])) }
  }
  if (schema instanceof z.ZodArray) return { entry: shapeOf(schema.element) }
  if (schema instanceof z.ZodUnion) {
    const forms = schema.options.map(shapeOf)
    return { ...forms.reduce(either), forms }
  }
  if (schema instanceof z.ZodEnum) return { words: schema.options.map(String) }
  if (schema instanceof z.ZodLiteral) return { words: [...schema.values].map(String) }
  if (schema instanceof z.ZodString) return { scalar: 'text' }
  if (schema instanceof z.ZodNumber) return { scalar: 'number' }
  if (schema instanceof z.ZodBoolean) return { scalar: 'flag' }
  if (schema instanceof z.ZodPipe)
    return shapeOf(schema.in instanceof z.ZodTransform ? schema.out : schema.in)
  const { innerType } = schema._zod.def as { innerType?: z.core.$ZodType }
  return innerType ? shapeOf(innerType) : {}
}

export function withFields(fields: Record<string, Shape>): Shape {
  return { fields: new Map(Object.entries(fields)) }
}

export function either(first: Shape, second: Shape): Shape {
  if (first.words && second.words) return { words: [...first.words, ...second.words] }
  if (!first.fields || !second.fields) return { ...second, ...first }
  const fields = new Map(first.fields)
  for (const [key, shape] of second.fields) fields.set(key, either(fields.get(key) ?? {}, shape))
  return { fields }
}

/** The known word that this is in another letter case, or by another name. */
export function spellingOf(written: string, known: Iterable<string>): string | undefined {
  const lowered = written.trim().toLowerCase()
  const names = [lowered, OTHER_NAMES.get(lowered)]
  return [...known].find((word) => names.includes(word.toLowerCase()))
}

/** Gives keys and words their usual letter case, in place. Returns a remark on each key that looks misspelt. */
export function respell(file: YamlFile, written: unknown, shape: Shape): string[] {
  const node = file.resolve(written)
  if (isScalar(node) && shape.words) node.value = spellingOf(String(node.value), shape.words) ?? node.value
  if (isSeq(node)) return node.items.flatMap((item) => respell(file, item, shape.entry ?? {}))
  if (!isMap(node)) return []
  return node.items.flatMap((pair) => {
    if (isMerge(pair)) return file.mergedBy(pair).flatMap((merged) => respell(file, merged, shape))
    if (shape.fields) return respellField(file, node, pair, shape.fields)
    return shape.entry ? respell(file, pair.value, shape.entry) : []
  })
}

/** The value as the schema wants it. Keys that it does not know are left out. */
function conform(value: unknown, shape: Shape): unknown {
  const { scalar, words, fields, entry } = formOf(value, shape)
  if (value === null) return undefined
  if (Array.isArray(value)) return value.map((item) => conform(item, entry ?? {}))
  if (isObject(value) && fields) {
    const conformed = Object.entries(value).flatMap(([written, field]) => {
      const key = spellingOf(written, fields.keys())
      return key && field !== null ? [[key, conform(field, fields.get(key) ?? {})]] : []
    })
    return Object.fromEntries(conformed)
  }
  if (typeof value === 'boolean') return scalar === 'text' ? String(value) : value
  if (typeof value !== 'string') return value
  if (scalar === 'number') return numberIn(value) ?? value
  if (scalar === 'flag') return FLAGS.get(value.trim().toLowerCase()) ?? value
  return spellingOf(value, words ?? []) ?? value
}

/** The usual causes of a value that is missing or of the wrong type. */
function adviceOn(issue: z.core.$ZodIssue, whole: unknown): string {
  const key = String(issue.path.at(-1))
  const owner = issue.path.slice(0, -1).reduce((value, step) => Object(value)[step], whole)
  if (issue.code !== 'invalid_type' || !isObject(owner)) return ''
  if (issue.expected === 'string' && isObject(owner[key]))
    return ' Put quotes around text that begins with a brace.'
  const typo = key in owner ? undefined : Object.keys(owner).find((written) => isTypoOf(written, key))
  return typo ? ` Is "${typo}" misspelt?` : ''
}

function formOf(value: unknown, shape: Shape): Shape {
  const action = isObject(value) ? String(value.action) : ''
  return shape.forms?.find(({ fields }) => spellingOf(action, fields?.get('action')?.words ?? [])) ?? shape
}

function numberIn(text: string): number | null {
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text.trim()) ? Number(text) : null
}

function respellField(file: YamlFile, owner: YAMLMap, pair: Pair, fields: Map<string, Shape>): string[] {
  const written = keyOf(pair)
  const key = spellingOf(written, fields.keys())
  if (!key) {
    const meant = [...fields.keys()].find((known) => isTypoOf(written, known))
    return meant ? [file.at(pair.key, `"${written}" is ignored. Did you mean "${meant}"?`)] : []
  }
  if (key !== written) {
    if (owner.has(key)) throw file.refuse(`"${written}" repeats "${key}". Remove one of them.`, pair.key)
    rekey(pair, key)
  }
  return respell(file, pair.value, fields.get(key) ?? {})
}

/** Stricter than a suggestion, since a file may well have short keys of its own. */
function isTypoOf(written: string, known: string): boolean {
  const [first = '', second = ''] = [written, known].map((word) => word.toLowerCase())
  const isShuffled = [...first].sort().join('') === [...second].sort().join('')
  return distance(first, second) <= (first.length > 5 || isShuffled ? 2 : 1)
}
