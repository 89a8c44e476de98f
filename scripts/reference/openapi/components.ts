import { basename, dirname } from 'node:path'
import type ts from 'typescript'
import { Stop } from '../../bootstrap/shell.mjs'
import type { JsonSchema } from '../json-schema.ts'
import { pathOf } from './source.ts'

const SCHEMAS = '#/components/schemas/'
const VAGUE_WORDS = ['protocol', 'routes', 'feature', 'requests']

interface Component {
  name: string
  path: string
  schema: JsonSchema
}

/** The named schemas of the document, one for each type or zod constant. */
export class Components {
  /** By file and name. Until every name is known, a reference holds this key. */
  readonly #components = new Map<string, Component>()
  readonly #responses = new Map<string, object>()

  refer(name: string, declaration: ts.Node, convert: () => JsonSchema): JsonSchema {
    const path = pathOf(declaration)
    const key = `${path}#${name}`
    if (!this.#components.has(key)) {
      // It is listed before it is converted, since a type may refer to itself.
      const component = { name: pascalCase(name), path, schema: {} }
      this.#components.set(key, component)
      component.schema = convert()
    }
    return { $ref: `${SCHEMAS}${key}` }
  }

  schemas(): Record<string, object> {
    return byName([...this.#components].map(([key, { schema }]) => [this.#nameOf(key), schema]))
  }

  /** Many routes reply with the same type, and share the response that holds it. */
  referToResponse(schemaReference: string, response: object): object {
    const key = schemaReference.slice(SCHEMAS.length)
    this.#responses.set(key, response)
    return { $ref: `#/components/responses/${key}` }
  }

  responses(): Record<string, object> {
    return byName([...this.#responses].map(([key, response]) => [this.#nameOf(key), response]))
  }

  /** The document as JSON, with each reference in its final form. */
  stringify(document: object): string {
    return JSON.stringify(document, (field, value) =>
      field === '$ref' ? value.replace(/src\/.+/, (key: string) => this.#nameOf(key)) : value,
    )
  }

  /** Namesakes are told apart by their files. */
  #nameOf(key: string): string {
    const { name, path } = this.#components.get(key) as Component
    const isShared = [...this.#components.values()].some(
      (other) => other.name === name && other.path !== path,
    )
    return isShared && scopeOf(path) ? `${scopeOf(path)}.${name}` : name
  }
}

function byName(entries: [string, object][]): Record<string, object> {
  const sorted = entries.toSorted(([a], [b]) => (a < b ? -1 : 1))
  const repeated = sorted.find(([name], index) => name === sorted[index + 1]?.[0])
  if (repeated) throw new Stop(`Two schemas would be named ${repeated[0]}. Rename one of them.`)
  return Object.fromEntries(sorted)
}

/** `src/fleet/exec/feature.ts` gives `exec`, and `src/protocol/ledger/tasks.ts` gives `ledger-tasks`. */
function scopeOf(path: string): string {
  const words = [basename(dirname(path)), ...basename(path, '.ts').split('-')]
  return [...new Set(words)].filter((word) => !VAGUE_WORDS.includes(word)).join('-')
}

export function pascalCase(text: string): string {
  return text
    .split(/[^a-z\d]+/i)
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join('')
}
