import { type ReactNode, useState } from 'react'
import { Dialog } from '../ui/dialog.tsx'
import { Kbd } from '../ui/kbd.tsx'
import { hasWords } from '../ui/matching.ts'
import { TextInput } from '../ui/text-input.tsx'
import { COMMAND_IDS, COMMANDS, type CommandEntry } from './table.ts'

/** By its words, or by its keys, as in `shift+p`, `Ctrl K` or `g g`. */
function matches({ group, title, keys }: CommandEntry, query: string): boolean {
  const typedKeys = query
    .trim()
    .toLowerCase()
    .replace(/ctrl|cmd/, 'mod')
    .replaceAll('+', ' ')
  return hasWords(`${group} ${title}`, query) || typedKeys === keys.replaceAll('+', ' ')
}

export function ShortcutsSheet({ onClose }: { onClose(): void }): ReactNode {
  const [query, setQuery] = useState('')
  const found = COMMAND_IDS.filter((id) => matches(COMMANDS[id], query))
  const groups = Map.groupBy(found, (id) => COMMANDS[id].group)
  return (
    <Dialog title="Keyboard shortcuts" width="wide" onClose={onClose}>
      <TextInput
        aria-label="Find a shortcut"
        placeholder="Find a shortcut, by what it does or by its keys"
        value={query}
        onChange={({ target }) => setQuery(target.value)}
      />
      {found.length === 0 && <p className="py-6 text-center text-muted">Nothing matches. Try other words.</p>}
      {[...groups].map(([group, ids]) => (
        <section key={group} className="mt-4">
          <h3 className="mb-1 border-b pb-1 font-medium">{group}</h3>
          <dl className="columns-[17rem] gap-10">
            {ids.map((id) => (
              <div key={id} className="flex h-6 break-inside-avoid items-center justify-between gap-3">
                <dt className="truncate text-muted">{COMMANDS[id].title}</dt>
                <dd className="shrink-0">
                  <Kbd keys={COMMANDS[id].keys} />
                </dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
    </Dialog>
  )
}
