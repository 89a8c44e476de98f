import type { SelectedLineRange } from '@pierre/diffs'
import { useCallback, useEffect, useState } from 'react'
import type { ItemDetail, ItemDiff } from '../../protocol/items.ts'
import { useCommands } from '../commands/registry.ts'
import { client } from '../daemon/client.ts'
import { offersFor as offersOnItem } from '../item/offers.ts'
import { reportFailure } from '../ui/report-failure.ts'
import { type ChangedFile, hasLines } from './files.ts'
import { newLineOf, spanOf } from './lines.ts'
import { beginNote, deleteNote, editNote, type Note } from './notes.ts'
import { markViewed } from './use-changes.ts'
import { type Cursor, type Viewer, viewOf } from './use-cursor.ts'

export interface Folds {
  isFolded(file: ChangedFile): boolean
  /** Undefined leaves it to the viewed mark again. */
  setFolded(file: ChangedFile, isFolded: boolean | undefined): void
}

export interface FileActions {
  fold(file: ChangedFile, isFolded: boolean): void
  toggleViewed(file: ChangedFile): void
  commentByPointer(file: ChangedFile, range: SelectedLineRange): void
  /** False for what can't be done with this file. */
  offersFor(file: ChangedFile): Record<'expand' | 'openInEditor', (() => void) | false>
}

/** A file that changes is open again. */
const foldKey = ({ path, fingerprint }: ChangedFile): string => `${fingerprint} ${path}`

export function useFolds(): Folds {
  const [chosen, setChosen] = useState<Record<string, boolean | undefined>>({})
  return {
    isFolded: useCallback((file) => !hasLines(file) || (chosen[foldKey(file)] ?? file.isViewed), [chosen]),
    setFolded: (file, isFolded) => setChosen((others) => ({ ...others, [foldKey(file)]: isFolded })),
  }
}

interface Surroundings {
  item: ItemDetail
  diff: ItemDiff
  files: ChangedFile[]
  /** Those that stand under their lines. */
  notes: Note[]
  viewer: Viewer
  cursor: Cursor
  folds: Folds
}

/** What can be done with any file. The commands do it with the one that the cursor is in. */
export function useFileActions({
  item,
  diff,
  files,
  notes,
  viewer,
  cursor,
  folds,
}: Surroundings): FileActions {
  const { file: current, selection } = cursor

  function fold(file: ChangedFile, isFolded: boolean | undefined): void {
    folds.setFolded(file, isFolded)
    // Folded from its stuck header, a long file would leave the view somewhere in a later one.
    const view = viewer.current?.getInstance()
    if (view && (view.getTopForItem(file.path) ?? 0) < view.getScrollTop()) cursor.goToFile(file)
  }

  function toggleViewed(file: ChangedFile): void {
    markViewed(item.id, file.path, file.isViewed ? null : file.fingerprint).catch(reportFailure)
    fold(file, undefined)
  }

  function toggleViewedAndGoOn(file: ChangedFile): void {
    toggleViewed(file)
    const next = files.slice(files.indexOf(file) + 1).find(({ isViewed }) => !isViewed)
    if (next && !file.isViewed) cursor.goToFile(next)
  }

  function comment(file: ChangedFile, range: SelectedLineRange): Note {
    return beginNote(item.id, diff, file, spanOf(file.lines, range))
  }

  // The button that begins a comment stays with a selection, and follows the pointer only once that is gone.
  const [begunByPointer, setBegunByPointer] = useState<Note | null>(null)
  const commentByPointer: FileActions['commentByPointer'] = (file, range) =>
    setBegunByPointer(comment(file, range))
  useEffect(() => {
    if (!begunByPointer || notes.some(({ id }) => id === begunByPointer.id)) return
    setBegunByPointer(null)
    cursor.select(null)
  })

  function expand(file: ChangedFile): void {
    const view = viewOf(viewer, file)
    // There is a gap before each hunk, and one after the last.
    for (let gap = 0; gap <= file.lines.hunks.length; gap++)
      view?.expandHunk(gap, 'both', Number.POSITIVE_INFINITY)
  }

  function openInEditor({ path, lines }: ChangedFile): void {
    const line =
      selection?.id === path
        ? newLineOf(lines, spanOf(lines, selection.range))
        : lines.hunks[0]?.additionStart
    client.command(item.id, 'open-editor', { path, line: line || undefined }).catch(reportFailure)
  }

  const offersFor: FileActions['offersFor'] = (file) => ({
    expand: hasLines(file) && ['modified', 'renamed'].includes(file.status) && (() => expand(file)),
    openInEditor:
      offersOnItem(item)['item.editor'] && file.status !== 'deleted' && (() => openInEditor(file)),
  })

  const span = current && selection && spanOf(current.lines, selection.range)
  const note = notes.find(
    ({ path, side, line }) => path === current?.path && side === span?.side && line === span.line,
  )
  useCommands({
    'review.comment':
      current && selection && (() => (note ? editNote(item.id, note) : comment(current, selection.range))),
    'review.deleteComment':
      note && note.body !== null && (() => deleteNote(item.id, note).catch(reportFailure)),
    'review.viewed': current && (() => toggleViewedAndGoOn(current)),
    'review.fold': current && hasLines(current) && (() => fold(current, !folds.isFolded(current))),
    'review.expand': current && offersFor(current).expand,
    'review.editor': current && offersFor(current).openInEditor,
    'review.find': () => viewer.current?.openSearch({ scope: 'all' }),
  })
  return { fold, toggleViewed, commentByPointer, offersFor }
}
