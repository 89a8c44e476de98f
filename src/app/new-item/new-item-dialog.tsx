import { useIsMutating, useMutation } from '@tanstack/react-query'
import { clsx } from 'clsx'
import { Paperclip } from 'lucide-react'
import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useRef } from 'react'
import { LIMITS } from '../../protocol/values.ts'
import { useBoard } from '../daemon/board.ts'
import { useProjectSlugs } from '../daemon/queries.ts'
import { ProjectMark } from '../frame/project-mark.tsx'
import { AgentPickers, DEFAULT_SOLVER, SolverPickers, WorkspacePicker } from '../item/execution-setup.tsx'
import { useDraft } from '../state/drafts.ts'
import { itemPath, navigate } from '../state/route.ts'
import { IconButton } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { useFileDrop } from '../ui/files.ts'
import { Picker } from '../ui/picker.tsx'
import { Segmented } from '../ui/segmented.tsx'
import { onSubmitKey } from '../ui/submit-key.ts'
import { BasePicker } from './base-picker.tsx'
import { Blockers } from './blockers.tsx'
import { addDraftFiles, useDraftFiles } from './draft-files.ts'
import { FileList } from './file-list.tsx'
import { FilingButtons } from './filing-buttons.tsx'
import { LoopFields, NEW_LOOP } from './loop-fields.tsx'
import {
  baseOf,
  blockersOf,
  canBeFiled,
  DRAFT_KEY,
  EMPTY_DRAFT,
  fileItem,
  isLoop,
  type NewItemDraft,
  projectOf,
  type Run,
} from './new-item-draft.ts'
import { FIRST_WAY, Ways } from './ways.tsx'

const KINDS = [
  { value: 'task', label: 'Task' },
  { value: 'loop', label: 'Loop' },
]

/** Closing it keeps all that was written. */
export function NewItemDialog({ onClose }: { onClose(): void }): ReactNode {
  const [stored = EMPTY_DRAFT, setDraft] = useDraft<NewItemDraft>(DRAFT_KEY)
  const files = useDraftFiles()
  const slugs = useProjectSlugs() ?? []
  const projectSlug = projectOf(stored, slugs)
  const draft = { ...stored, projectSlug }
  const change = (changes: Partial<NewItemDraft>): void =>
    setDraft({ ...stored, projectSlug: projectSlug ?? stored.projectSlug, ...changes })
  const firstWay = draft.ways[0] ?? FIRST_WAY
  const needsWorktree = baseOf(draft) !== undefined || (draft.ways.length > 1 && !isLoop(draft))
  const chooser = useRef<HTMLInputElement>(null)

  const attach = useMutation({ mutationFn: addDraftFiles })
  const drop = useFileDrop(isLoop(draft) ? undefined : attach.mutate)
  const create = useMutation({
    mutationKey: [DRAFT_KEY],
    mutationFn: (run: Run) => fileItem(draft, files, run),
    onSuccess([first]) {
      onClose()
      if (first) navigate(itemPath(first.id, first.group ? 'compare' : 'overview'))
    },
  })
  // Also from before the dialog was closed and opened again.
  const isSending = useIsMutating({ mutationKey: [DRAFT_KEY] }) > 0
  const isEmpty = !canBeFiled(draft)
  const known = useBoard((board) => board.cards)
  const isBlocked = blockersOf(draft).some(({ id }) => known.get(id)?.status !== 'done')
  const soonestRun = isBlocked ? 'queue' : 'now'
  const mainRun = projectSlug === null ? undefined : soonestRun
  const submit = (run: Run): unknown => isEmpty || isSending || attach.isPending || create.mutate(run)

  function submitByKey(event: KeyboardEvent): void {
    if (projectSlug === null || event.altKey) submit(undefined)
    else submit(event.shiftKey ? 'queue' : mainRun)
  }

  function onPaste(event: ClipboardEvent): void {
    // Text copied from an office program comes with a picture of itself.
    if (event.clipboardData.files.length === 0 || event.clipboardData.types.includes('text/rtf')) return
    event.preventDefault()
    attach.mutate([...event.clipboardData.files])
  }

  return (
    <Dialog title="New Item" isBare onClose={onClose}>
      <form
        onSubmit={(event) => event.preventDefault()}
        onKeyDown={onSubmitKey(submitByKey)}
        onPaste={isLoop(draft) ? undefined : onPaste}
        {...drop.props}
        className={clsx('rounded-xl', drop.isDragging && 'bg-blue/10 outline-dashed outline-2 outline-blue')}
      >
        <div className="flex flex-col gap-3 p-5">
          <input
            aria-label="Title"
            placeholder="Title"
            maxLength={LIMITS.titleCharacters}
            readOnly={isSending}
            value={draft.title}
            onChange={(event) => change({ title: event.target.value })}
            className="mr-32 font-semibold text-lg outline-none"
          />
          {isLoop(draft) ? (
            <>
              <LoopFields value={draft.loop ?? NEW_LOOP} onChange={(loop) => change({ loop })} />
              <div className="flex flex-wrap gap-2">
                <AgentPickers
                  value={firstWay}
                  onChange={(choice) => change({ ways: draft.ways.with(0, { ...firstWay, ...choice }) })}
                />
              </div>
            </>
          ) : (
            <>
              <textarea
                aria-label="Task"
                placeholder="What should the agent do? Paste or drop files to attach them."
                readOnly={isSending}
                value={draft.prompt}
                onChange={(event) => change({ prompt: event.target.value })}
                className="field-sizing-content max-h-[40vh] min-h-28 resize-none text-base outline-none"
              />
              <FileList files={files} />
              {projectSlug !== null && <Ways ways={draft.ways} onChange={(ways) => change({ ways })} />}
            </>
          )}
          {projectSlug !== null && (
            <div className="flex flex-wrap items-center gap-2">
              <SolverPickers
                value={draft.solver ?? DEFAULT_SOLVER}
                onChange={(solver) => change({ solver })}
              />
              <BasePicker draft={draft} onChange={(base) => change({ base })} />
              <Blockers draft={draft} onChange={(blockers) => change({ blockers })} />
            </div>
          )}
          <Failure error={attach.error} />
          <Failure error={create.error} />
          {/* Last in order, so that Tab leads from the title to the task. */}
          {projectSlug !== null && (
            <div className="absolute top-4.5 right-5">
              <Segmented
                label="Kind"
                value={isLoop(draft) ? 'loop' : 'task'}
                choices={KINDS}
                onChange={(kind) => change({ isLoop: kind === 'loop' })}
              />
            </div>
          )}
        </div>
        <div className="flex flex-wrap items-center gap-2 border-t px-5 py-3">
          <Picker<string | null>
            label="Project"
            value={projectSlug}
            choices={[...slugs, null].map((slug) => ({
              value: slug,
              label: slug ?? 'No project yet',
              icon: <ProjectMark slug={slug} />,
            }))}
            onChange={(slug) => change({ projectSlug: slug })}
          />
          {projectSlug !== null && !needsWorktree && (
            <WorkspacePicker value={draft.workspace} onChange={(workspace) => change({ workspace })} />
          )}
          {!isLoop(draft) && (
            <IconButton label="Attach files" onClick={() => chooser.current?.click()}>
              <Paperclip />
            </IconButton>
          )}
          <span className="grow" />
          <input
            ref={chooser}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              attach.mutate([...(target.files ?? [])])
              target.value = ''
            }}
          />
          <FilingButtons
            main={mainRun}
            isDisabled={isEmpty}
            isBusyWith={(run) => create.isPending && create.variables === run}
            onFile={submit}
          />
        </div>
      </form>
    </Dialog>
  )
}
