import { isSameWork, type WorkState } from '../../workspaces/transfer.ts'
import type { Contact } from './contact.ts'
import { describeKept, fetchWork, setAside } from './receive.ts'

/**
 * For an Attempt that has ended without its worker: stops it there, and keeps whatever it had done under refs of its
 * own. Neither the Item nor its worktree is touched. Gives sentences for the timeline, if there was any work.
 */
export async function collectLateWork(
  contact: Contact,
  { attemptId, repoPath, sent }: { attemptId: string; repoPath: string; sent: WorkState },
): Promise<string[]> {
  for (;;) {
    const { state, result } = await contact.ask('poll', { seen: null, cancel: true })
    if (state === 'absent') return []
    if (!result) continue
    const { returned, kept } = result
    const notes = kept ? [describeKept(contact, kept)] : []
    if (!returned) return notes
    await fetchWork(contact, repoPath, sent, returned)
    if (await isSameWork(repoPath, sent, returned.work)) return notes
    const advice = await setAside(repoPath, attemptId, returned.work)
    return [
      `${contact.worker.name} had work of this Attempt after it had ended. It is not on the branch: ${advice}`,
      ...notes,
    ]
  }
}
