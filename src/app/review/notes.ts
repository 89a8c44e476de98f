import { useMemo } from 'react'
import { create } from 'zustand'
import type { ItemDiff } from '../../protocol/items.ts'
import type { LineComment } from '../../protocol/review.ts'
import { client } from '../daemon/client.ts'
import { setDraft, useDraft, useDrafts } from '../state/drafts.ts'
import { newId } from '../state/new-id.ts'
import { offerUndo } from '../ui/undo.ts'
import type { ChangedFile } from './files.ts'
import { excerptOf, type Span, textAt } from './lines.ts'
import { updateReview } from './use-changes.ts'

/** A pending comment, or with no `body`, one that is still being written. */
export type Note = Omit<LineComment, 'createdAt' | 'body'> & { body: string | null }

/** The note whose text box takes the focus as soon as it is on screen. */
export const useFocusRequest = create<string | null>()(() => null)

// Where comments were begun is kept apart from their texts, so that typing redraws one box and not the diff.
const begunKey = (itemId: string): string => `review.begun.${itemId}`
export const textKey = (itemId: string, noteId: string): string => `review.text.${itemId}.${noteId}`

export function useNotes(itemId: string, comments: LineComment[]): Note[] {
  const [begun] = useDraft<Note[]>(begunKey(itemId))
  return useMemo(() => {
    const unsaved = begun?.filter(({ id }) => !comments.some((comment) => comment.id === id)) ?? []
    return [...comments, ...unsaved]
  }, [comments, begun])
}

/** Those that have text which is not saved. */
export function useUnsavedCount(itemId: string, notes: Note[]): number {
  return useDrafts((drafts) => notes.filter(({ id }) => drafts[textKey(itemId, id)]).length)
}

function changeBegun(itemId: string, change: (notes: Note[]) => Note[]): void {
  const notes = change((useDrafts.getState()[begunKey(itemId)] as Note[] | undefined) ?? [])
  setDraft(begunKey(itemId), notes.length > 0 ? notes : undefined)
}

function commitOf({ base, head }: ItemDiff, { side }: Span): string {
  return (side === 'old' ? base : head) ?? ''
}

export function beginNote(itemId: string, diff: ItemDiff, { path, lines }: ChangedFile, span: Span): Note {
  const place = { ...span, path, commit: commitOf(diff, span), excerpt: excerptOf(lines, span) }
  const note = { ...place, id: newId(), body: null }
  changeBegun(itemId, (notes) => [...notes, note])
  editNote(itemId, note)
  return note
}

/** Its place is kept too, so that the edit of a comment that is sent or deleted elsewhere goes on as a new one. */
function keepEdit(itemId: string, note: Note, text: string): void {
  changeBegun(itemId, (notes) => [...notes.filter(({ id }) => id !== note.id), { ...note, body: null }])
  setDraft(textKey(itemId, note.id), text)
}

export function editNote(itemId: string, note: Note): void {
  const isOpen = useDrafts.getState()[textKey(itemId, note.id)] !== undefined
  if (note.body !== null && !isOpen) keepEdit(itemId, note, note.body)
  useFocusRequest.setState(note.id, true)
}

export function closeEditor(itemId: string, note: Note): void {
  changeBegun(itemId, (notes) => notes.filter(({ id }) => id !== note.id))
  setDraft(textKey(itemId, note.id), undefined)
}

export function cancelEdit(itemId: string, note: Note, text: string): void {
  closeEditor(itemId, note)
  if (text.trim() === (note.body ?? '').trim()) return
  offerUndo('Draft discarded', () => keepEdit(itemId, note, text))
}

async function add(itemId: string, note: Note, body: string): Promise<void> {
  const { path, side, line, startLine, commit } = note
  const review = await client.addComment(itemId, { path, side, line, startLine, commit, body })
  updateReview(itemId, () => review)
}

export async function saveNote(itemId: string, note: Note, body: string): Promise<void> {
  if (note.body === null) {
    await add(itemId, note, body)
  } else {
    const review = await client.editComment(itemId, note.id, body)
    updateReview(itemId, () => review)
  }
  closeEditor(itemId, note)
}

export async function deleteNote(itemId: string, note: Note): Promise<void> {
  const review = await client.removeComment(itemId, note.id)
  updateReview(itemId, () => review)
  closeEditor(itemId, note)
  offerUndo('Comment deleted', () => add(itemId, note, note.body ?? ''))
}

/** Whether the diff has the very lines that the note is about, so that it can stand under them. */
export function isInPlace(note: Note, diff: ItemDiff, file: ChangedFile | undefined): boolean {
  if (!file || textAt(file.lines, note.side, note.line) === undefined) return false
  return note.commit === commitOf(diff, note) || note.excerpt === excerptOf(file.lines, note)
}
