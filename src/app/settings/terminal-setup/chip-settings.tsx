import { useMutation } from '@tanstack/react-query'
import { ArrowDown, ArrowUp } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { chipReference, indexOfChip } from '../../../protocol/chips.ts'
import type { ChipAction } from '../../../protocol/terminal-automation.ts'
import { useCliTypes } from '../../daemon/terminals.ts'
import { saveChips } from '../../prompts/queries.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { confirm } from '../../ui/confirm.tsx'
import { reportFailure } from '../../ui/report-failure.ts'
import { Row, Rows } from '../../ui/rows.tsx'
import { Section } from '../../ui/section.tsx'
import { ChipDialog } from './chip-dialog.tsx'

/** The active Profile's chips, in the order of their buttons. */
export function ChipSettings(): ReactNode {
  const query = useCliTypes()
  const chips = query.data?.chipActions
  const [subject, setSubject] = useState<{ chip?: ChipAction } | null>(null)
  const save = useMutation({ mutationFn: saveChips, onError: reportFailure })
  if (!chips) return null

  const move = (chip: ChipAction, to: number): void => {
    if (chips[to] && !save.isPending)
      save.mutate(chips.filter((other) => other !== chip).toSpliced(to, 0, chip))
  }
  const remove = async (chip: ChipAction): Promise<void> => {
    const text = 'Its button goes from every terminal of this Profile.'
    if (await confirm({ title: `Remove ${chip.label}?`, text, action: 'Remove', isDangerous: true })) {
      // The file may have been edited while the question stood.
      const current = (await query.refetch()).data?.chipActions ?? chips
      const index = indexOfChip(current, chip)
      if (index !== -1) save.mutate(current.toSpliced(index, 1))
    }
  }
  const aside = (
    <>
      Buttons above every terminal of this Profile
      <Button onClick={() => setSubject({})} className="ml-auto text-ink">
        Add a chip
      </Button>
    </>
  )
  return (
    <Section title="Chips" aside={aside}>
      <Rows>
        {chips.length === 0 && <p className="text-muted">There are none.</p>}
        {chips.map((chip, index) => (
          <Row
            key={chipReference(chips, chip)}
            title={chip.label}
            detail={<code className="line-clamp-2">{chip.sequence}</code>}
          >
            <IconButton
              label={`Move ${chip.label} up`}
              aria-disabled={index === 0}
              onClick={() => move(chip, index - 1)}
              className="aria-disabled:opacity-40"
            >
              <ArrowUp />
            </IconButton>
            <IconButton
              label={`Move ${chip.label} down`}
              aria-disabled={index === chips.length - 1}
              onClick={() => move(chip, index + 1)}
              className="aria-disabled:opacity-40"
            >
              <ArrowDown />
            </IconButton>
            <Button variant="quiet" aria-label={`Remove ${chip.label}`} onClick={() => remove(chip)}>
              Remove
            </Button>
            <Button aria-label={`Edit ${chip.label}`} onClick={() => setSubject({ chip })}>
              Edit
            </Button>
          </Row>
        ))}
      </Rows>
      {subject && <ChipDialog chips={chips} chip={subject.chip} onClose={() => setSubject(null)} />}
    </Section>
  )
}
