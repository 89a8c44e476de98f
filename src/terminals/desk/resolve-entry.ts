import { isSameName, requireOne } from '../../protocol/names.ts'
import { type BinEntry, SHORT_ID_LENGTH } from '../../protocol/terminal-desk.ts'
import { listSome } from '../../protocol/text.ts'

/** By its id, else its name in any letter case, else the start of its id. */
export function resolveEntry<Entry extends BinEntry>(entries: Entry[], reference: string): Entry {
  const ways = [
    entries.filter(({ id }) => id === reference),
    entries.filter(({ name }) => isSameName(name, reference)),
    entries.filter(({ id }) => reference.length >= SHORT_ID_LENGTH && id.startsWith(reference)),
  ]
  return requireOne(ways, {
    none: () => `The recycle bin has no "${reference}". \`helm term bin\` lists it.`,
    several: (matches) =>
      `Several in the recycle bin match "${reference}". Use an id: ${listSome(matches.map(({ id }) => id))}.`,
  })
}
