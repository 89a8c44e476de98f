import { type Draft, titleOf } from '../../protocol/prompts.ts'
import { setDraft } from '../state/drafts.ts'
import { confirm } from '../ui/confirm.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { promptClient, shown } from './queries.ts'
import { draftKey, setAside } from './unsent.ts'

export async function applyDraft({ terminalId, id }: Draft, force: boolean): Promise<void> {
  await shown('drafts', promptClient.applyDraft(terminalId, id, { force }))
  // An edit that was never saved has not been sent.
  setAside(draftKey(terminalId, id))
}

/** Asks first, and gives whether it has gone. */
export async function deleteDraft(draft: Draft): Promise<boolean> {
  const text = `“${titleOf(draft)}” has not been sent.`
  if (!(await confirm({ title: 'Delete this draft?', text, action: 'Delete', isDangerous: true })))
    return false
  try {
    await shown('drafts', promptClient.removeDraft(draft.terminalId, draft.id))
    setDraft(draftKey(draft.terminalId, draft.id), undefined)
    return true
  } catch (error) {
    reportFailure(error)
    return false
  }
}
