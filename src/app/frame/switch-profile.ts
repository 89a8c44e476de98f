import { codeOf } from '../../protocol/errors.ts'
import { plural } from '../../protocol/text.ts'
import { useBoard } from '../daemon/board.ts'
import { client } from '../daemon/client.ts'
import { isOpen, knownTerminals } from '../daemon/terminals.ts'
import { findUnsavedContext } from '../item/context/context-draft.ts'
import { countDrafts } from '../prompts/closing.ts'
import { itemPath, navigate } from '../state/route.ts'
import { ask, confirm } from '../ui/confirm.tsx'
import { reportFailure } from '../ui/report-failure.ts'

/** The one way in which the app changes the active Profile. An unsaved Run Context blocks it. */
export async function switchProfile(profileId: string): Promise<void> {
  const current = useBoard.getState().profileId
  if (profileId === current) return
  const unsaved = findUnsavedContext(current)
  if (!unsaved || (await isGone(unsaved.itemId))) {
    await leaveFor(profileId).catch(reportFailure)
    return
  }
  const text = `The Run Context of ${unsaved.number} has an edit that is not saved. Save or discard it, then switch.`
  if (await confirm({ title: 'Finish your edit first', text, action: 'Go to the edit' })) {
    navigate(itemPath(unsaved.itemId, 'context'))
  }
}

async function leaveFor(profileId: string): Promise<void> {
  const open = knownTerminals().filter(isOpen)
  const count = open.length
  const drafts = count > 0 ? await countDrafts(open) : 0
  const warning = drafts > 0 ? ` Closing takes ${plural(drafts, 'unsent draft')} with them.` : ''
  const answer =
    count > 0 &&
    (await ask({
      title: `Keep this Profile's ${count === 1 ? 'terminal' : `${count} terminals`}?`,
      text: `Those that you keep go on running, and are here when you come back.${warning}`,
      action: 'Keep and switch',
      otherAction: 'Close and switch',
    }))
  if (answer !== null)
    await client.profileCommand(profileId, 'activate', { closeTerminals: answer === 'other' })
}

/** As after a restore of an older backup, which leaves no way to save or discard the edit. */
function isGone(itemId: string): Promise<boolean> {
  return client.runContext(itemId).then(
    () => false,
    (error) => codeOf(error) === 'not_found',
  )
}
