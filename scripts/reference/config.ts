import { configSchema } from '../../src/protocol/config.ts'
import { formatCount } from '../../src/protocol/text.ts'
import { Stop } from '../bootstrap/shell.mjs'
import { type JsonSchema, schemaOfInput } from './json-schema.ts'
import { code, page, prose, table } from './markdown.ts'

const INTRODUCTION = `Every key of \`helm.config.json\`. [Config](../config.md) says where the file lives and how to change it.
A key is optional unless it says otherwise. \`[]\` stands for each entry of a list.`

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  integer: 'whole number',
  boolean: 'true or false',
}

interface Key {
  path: string
  schema: JsonSchema
  isRequired: boolean
}

export function configReference(): string {
  const sections = keysOf(schemaOfInput(configSchema), '').flatMap((key) => [
    `## ${code(key.path)}`,
    ...describeSection(key),
  ])
  return page('Config reference', 'the schemas in src/protocol/config.ts', [INTRODUCTION, ...sections])
}

function describeSection({ path, schema }: Key): string[] {
  const entry = entryOf(schema)
  const prefix = entry ? `${path}[].` : `${path}.`
  const meaning = schema.properties ? prose(schema.description ?? '') : descriptionOf(path, schema)
  const lead = entry ? `${meaning} A list of ${boundsOf(schema) || 'any length'}.` : meaning
  const forms = (entry ?? schema).oneOf
  if (!forms) return [lead, tableOf(keysOf(entry ?? schema, prefix))]
  // The lone `provider` has the keys of an entry of `providers`.
  if (!entry) return [lead]
  const tables = forms.flatMap((form) => {
    const keys = keysOf(form, prefix)
    const type = keys.find((key) => key.schema.const)?.schema.const
    return [`### ${code(path)} of the type ${code(String(type))}`, tableOf(keys)]
  })
  return [lead, ...tables]
}

function keysOf({ properties = {}, required = [] }: JsonSchema, prefix: string): Key[] {
  return Object.entries(properties).map(([name, schema]) => ({
    path: `${prefix}${name}`,
    schema: schema as JsonSchema,
    isRequired: required.includes(name),
  }))
}

/** A group has no row of its own, and a list of groups has one before those of its entries. */
function withNestedKeys(key: Key): Key[] {
  const { path, schema } = key
  if (schema.properties) return keysOf(schema, `${path}.`).flatMap(withNestedKeys)
  return [key, ...keysOf(entryOf(schema) ?? {}, `${path}[].`).flatMap(withNestedKeys)]
}

function tableOf(keys: Key[]): string {
  const rows = keys.flatMap(withNestedKeys).map(({ path, schema, isRequired }) => {
    const usual = schema.default === undefined ? '' : code(JSON.stringify(schema.default))
    return [
      code(path),
      typeOf(schema),
      isRequired ? 'required' : usual,
      boundsOf(schema),
      descriptionOf(path, schema),
    ]
  })
  return rows.length > 0 ? table(['Key', 'Type', 'Default', 'Bounds', 'Meaning'], rows) : ''
}

function descriptionOf(path: string, { description }: JsonSchema): string {
  if (description) return prose(description)
  throw new Stop(`The config key ${path} has no description. Give its schema a \`.describe('…')\`.`)
}

function entryOf(schema: JsonSchema): JsonSchema | undefined {
  return schema.items as JsonSchema | undefined
}

function typeOf(schema: JsonSchema): string {
  const entry = entryOf(schema)
  const values = schema.const === undefined ? schema.enum : [schema.const]
  if (values) return values.map((value) => code(String(value))).join(', ')
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' or ')
  if (entry) return `list of ${entry.properties ? 'objects' : typeOf(entry).replace(/number$/, 'numbers')}`
  if (schema.type === 'object') return `${typeOf(schema.additionalProperties as JsonSchema)} by name`
  if (schema.format) return schema.format === 'uri' ? 'URL' : schema.format
  return [schema.type ?? []]
    .flat()
    .map((type) => TYPE_NAMES[type] ?? type)
    .join(' or ')
}

function boundsOf(schema: JsonSchema): string {
  const { minimum, exclusiveMinimum, maximum, minItems, maxItems, maxLength, anyOf = [] } = schema
  const entry = entryOf(schema)
  const bounds = [
    typeof exclusiveMinimum === 'number' && `more than ${exclusiveMinimum}`,
    range(minimum, maximum, ''),
    range(minItems, maxItems, ' entries'),
    range(undefined, maxLength, ' characters'),
    entry && boundsOf(entry).replace(/.+/, '$& each'),
    ...anyOf.map(boundsOf),
  ]
  return bounds.filter(Boolean).join(', ')
}

function range(least: number | undefined, most: number | undefined, unit: string): string {
  if (most === undefined) return least === undefined ? '' : `${formatCount(least)} or more${unit}`
  return `${least === undefined ? 'up' : formatCount(least)} to ${formatCount(most)}${unit}`
}
