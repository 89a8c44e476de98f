import { type Item, type ItemTexts, taskContext } from '../../items/item.ts'
import { refuse } from './human-checkpoint.ts'
import { MAX_TEXT_CHARACTERS } from './plan-view.ts'

export interface Wording {
  title: string
  description: string
}

const FENCE = /<\/?untrusted-\w+>/

export function wordingOf(item: Item, texts: ItemTexts): Wording {
  return { title: item.title, description: taskContext(item, texts).description ?? '' }
}

/** The texts with a new wording. One that an agent may not make, or that would lose text, is refused. */
export function reword(item: Item, texts: ItemTexts, { title, description }: Wording): Partial<ItemTexts> {
  assertOwnText(item)
  const before = wordingOf(item, texts).description
  if (description !== before && before.length > MAX_TEXT_CHARACTERS) {
    throw refuse(item, 'has a longer description than a tool can show, so a new one would lose its end.')
  }
  if (item.source && [title, description === before ? '' : description].some((text) => FENCE.test(text))) {
    throw refuse(
      item,
      'is only shown inside <untrusted-…> tags. Send its text without them and their notice.',
    )
  }
  const sourceTask = texts.sourceTask && { ...texts.sourceTask, title, description }
  // An imported plan has no prompt: all of its text is in its task.
  return item.source ? { sourceTask } : { prompt: description, sourceTask }
}

function assertOwnText(item: Item): void {
  const isImportedPlan = item.tracker === null && item.source?.externalId.startsWith('plan:')
  if (item.source && !isImportedPlan)
    throw refuse(item, 'has its text from a tracker or a message, and stays a true copy of that.')
  if (item.runContextEdited)
    throw refuse(item, 'has a Run Context that a person wrote, and only they edit it.')
  if (item.kind === 'loop') throw refuse(item, 'is a loop. Edit its spec in the repository.')
}
