import { execFileSync } from 'node:child_process'
import { setTimeout as delay } from 'node:timers/promises'

/** A probe takes the processor from what it waits for, so the pause is a third of the wait so far, within these. */
const PAUSE_MS = { least: 30, most: 250 }

/** Gives the first truthy value of `probe`. `describe` says what was seen instead. */
export async function until(probe, describe = () => String(probe), timeout = 60_000) {
  const began = Date.now()
  for (;;) {
    const value = await probe()
    if (value) return value
    const waited = Date.now() - began
    if (waited > timeout) throw new Error(`Gave up waiting: ${await describe()}`)
    await delay(Math.min(Math.max(waited / 3, PAUSE_MS.least), PAUSE_MS.most))
  }
}

/** A zombie that nobody has collected counts as gone. */
export function isAlive(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' })
      .trim()
      .startsWith('Z')
  } catch {
    return false
  }
}
