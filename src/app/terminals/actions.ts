import { toast } from 'sonner'
import type {
  OpenTerminalRequest,
  ResumeTerminalRequest,
  UpdateTerminalRequest,
} from '../../protocol/terminal-requests.ts'
import type { TerminalView } from '../../protocol/terminals.ts'
import { knownTerminals, loadTerminals, noteOpened, terminalClient } from '../daemon/terminals.ts'
import { mayClose } from '../prompts/closing.ts'
import { reportFailure } from '../ui/report-failure.ts'
import { chosenTerminalId, findNeighbour, findViewed, viewTerminal } from './pane-state.ts'
import { catchTyping, takeTyping } from './typed-ahead.ts'

const LONGEST_TOAST_MS = 10_000

/** The size of a terminal in view, so that a new one draws its first prompt to fit. */
export function likelySize(): { cols?: number; rows?: number } {
  const { cols, rows } = document.querySelector<HTMLElement>('[data-cols]:not([hidden])')?.dataset ?? {}
  return cols && rows ? { cols: Number(cols), rows: Number(rows) } : {}
}

export function showTerminal(terminal: TerminalView): void {
  noteOpened(terminal)
  viewTerminal(terminal.id)
}

function viewNeighbourOf({ id }: { id: string }): void {
  const neighbour = findNeighbour(knownTerminals(), id)
  if (neighbour) viewTerminal(neighbour.id)
}

/** The keyboard is the terminal's from the first moment. */
async function whileCatchingKeys(reach: () => Promise<void>): Promise<void> {
  catchTyping()
  try {
    await reach()
  } catch (error) {
    takeTyping()
    throw error
  }
}

export function openTerminal(request: OpenTerminalRequest = {}): Promise<void> {
  return whileCatchingKeys(async () =>
    showTerminal(await terminalClient.open({ ...likelySize(), ...request })),
  )
}

/** Goes to the terminal that was last in view, or opens one if the strip is empty. */
export function enterTerminals(): Promise<void> {
  return whileCatchingKeys(async () => {
    const viewed = findViewed(await loadTerminals(), chosenTerminalId())
    if (viewed) viewTerminal(viewed.id)
    else await openTerminal()
  })
}

export function takeOver(item: string): Promise<void> {
  return whileCatchingKeys(async () => showTerminal(await terminalClient.takeOver({ ...likelySize(), item })))
}

export async function resumeAgent({ id }: TerminalView, how: ResumeTerminalRequest['how']): Promise<void> {
  await terminalClient.resume(id, { how }).then(showTerminal, reportFailure)
}

export function changeTerminal({ id }: { id: string }, request: UpdateTerminalRequest): Promise<unknown> {
  return terminalClient.update(id, request).catch(reportFailure)
}

export async function closeTerminal(terminal: TerminalView): Promise<void> {
  const { id, label } = terminal
  try {
    if (!(await mayClose(terminal))) return
    const { closesAt } = await terminalClient.close(id)
    const duration = Math.min(Date.parse(closesAt ?? '') - Date.now(), LONGEST_TOAST_MS)
    if (duration > 0)
      toast(`Closed ${label}`, { id, duration, action: { label: 'Undo', onClick: () => undoClose(id) } })
  } catch (error) {
    reportFailure(error)
  }
}

export async function undoClose(id: string): Promise<void> {
  toast.dismiss(id)
  await terminalClient.undoClose(id).then(showTerminal, reportFailure)
}

export function sendToBackground(terminal: TerminalView): Promise<unknown> {
  viewNeighbourOf(terminal)
  return changeTerminal(terminal, { placement: 'background' })
}

export function restoreToStrip(terminal: TerminalView): Promise<unknown> {
  viewTerminal(terminal.id)
  return changeTerminal(terminal, { placement: 'strip' })
}

export async function moveToProfile(
  { id, label }: TerminalView,
  profile: { id: string; name: string },
): Promise<void> {
  viewNeighbourOf({ id })
  await terminalClient
    .move(id, profile.id)
    .then(() => toast(`Moved ${label} to ${profile.name}`), reportFailure)
}
