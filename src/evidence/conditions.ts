/**
 * The WHERE clause for the keys of a filter that are set. A condition's `?` takes its key's text; a condition without
 * one is switched on by `true`.
 */
export function toSql<Filter extends object>(
  conditions: Record<keyof Filter, string>,
  filter: Filter,
): [where: string, values: string[]] {
  const keys = (Object.keys(conditions) as (keyof Filter)[]).filter((key) => filter[key])
  const values = keys.map((key): unknown => filter[key]).filter((value) => typeof value === 'string')
  return [keys.map((key) => `(${conditions[key]})`).join(' AND '), values]
}
