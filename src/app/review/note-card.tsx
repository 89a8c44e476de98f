import { useMutation } from '@tanstack/react-query'
import { Pencil, Trash2 } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react'
import { shortCommit } from '../../protocol/text.ts'
import { useDraft } from '../state/drafts.ts'
import { Badge } from '../ui/badge.tsx'
import { Button, IconButton } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { focusAtEnd } from '../ui/caret.ts'
import { Kbd } from '../ui/kbd.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { isSubmit } from '../ui/submit-key.ts'
import { TextArea } from '../ui/text-input.tsx'
import { describeSpan } from './lines.ts'
import { cancelEdit, deleteNote, editNote, type Note, saveNote, textKey, useFocusRequest } from './notes.ts'

interface NoteProps {
  itemId: string
  note: Note
}

/** Away from its lines, it names its file and quotes them. */
export function NoteCard({ itemId, note, isAway }: NoteProps & { isAway?: boolean }): ReactNode {
  const [text, setText] = useDraft<string>(textKey(itemId, note.id))
  const remove = useMutation({ mutationFn: () => deleteNote(itemId, note) })
  const saved = text === undefined ? note.body : null
  const place = describeSpan(note)

  return (
    <article
      aria-label={`Comment on ${note.path}, ${place}`}
      className="max-w-2xl whitespace-normal rounded-lg border border-outline bg-raised px-3 pt-1 pb-2.5 font-sans text-ink text-sm [&_.markdown]:text-sm"
    >
      <div className="-mr-2 flex h-8 items-center gap-2">
        <Badge tone={saved === null ? 'gray' : 'amber'}>{saved === null ? 'Not saved' : 'Pending'}</Badge>
        <span className="grow truncate text-muted text-xs">
          {isAway ? `${note.path}, ${place} at ${shortCommit(note.commit)}` : `On ${place}`}
        </span>
        {saved !== null && (
          <div className="flex">
            <IconButton label="Edit comment" onClick={() => editNote(itemId, note)}>
              <Pencil />
            </IconButton>
            <IconButton label="Delete comment" onClick={() => remove.isPending || remove.mutate()}>
              <Trash2 />
            </IconButton>
          </div>
        )}
      </div>
      {isAway && (
        <pre className="wrap-anywhere mb-2 line-clamp-8 whitespace-pre-wrap border-outline border-l-2 pl-2.5 font-mono text-muted text-xs">
          {note.excerpt}
        </pre>
      )}
      {saved === null ? (
        <Editor itemId={itemId} note={note} text={text ?? ''} onChange={setText} />
      ) : (
        <Markdown text={saved} />
      )}
      <Failure className="mt-2" error={remove.error} />
    </article>
  )
}

function Editor({
  itemId,
  note,
  text,
  onChange,
}: NoteProps & { text: string; onChange(text: string): void }): ReactNode {
  const box = useRef<HTMLTextAreaElement>(null)
  const wantsFocus = useFocusRequest((id) => id === note.id)
  useEffect(() => {
    if (!wantsFocus) return
    focusAtEnd(box.current)
    useFocusRequest.setState(null, true)
  }, [wantsFocus])

  const save = useMutation({ mutationFn: () => saveNote(itemId, note, text) })
  const submit = (): unknown => text.trim() && !save.isPending && save.mutate()
  const cancel = (): void => cancelEdit(itemId, note, text)

  function onKeyDown(event: KeyboardEvent): void {
    if (isSubmit(event)) {
      event.preventDefault()
      submit()
    }
    // With something written, Escape only leaves the box.
    if (event.key === 'Escape' && text === (note.body ?? '')) {
      event.preventDefault()
      cancel()
    }
  }

  return (
    <>
      <TextArea
        ref={box}
        aria-label="Comment"
        placeholder="What should the agent change here?"
        className="max-h-72 min-h-14"
        readOnly={save.isPending}
        value={text}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <Failure className="mt-2" error={save.error} />
      <div className="mt-2 flex justify-end gap-2">
        <Button variant="quiet" onClick={cancel}>
          Cancel
        </Button>
        <Button disabled={!text.trim()} isBusy={save.isPending} onClick={submit}>
          {note.body === null ? 'Add comment' : 'Save comment'} <Kbd keys="mod+enter" />
        </Button>
      </div>
    </>
  )
}
