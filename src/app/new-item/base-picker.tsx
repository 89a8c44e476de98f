import { GitBranch } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Status } from '../../protocol/values.ts'
import { useLinkable } from '../links/linking.ts'
import { type Choice, Picker } from '../ui/picker.tsx'
import { type Base, baseOf, type NewItemDraft } from './new-item-draft.ts'

const HAS_RUN: Status[] = ['running', 'review', 'failed']
const ICON = <GitBranch aria-hidden className="text-muted" />

interface BasePickerProps {
  draft: NewItemDraft
  onChange(base: Base | undefined): void
}

/** What a new Item starts from: the project's base branch, another Item's work, or a ref that is typed. */
export function BasePicker({ draft, onChange }: BasePickerProps): ReactNode {
  const projectSlug = draft.projectSlug ?? null
  const chosen = baseOf(draft)
  const forks = useLinkable(projectSlug, [])
    .filter(({ id, status }) => HAS_RUN.includes(status) && id !== chosen?.value)
    .map(
      ({ id, number, title }): Base => ({
        projectSlug,
        kind: 'item',
        value: id,
        label: `${number} ${title}`,
      }),
    )
  const bases = chosen ? [chosen, ...forks] : forks
  const choices: Choice<string | null>[] = [{ value: null, label: 'Base branch' }, ...bases]

  function choose(value: string | null): void {
    if (value === null) onChange(undefined)
    else
      onChange(
        bases.find((base) => base.value === value) ?? { projectSlug, kind: 'ref', value, label: value },
      )
  }

  return (
    <Picker
      label="Start from an Item, or type a branch"
      value={chosen?.value ?? null}
      choices={choices.map((choice) => ({ ...choice, icon: ICON }))}
      fromText={(text) => text}
      onChange={choose}
    />
  )
}
