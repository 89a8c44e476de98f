import type { CodeViewDiffItem, SelectedLineRange } from '@pierre/diffs'
import { CodeView } from '@pierre/diffs/react'
import { type ReactNode, useEffect, useLayoutEffect, useMemo, useRef } from 'react'
import type { ItemDetail, ItemDiff } from '../../protocol/items.ts'
import { usePreferences } from '../state/preferences.ts'
import { reportFailure } from '../ui/report-failure.ts'
import { FileHeader } from './file-header.tsx'
import { FileTree } from './file-tree.tsx'
import type { ChangedFile } from './files.ts'
import { describeSpan, spanOf, textAt, VIEW_SIDES } from './lines.ts'
import { NoteCard } from './note-card.tsx'
import { isInPlace, type Note } from './notes.ts'
import { AwayNotes } from './notices.tsx'
import { type Cursor, useCursor, type Viewer } from './use-cursor.ts'
import { useFileActions, useFolds } from './use-file-actions.ts'
import { loadVersions, touchUp, VIEW_OPTIONS, type ViewOptions } from './view-options.ts'

interface DiffViewProps {
  item: ItemDetail
  diff: ItemDiff
  files: ChangedFile[]
  notes: Note[]
  /** The person has scrolled or chosen a line, and so has a place to lose. */
  onRead(): void
}

/** The view takes up an item only if its version is new. */
let version = 0

export function DiffView({ item, diff, files, notes, onRead }: DiffViewProps): ReactNode {
  const viewer: Viewer = useRef(null)
  const diffStyle = usePreferences((preferences) => preferences.diffStyle)
  const byPath = useMemo(() => new Map(files.map((file) => [file.path, file])), [files])
  const notesByPath = useMemo(() => Map.groupBy(notes, ({ path }) => path), [notes])
  const { placed = [], away = [] } = useMemo(
    () => Object.groupBy(notes, (note) => (isInPlace(note, diff, byPath.get(note.path)) ? 'placed' : 'away')),
    [notes, diff, byPath],
  )
  const folds = useFolds()
  const { isFolded } = folds
  const cursor = useCursor(viewer, files, isFolded)
  const actions = useFileActions({ item, diff, files, notes: placed, viewer, cursor, folds })

  const items = useMemo(
    () => files.map((file) => toViewItem(file, diff, notesByPath.get(file.path) ?? [], isFolded(file))),
    [files, diff, notesByPath, isFolded],
  )

  const hasSelection = cursor.selection !== null
  useEffect(() => {
    if (hasSelection) onRead()
  }, [hasSelection, onRead])

  // New options redraw every file, so their callbacks reach the present through this.
  const latest = useRef({ diff, byPath, actions, folds, cursor })
  useLayoutEffect(() => {
    latest.current = { diff, byPath, actions, folds, cursor }
  })
  const options = useMemo((): ViewOptions => {
    function fileAt(path: string): ChangedFile {
      const file = latest.current.byPath.get(path)
      if (!file) throw new Error(`${path} is no longer among the changes.`)
      return file
    }
    return {
      ...VIEW_OPTIONS,
      diffStyle,
      loadDiffFiles: ({ name }) =>
        loadVersions(item.id, latest.current.diff, fileAt(name)).catch((error) => {
          reportFailure(error)
          throw error
        }),
      onPostRender(node, _view, phase, context) {
        const file = latest.current.byPath.get(context.item.id)
        if (file && phase !== 'unmount' && context.type === 'diff') touchUp(node, context, file)
      },
      onGutterUtilityClick: (range: SelectedLineRange, context: { item: { id: string } }) =>
        latest.current.actions.commentByPointer(fileAt(context.item.id), range),
      onItemCollapsedChange: (_, { id, collapsed }) => latest.current.folds.setFolded(fileAt(id), collapsed),
    }
  }, [item.id, diffStyle])

  return (
    <div className="flex min-h-0 grow">
      <FileTree files={files} notesByPath={notesByPath} current={cursor.file} onChoose={cursor.goToFile} />
      <CodeView<Note>
        ref={viewer}
        containerRef={makeReachable}
        className="-mt-px min-w-0 grow overflow-y-auto"
        items={items}
        options={options}
        selectedLines={cursor.selection}
        onSelectedLinesChange={cursor.select}
        onScroll={(scrollTop) => {
          cursor.followScroll(scrollTop)
          if (scrollTop > 0) onRead()
        }}
        renderCodeViewHeader={() => <AwayNotes itemId={item.id} notes={away} />}
        renderCustomHeader={({ id }) => {
          const file = byPath.get(id)
          const comments = notesByPath.get(id)?.length ?? 0
          return (
            file && <FileHeader file={file} comments={comments} isFolded={isFolded(file)} actions={actions} />
          )
        }}
        renderAnnotation={(...[{ metadata: note }]) => (
          <div key={note.id} className="p-2">
            <NoteCard itemId={item.id} note={note} />
          </div>
        )}
      />
      <p aria-live="polite" className="sr-only">
        {describeCursor(cursor)}
      </p>
    </div>
  )
}

function toViewItem(
  file: ChangedFile,
  diff: ItemDiff,
  notes: Note[],
  collapsed: boolean,
): CodeViewDiffItem<Note> {
  const annotations = notes
    .filter((note) => isInPlace(note, diff, file))
    .map((note) => ({ side: VIEW_SIDES[note.side], lineNumber: note.line, metadata: note }))
  return { id: file.path, type: 'diff', fileDiff: file.lines, annotations, collapsed, version: ++version }
}

function makeReachable(scroller: HTMLElement | null): void {
  if (scroller) Object.assign(scroller, { tabIndex: 0, role: 'region', ariaLabel: 'Diff' })
}

/** For a screen reader, to which the cursor is only a colour. */
function describeCursor({ file, selection }: Cursor): string {
  if (!file || !selection) return ''
  const span = spanOf(file.lines, selection.range)
  return `${textAt(file.lines, span.side, span.line) ?? ''}, ${describeSpan(span)} of ${file.path}`
}
