import { useMutation } from '@tanstack/react-query'
import { clsx } from 'clsx'
import { StickyNote } from 'lucide-react'
import type { ReactNode } from 'react'
import { chipReference } from '../../protocol/chips.ts'
import { type Draft, titleOf } from '../../protocol/prompts.ts'
import type { ChipAction } from '../../protocol/terminal-automation.ts'
import type { ClaimedItem, TerminalView } from '../../protocol/terminals.ts'
import { truncate } from '../../protocol/text.ts'
import { useCliTypes } from '../daemon/terminals.ts'
import { currentRoute, itemPath } from '../state/route.ts'
import { PendingSendChip } from '../terminals/pending-send-chip.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { FILL_TONES, TEXT_TONES } from '../ui/tones.ts'
import { Tooltip } from '../ui/tooltip.tsx'
import { promptClient, useTerminalDrafts } from './queries.ts'

const PILL = 'inline-flex h-6 max-w-52 items-center gap-1.5 px-2 text-xs'
const TOOLTIP_CHARACTERS = 300

interface Props {
  terminal: TerminalView
  onEditDraft(draft: Draft): void
  /** After a chip, when the keyboard belongs in the terminal again. */
  onPressed(): void
}

/** Above a terminal's screen, and only while it holds something. */
export function Strip({ terminal, onEditDraft, onPressed }: Props): ReactNode {
  const drafts = useTerminalDrafts(terminal.id).data ?? []
  const chips = useCliTypes().data?.chipActions ?? []
  return (
    <section
      aria-label="Drafts and chips"
      className="flex max-h-24 shrink-0 flex-wrap items-center gap-1.5 overflow-y-auto border-b px-3 py-1.5 empty:hidden"
    >
      {drafts.map((draft) => (
        <Tooltip key={draft.id} label={truncate(draft.text, TOOLTIP_CHARACTERS)}>
          <button
            type="button"
            aria-label={`Draft: ${titleOf(draft)}`}
            onClick={() => onEditDraft(draft)}
            className={clsx(PILL, 'rounded-full bg-hover hover:bg-chosen')}
          >
            <StickyNote aria-hidden className="text-muted" />
            <span className="truncate">{titleOf(draft)}</span>
          </button>
        </Tooltip>
      ))}
      {terminal.claimed && <ClaimedChip item={terminal.claimed} />}
      <PendingSendChip terminal={terminal} />
      {chips.length > 0 && (
        <div className="ml-auto flex flex-wrap justify-end gap-1.5">
          {chips.map((chip) => {
            const reference = chipReference(chips, chip)
            return (
              <Chip
                key={reference}
                chip={chip}
                press={() => promptClient.pressChip(terminal.id, reference)}
                onPressed={onPressed}
              />
            )
          })}
        </div>
      )}
    </section>
  )
}

function ClaimedChip({ item: { id, number, title } }: { item: ClaimedItem }): ReactNode {
  // A terminal's own window can't show an Item.
  const target = currentRoute().page === 'terminal' ? '_blank' : undefined
  return (
    <a
      href={`#${itemPath(id)}`}
      target={target}
      className={clsx(PILL, 'rounded-full hover:underline', FILL_TONES.blue, TEXT_TONES.blue)}
    >
      <span className="shrink-0 font-medium">{number}</span>
      <span className="truncate">{title}</span>
    </a>
  )
}

interface ChipProps {
  chip: ChipAction
  press(): Promise<unknown>
  onPressed(): void
}

function Chip({ chip, press, onPressed }: ChipProps): ReactNode {
  const { mutate, isPending } = useMutation({ mutationFn: press, onError: reportFailure })
  function onClick(): void {
    if (!isPending) mutate()
    onPressed()
  }
  return (
    <Tooltip label={truncate(chip.sequence, TOOLTIP_CHARACTERS)}>
      <button
        type="button"
        aria-busy={isPending}
        onClick={onClick}
        className={clsx(
          PILL,
          'rounded-md border border-outline bg-raised font-medium hover:bg-hover aria-busy:text-muted',
        )}
      >
        <span className="truncate">{chip.label}</span>
      </button>
    </Tooltip>
  )
}
