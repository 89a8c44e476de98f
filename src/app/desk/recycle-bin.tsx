import { useMutation } from '@tanstack/react-query'
import { Folder, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { toast } from 'sonner'
import type { DraftCounts } from '../../protocol/prompts.ts'
import { type BinEntryView, DESK_LIMITS, groupByFolder, matchesSearch } from '../../protocol/terminal-desk.ts'
import type { RestoreRequest } from '../../protocol/terminal-desk-requests.ts'
import { plural } from '../../protocol/text.ts'
import { useCliTypes } from '../daemon/terminals.ts'
import { useDraftCounts } from '../prompts/queries.ts'
import { likelySize } from '../terminals/actions.ts'
import { ArrowArea } from '../ui/arrow-area.tsx'
import { Button, IconButton } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { confirm } from '../ui/confirm.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { TextInput } from '../ui/text-input.tsx'
import { BinRow } from './bin-row.tsx'
import { directoryNameOf } from './directories.ts'
import { KeyHints } from './key-hints.tsx'
import { deskClient, useBin } from './queries.ts'
import { showSpawned } from './spawned.ts'

const HINTS = { enter: 'Restore', delete: 'Forget', escape: 'Back' }

interface Props {
  onClose(): void
  onRestored(): void
}

export default function RecycleBin(props: Props): ReactNode {
  return (
    <Dialog title="Recycle bin" isBare onClose={props.onClose}>
      <Loaded query={useBin()}>{(entries) => <Entries entries={entries} {...props} />}</Loaded>
    </Dialog>
  )
}

function Entries({ entries, onClose, onRestored }: Props & { entries: BinEntryView[] }): ReactNode {
  const [search, setSearch] = useState('')
  const directories = useCliTypes().data?.directories ?? []
  const draftCounts = useDraftCounts()
  const folders = groupByFolder(entries.filter((entry) => matchesSearch(entry, search)))
  const restoring = useMutation({
    mutationFn: ({ id, ...request }: RestoreRequest & { id: string }) =>
      deskClient.restore(id, { ...likelySize(), ...request }),
    onSuccess(terminal) {
      // The one that offers to undo its close.
      toast.dismiss(terminal.id)
      onRestored()
      showSpawned(terminal)
    },
  })

  function restore(id: string, request: RestoreRequest = {}): void {
    if (!restoring.isPending) restoring.mutate({ id, ...request })
  }
  /** From the search box, the first that matches. */
  function pressFocused(focused: HTMLElement): void {
    const first = folders[0]?.[1][0]
    if (!focused.matches('input')) focused.click()
    else if (first) restore(first.id)
  }
  function forgetFocused(focused: HTMLElement): void {
    const entry = entries.find(
      ({ id }) => id === focused.closest<HTMLElement>('[data-entry-id]')?.dataset.entryId,
    )
    if (entry) void forget(entry, draftCounts)
  }

  return (
    <ArrowArea
      starts={['[data-entry-id] [data-stop]']}
      keys={{ Enter: pressFocused, Delete: forgetFocused }}
      className="flex max-h-[80vh] flex-col"
    >
      <div className="flex shrink-0 items-center gap-2 border-b py-2.5 pr-2.5 pl-4">
        <p className="mr-2 shrink-0 font-semibold text-base">Recycle bin</p>
        <TextInput
          data-stop
          aria-label="Search the recycle bin"
          placeholder="Search by name, CLI type or path"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
        {entries.length > 0 && <Button onClick={() => empty(entries, draftCounts)}>Empty…</Button>}
        <IconButton label="Close" keys="escape" onClick={onClose}>
          <X />
        </IconButton>
      </div>
      <div className="min-h-40 overflow-y-auto p-2">
        {folders.map(([folder, members]) => (
          <section key={folder} aria-label={folder} className="mb-2 last:mb-0">
            <h3 className="flex h-7 items-center gap-2 px-2">
              <Folder aria-hidden className="text-muted" />
              <span className="max-w-1/2 shrink-0 truncate font-medium">
                {directoryNameOf(folder, directories)}
              </span>
              <span className="truncate text-muted text-xs">{folder}</span>
            </h3>
            <ul className="ml-5.75">
              {members.map((entry) => (
                <BinRow
                  key={entry.id}
                  entry={entry}
                  isRestoring={restoring.isPending && restoring.variables.id === entry.id}
                  onRestore={(request) => restore(entry.id, request)}
                  onForget={() => forget(entry, draftCounts)}
                />
              ))}
            </ul>
          </section>
        ))}
        {entries.length > 0 && folders.length === 0 && (
          <EmptyState title="Nothing matches" text="Try other words." />
        )}
        {entries.length === 0 && (
          <EmptyState
            title="The recycle bin is empty"
            text={`An agent terminal that you close can be resumed from here for ${DESK_LIMITS.binDays} days.`}
          />
        )}
      </div>
      <Failure error={restoring.error} className="mx-2 mb-2" />
      <KeyHints hints={HINTS} />
    </ArrowArea>
  )
}

/** The end of a sentence that says that they can't be restored. */
function describeLoss(entries: BinEntryView[], counts: DraftCounts | undefined): string {
  if (!counts) return ', and any drafts are lost'
  const lost = entries.reduce((sum, { id }) => sum + (counts[id] ?? 0), 0)
  return lost > 0 ? `, and you lose ${plural(lost, 'unsent draft')}` : ''
}

async function forget(entry: BinEntryView, counts: DraftCounts | undefined): Promise<void> {
  const { id, name } = entry
  const isSure = await confirm({
    title: `Forget ${name}?`,
    text: `It can't be restored after that${describeLoss([entry], counts)}. The agent's own record of the conversation stays.`,
    action: 'Forget',
    isDangerous: true,
  })
  if (isSure) await deskClient.forget(id).catch(reportFailure)
}

async function empty(entries: BinEntryView[], counts: DraftCounts | undefined): Promise<void> {
  const isSure = await confirm({
    title: 'Empty the recycle bin?',
    text: `${plural(entries.length, 'terminal')} can't be restored after that${describeLoss(entries, counts)}.`,
    action: 'Empty it',
    isDangerous: true,
  })
  if (isSure) await deskClient.emptyBin().catch(reportFailure)
}
