import { HOLD_LEASE_MS, VoiceClient } from '../../protocol/voice-client.ts'
import { client } from '../daemon/client.ts'
import { terminalClient } from '../daemon/terminals.ts'
import { reportFailure } from '../ui/report-failure.ts'

export const voiceClient = new VoiceClient(client.call)

const DESKTOP = 'desktop'
/** The last request on its way to each terminal, and to the desktop. */
const lastSent = new Map<string, Promise<void>>()

/** Requests that are sent side by side may overtake each other. */
function sendInTurn(to: string, send: () => Promise<unknown>): void {
  const sent = (lastSent.get(to) ?? Promise.resolve())
    .then(send)
    .catch(reportFailure)
    .then(() => {
      if (lastSent.get(to) === sent) lastSent.delete(to)
    })
  lastSent.set(to, sent)
}

/** A repeat is dropped while the terminal is behind, or it would go on typing after the release. */
export function typeInto(terminalId: string, sequence: string, isRepeat: boolean): void {
  if (isRepeat && lastSent.has(terminalId)) return
  sendInTurn(terminalId, () => terminalClient.type(terminalId, { sequence, mode: 'keys' }))
}

export function tapVoiceKey(key: string): void {
  sendInTurn(DESKTOP, () => voiceClient.send('tap', key))
}

/** Returns the function that releases it. */
export function holdVoiceKey(key: string): () => void {
  const renewing = setInterval(() => lastSent.has(DESKTOP) || hold(), HOLD_LEASE_MS / 4)
  function hold(): void {
    sendInTurn(DESKTOP, () =>
      voiceClient.send('hold', key).catch((error) => {
        clearInterval(renewing)
        throw error
      }),
    )
  }
  hold()
  return () => {
    clearInterval(renewing)
    sendInTurn(DESKTOP, () => voiceClient.send('release', key))
  }
}
