import * as z from 'zod'

export type JsonSchema = z.core.JSONSchema.JSONSchema

/** What a zod schema accepts. Rules that are code, as in `.refine()`, are left out. */
export function schemaOfInput(schema: z.ZodType): JsonSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, { io: 'input', override: tidy })
  return converted
}

function tidy({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodTypes; jsonSchema: JsonSchema }): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum
  // The name of a format says more than the 300 characters of its pattern.
  if (jsonSchema.format) delete jsonSchema.pattern
  // zod drops the default of a value that it prepares before reading it. Only for text is that right: "true" may become true.
  const { def } = zodSchema._zod
  if (def.type === 'default' && jsonSchema.default === undefined && jsonSchema.type !== 'string')
    jsonSchema.default = def.defaultValue
}
