import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TerminalView } from '../../protocol/terminals.ts'
import { truncate } from '../../protocol/text.ts'
import { discardDraft, setDraft } from '../state/drafts.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Age } from '../ui/time.tsx'
import { promptClient, shown, useRecentPrompts } from './queries.ts'
import { type Unsent, useSetAside } from './unsent.ts'

const HEADING = 'flex h-7 items-center justify-between font-medium text-muted text-xs'
const ROW = 'flex h-7.5 w-full min-w-0 items-center gap-3 rounded-md px-2 text-left hover:bg-hover'
const SHOWN_CHARACTERS = 200

interface Props {
  terminal: TerminalView
  onTakeUp(earlier: Unsent): void
}

/** What was typed and never sent, and the last prompts that were. Choosing one only fills the editor. */
export function EarlierPrompts({ terminal, onTakeUp }: Props): ReactNode {
  const { profileId } = terminal
  const setAside = useSetAside(terminal)
  const recent = useRecentPrompts().data ?? []

  function takeBack(key: string, unsent: Unsent): void {
    onTakeUp(unsent)
    setDraft(key, undefined)
  }

  return (
    <>
      {setAside.length > 0 && (
        <section aria-label="Not sent" className="border-t pt-2">
          <h3 className={HEADING}>Not sent</h3>
          <ul className="-mx-2">
            {setAside.map(([key, unsent]) => (
              <li key={key} className="flex items-center">
                <button type="button" onClick={() => takeBack(key, unsent)} className={ROW}>
                  <span className="truncate">{truncate(unsent.text, SHOWN_CHARACTERS)}</span>
                </button>
                <IconButton label="Discard" onClick={() => discardDraft(key)}>
                  <X />
                </IconButton>
              </li>
            ))}
          </ul>
        </section>
      )}
      {recent.length > 0 && (
        <section aria-label="Recent prompts" className="relative border-t pt-2">
          <h3 className={HEADING}>Recent</h3>
          <ul className="-mx-2">
            {recent.map(({ text, literal, sentAt }) => (
              <li key={text}>
                <button
                  type="button"
                  onClick={() => onTakeUp({ profileId, text, literal, isTyped: false })}
                  className={ROW}
                >
                  <span className="grow truncate">{truncate(text, SHOWN_CHARACTERS)}</span>
                  <Age iso={sentAt} className="text-muted text-xs" />
                </button>
              </li>
            ))}
          </ul>
          <Button
            variant="quiet"
            aria-label="Clear the recent prompts"
            onClick={() => shown('recent-prompts', promptClient.clearRecent()).catch(reportFailure)}
            className="absolute top-2 -right-2 font-normal text-xs"
          >
            Clear
          </Button>
        </section>
      )}
    </>
  )
}
