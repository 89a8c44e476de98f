import ts from 'typescript'
import { Stop } from '../../bootstrap/shell.mjs'
import type { JsonSchema } from '../json-schema.ts'
import type { Components } from './components.ts'
import { pathOf } from './source.ts'

const { TypeFlags } = ts

/** Turns a TypeScript type into the JSON Schema of what `JSON.stringify` makes of its values. */
export class TypeSchemas {
  readonly #checker: ts.TypeChecker
  readonly #components: Components

  constructor(checker: ts.TypeChecker, components: Components) {
    this.#checker = checker
    this.#components = components
  }

  of(type: ts.Type): JsonSchema {
    const symbol = nameOf(type)
    const declaration = symbol?.declarations?.[0]
    // The config's own JSON Schema is in a reply, and zod's type for that is endless.
    if (symbol?.name === 'JSONSchema') return { type: 'object' }
    if (!symbol || !declaration || !pathOf(declaration).startsWith('src/')) {
      return this.#convert(type)
    }
    return this.#components.refer(symbol.name, declaration, () => ({
      ...this.#descriptionOf(symbol),
      ...this.#convert(type),
    }))
  }

  #convert(type: ts.Type): JsonSchema {
    const checker = this.#checker
    if (type.flags & TypeFlags.Unknown) return {}
    if (type.flags & TypeFlags.Any)
      throw new Stop('Its reply holds `any`, or a type of a package. Declare that part in src/protocol/.')
    if (type.flags & TypeFlags.Never) return { not: {} }
    if (type.flags & TypeFlags.Null) return { type: 'null' }
    if (type.flags & TypeFlags.Boolean) return { type: 'boolean' }
    if (type.flags & TypeFlags.BooleanLiteral) return { const: type === checker.getTrueType() }
    if (type.isStringLiteral() || type.isNumberLiteral()) return { const: type.value }
    if (type.flags & TypeFlags.StringLike) return { type: 'string' }
    if (type.flags & TypeFlags.Number) return { type: 'number' }
    if (type.isUnion()) return this.#union(type)
    if (checker.isArrayLikeType(type))
      return { type: 'array', items: this.of(type.getNumberIndexType() as ts.Type) }
    if (type.flags & TypeFlags.NonPrimitive) return { type: 'object' }
    const isData = !type.getProperties().some((property) => property.flags & ts.SymbolFlags.Method)
    if (
      type.flags & (TypeFlags.Object | TypeFlags.Intersection) &&
      isData &&
      type.getCallSignatures().length === 0
    ) {
      return this.#object(type)
    }
    throw new Stop(`It replies with \`${checker.typeToString(type)}\`, which JSON can't hold.`)
  }

  #union(type: ts.UnionType): JsonSchema {
    // The compiler flattens `Status | null`, but keeps what was written as the union's origin.
    const { origin } = type as { origin?: ts.Type }
    const members = (origin?.isUnion() ? origin : type).types.filter(
      ({ flags }) => !(flags & TypeFlags.Undefined),
    )
    // The compiler orders a union by when it first met each member, which any edit may change.
    const label = (member: ts.Type): string =>
      `${member.flags & TypeFlags.Null ? 1 : 0}${this.#checker.typeToString(member)}`
    const options = members.sort((a, b) => (label(a) < label(b) ? -1 : 1)).map((member) => this.of(member))
    return anyOf(options)
  }

  /** What an interface inherits is referred to, not repeated. */
  #object(type: ts.Type): JsonSchema {
    const bases = (type.getBaseTypes() ?? []).filter(nameOf)
    const inherited = new Set(bases.flatMap((base) => base.getProperties()))
    const schema: JsonSchema = { type: 'object' }
    if (bases.length > 0) schema.allOf = bases.map((base) => this.of(base))

    const properties: Record<string, JsonSchema> = {}
    const required: string[] = []
    for (const property of type.getProperties().toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      const value = this.#checker.getTypeOfSymbol(property)
      if (inherited.has(property) || value.flags & TypeFlags.Undefined) continue
      const converted = this.of(value)
      const description = this.#descriptionOf(property)
      properties[property.name] = description ? { ...description, ...converted } : converted
      if (!this.#checker.isTypeAssignableTo(this.#checker.getUndefinedType(), value))
        required.push(property.name)
    }
    if (Object.keys(properties).length > 0) schema.properties = properties
    if (required.length > 0) schema.required = required
    const others = type.getStringIndexType() ?? type.getNumberIndexType()
    if (others) schema.additionalProperties = this.of(others)
    return schema
  }

  #descriptionOf(symbol: ts.Symbol): { description: string } | undefined {
    if (!symbol.declarations?.every((declaration) => pathOf(declaration).startsWith('src/'))) return undefined
    const description = ts
      .displayPartsToString(symbol.getDocumentationComment(this.#checker))
      .replace(/\s+/g, ' ')
    return description ? { description } : undefined
  }
}

/** The alias or interface that a type was declared as. An instance of a generic one has no name of its own. */
function nameOf(type: ts.Type): ts.Symbol | undefined {
  if (type.aliasSymbol) return type.aliasTypeArguments ? undefined : type.aliasSymbol
  return type.isClassOrInterface() ? type.symbol : undefined
}

/** The shortest schema that allows each of `options`. */
function anyOf(options: JsonSchema[]): JsonSchema {
  const values = options.flatMap((option) => (option.const === undefined ? [] : [option.const]))
  const rest = options.filter((option) => option.const === undefined)
  const isBoolean = values.includes(true) && values.includes(false)
  const literals = values.filter((value) => !isBoolean || typeof value !== 'boolean')
  const merged: JsonSchema[] = [
    ...(literals.length > 0 ? [{ enum: literals }] : []),
    ...(isBoolean ? [{ type: 'boolean' as const }] : []),
    ...rest,
  ]
  if (merged.length === 1 && merged[0]) return merged[0]
  const areBare = merged.every((option) => Object.keys(option).join() === 'type')
  return areBare ? ({ type: merged.map(({ type }) => type) } as unknown as JsonSchema) : { anyOf: merged }
}
