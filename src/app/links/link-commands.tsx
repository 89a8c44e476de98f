import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { Neighbour } from '../../protocol/items.ts'
import { isArchived } from '../../protocol/values.ts'
import { useCommands } from '../commands/registry.ts'
import { CardChooser } from './card-chooser.tsx'
import { addLink, removeLink, useLinkable } from './linking.ts'

export interface Neighbourhood {
  item: Neighbour & { projectSlug: string | null }
  blockers: Neighbour[]
  dependants: Neighbour[]
}

type Change = 'blocker' | 'dependant' | 'removal'

/** Binds the commands that change an Item's links, on its page and in the graph. */
export function LinkCommands(props: Neighbourhood): ReactNode {
  const { item, blockers, dependants } = props
  const [change, setChange] = useState<Change | null>(null)
  const canLink = item.projectSlug !== null && !isArchived(item)
  useCommands({
    'item.addBlocker': canLink && (() => setChange('blocker')),
    'item.addDependant': canLink && (() => setChange('dependant')),
    'item.unlink': blockers.length + dependants.length > 0 && (() => setChange('removal')),
  })
  return change && <LinkDialog {...props} change={change} onClose={() => setChange(null)} />
}

function LinkDialog(props: Neighbourhood & { change: Change; onClose(): void }): ReactNode {
  const { item, blockers, dependants, change, onClose } = props
  const linkable = useLinkable(item.projectSlug, [item, ...(change === 'blocker' ? blockers : dependants)])
  const isBlocker = (other: Neighbour): boolean => blockers.some(({ id }) => id === other.id)
  const { title, cards, hintOf, act } = {
    blocker: {
      title: `What must be done before ${item.number}?`,
      cards: linkable,
      act: (other: Neighbour) => addLink(item, other),
    },
    dependant: {
      title: `What must wait for ${item.number}?`,
      cards: linkable,
      act: (other: Neighbour) => addLink(other, item),
    },
    removal: {
      title: `Which link of ${item.number} goes?`,
      cards: [...blockers, ...dependants],
      hintOf: (other: Neighbour) => (isBlocker(other) ? 'Blocker' : 'Dependant'),
      act: (other: Neighbour) => (isBlocker(other) ? removeLink(item, other) : removeLink(other, item)),
    },
  }[change]
  const send = useMutation({ mutationFn: act, onSuccess: onClose })
  return (
    <CardChooser
      title={title}
      cards={cards}
      hintOf={hintOf}
      error={send.error}
      onChoose={(other) => send.isPending || send.mutate(other)}
      onClose={onClose}
    />
  )
}
