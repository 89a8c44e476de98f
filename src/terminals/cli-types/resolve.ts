import { didYouMean } from '../../platform/suggest.ts'
import { isSameName, requireOne } from '../../protocol/names.ts'
import type { CliType } from '../../protocol/terminal-types.ts'
import { listSome } from '../../protocol/text.ts'

type Named = Pick<CliType, 'id' | 'legacyKey' | 'displayName'>

/** The one way from a reference to a type. */
export function resolveType<Type extends Named>(types: Type[], reference: string): Type {
  return requireOne([typesMatching(types, reference)], {
    none() {
      const names = types.map(({ displayName }) => displayName)
      const known =
        didYouMean(reference, names) || (names.length > 0 ? ` There is ${listSome(names, 10)}.` : '')
      return `The CLI type "${reference}" is unknown.${known} \`helm term types add\` makes one.`
    },
    several: (named) =>
      `Several CLI types are named "${reference}". Use an id: ${named.map(({ id }) => id).join(', ')}.`,
  })
}

/** By id, else by legacy key, else by name in any letter case, else by id or key in any letter case. */
export function typesMatching<Type extends Named>(types: Type[], reference: string): Type[] {
  const exact =
    types.find(({ id }) => id === reference) ?? types.find(({ legacyKey }) => legacyKey === reference)
  if (exact) return [exact]
  const named = typesNamed(types, reference)
  if (named.length > 0) return named
  return types.filter(({ id, legacyKey }) => [id, legacyKey ?? id].some((key) => isSameName(key, reference)))
}

export function typesNamed<Type extends Named>(types: Type[], name: string): Type[] {
  return types.filter(({ displayName }) => isSameName(displayName, name))
}

/** The type that a terminal had. One that was removed, or left in another Profile, gives way to its namesake. */
export function formerType<Type extends Named>(
  types: Type[],
  former: { id: string; name: string },
): Type | undefined {
  // An imported terminal may have a legacy key for an id.
  const exact = types.find(({ id, legacyKey }) => [id, legacyKey].includes(former.id))
  return exact ?? typesNamed(types, former.name)[0]
}
