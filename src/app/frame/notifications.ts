import { type NoticeView, NotificationClient } from '../../protocol/notifications.ts'
import { useBoard } from '../daemon/board.ts'
import { client } from '../daemon/client.ts'
import { usePreferences } from '../state/preferences.ts'
import { navigate } from '../state/route.ts'
import { viewTerminal } from '../terminals/pane-state.ts'

/** Lets a window that has the focus claim a notice first. */
const HEAD_START_MS = 200

export const notificationClient = new NotificationClient(client.call)

/** The daemon offers a notice to every window, gives it to one, and shows it itself if none asks. */
export async function takeNotice(notice: NoticeView, isListed: boolean): Promise<void> {
  const isInList = isListed && notice.profile.id === useBoard.getState().profileId
  if (isInList && document.hasFocus()) {
    await claim(notice)
    return
  }
  if (!usePreferences.getState().notifies || globalThis.Notification?.permission !== 'granted') return
  await new Promise((resolve) => setTimeout(resolve, HEAD_START_MS))
  if (!(await claim(notice))) return

  const tag = notice.itemId ?? notice.terminalId ?? notice.id
  new Notification(notice.title, { body: notice.text, tag }).addEventListener('click', () => {
    show(notice)
    focus()
  })
}

function claim({ id }: NoticeView): Promise<boolean> {
  return notificationClient.claim(id).then(
    ({ isClaimed }) => isClaimed,
    () => false,
  )
}

function show({ profile, itemId, terminalId, route }: NoticeView): void {
  // Only an Item's page offers to switch to its Profile.
  if (profile.id !== useBoard.getState().profileId) navigate(itemId ? route : '/settings/profiles')
  else if (terminalId) viewTerminal(terminalId)
  else navigate(route)
}
