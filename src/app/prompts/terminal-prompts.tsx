import { type ReactNode, useState } from 'react'
import { flushSync } from 'react-dom'
import type { Draft, Template } from '../../protocol/prompts.ts'
import type { TerminalView } from '../../protocol/terminals.ts'
import { useCommands } from '../commands/registry.ts'
import { isInOverlay } from '../ui/overlays.ts'
import { DraftEditor } from './draft-editor.tsx'
import { DraftsDialog } from './drafts-dialog.tsx'
import { PromptEditor } from './prompt-editor.tsx'
import { useTemplates } from './queries.ts'
import { Strip } from './strip.tsx'
import { TemplatePicker } from './template-picker.tsx'
import { fillEditor } from './unsent.ts'

type OpenDialog = { name: 'editor' | 'picker' | 'drafts' } | { name: 'draft'; draft?: Draft | undefined }

interface Props {
  terminal: TerminalView
  isInView: boolean
  focusScreen(): void
}

/**
 * A terminal's strip, and its commands and dialogs for prompts and drafts. The dialogs load with the screen, since what
 * was typed while one loaded would reach the program.
 */
export function TerminalPrompts({ terminal, isInView, focusScreen }: Props): ReactNode {
  const [dialog, setDialog] = useState<OpenDialog | null>(null)
  const editDraft = (draft?: Draft): void => setDialog({ name: 'draft', draft })
  useCommands({
    'terminal.compose': isInView && (() => setDialog({ name: 'editor' })),
    'terminal.prompts': isInView && (() => setDialog({ name: 'picker' })),
    'terminal.drafts': isInView && (() => setDialog({ name: 'drafts' })),
    'terminal.newDraft': isInView && (() => editDraft()),
  })

  // Read ahead, so that the picker takes a key that follows its own at once.
  useTemplates()

  /** The keyboard goes to the terminal, wherever it came from. */
  function close(): void {
    flushSync(() => setDialog(null))
    if (!isInOverlay()) focusScreen()
  }
  function pick({ body }: Template): void {
    fillEditor(terminal.id, { profileId: terminal.profileId, text: body, literal: false, isTyped: false })
    setDialog({ name: 'editor' })
  }

  return (
    <>
      <Strip terminal={terminal} onEditDraft={editDraft} onPressed={focusScreen} />
      {dialog?.name === 'editor' && <PromptEditor terminal={terminal} onClose={close} />}
      {dialog?.name === 'picker' && <TemplatePicker onPick={pick} onClose={close} />}
      {dialog?.name === 'drafts' && <DraftsDialog terminal={terminal} onEdit={editDraft} onClose={close} />}
      {dialog?.name === 'draft' && <DraftEditor terminal={terminal} draft={dialog.draft} onClose={close} />}
    </>
  )
}
