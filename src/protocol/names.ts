// How people refer to what they have named.
import { HelmError } from './errors.ts'

interface Refusals<Entry> {
  none(): string
  several(matches: Entry[]): string
}

/** `ways` has the matches of each way to read a reference, such as an id and then a name. The first that has any decides. */
export function requireOne<Entry>(ways: Entry[][], refusals: Refusals<Entry>): Entry {
  const matches = ways.find((found) => found.length > 0) ?? []
  const [match] = matches
  if (match === undefined) throw new HelmError('not_found', refusals.none())
  if (matches.length > 1) throw new HelmError('invalid_input', refusals.several(matches))
  return match
}

/** Whatever their letter case, their Unicode form, or the space around them. */
export function isSameName(first: string, second: string): boolean {
  return folded(first) === folded(second)
}

/** The name, or else the first of "name 2", "name 3" and so on that is free. */
export function freeName(name: string, taken: string[]): string {
  const isTaken = (candidate: string): boolean => taken.some((other) => isSameName(other, candidate))
  let candidate = name
  for (let number = 2; isTaken(candidate); number++) candidate = `${name} ${number}`
  return candidate
}

function folded(name: string): string {
  return name.trim().normalize('NFKC').toLowerCase()
}
