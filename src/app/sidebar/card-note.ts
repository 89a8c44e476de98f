import type { Card, Note } from '../../protocol/cards.ts'
import { PHASE_LABELS, VERDICT_NOTES } from '../../protocol/labels.ts'
import { formatTime, listSome } from '../../protocol/text.ts'

const NAMED_BLOCKERS = 2

const plain = (text: string): Note => ({ text, tone: 'gray' })

/** The one thing to know of an Item beside its state. `activity` is what its agent is doing. */
export function noteOf(card: Card, activity?: string): Note | null {
  if (card.attention) return card.attention
  if (card.waitingUntil) return { text: `Waits until ${formatTime(card.waitingUntil)}`, tone: 'amber' }
  const verb = card.workMode === 'agent' ? 'Starts after' : 'Waits for'
  const waiting = card.blockedBy.length > 0 && `${verb} ${listSome(card.blockedBy, NAMED_BLOCKERS)}`
  const standing = [waiting, card.progress].filter(Boolean).join(' · ')
  switch (card.status) {
    case 'running':
      if (card.phase === 'worker') return { text: PHASE_LABELS.worker, tone: 'amber' }
      return plain(card.progress ?? (activity || PHASE_LABELS[card.phase ?? 'workspace']))
    case 'inbox':
      if (card.verdict) return VERDICT_NOTES[card.verdict]
      return standing ? plain(standing) : null
    case 'ready':
      if (card.projectSlug === null) return plain('Draft')
      return plain(
        standing || (card.workMode === 'agent' ? 'In line for the agent' : 'Not handed to an agent'),
      )
    case 'active':
      return standing ? plain(standing) : null
    default:
      return card.pull?.text ? plain(card.pull.text) : null
  }
}
