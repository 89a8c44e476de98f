import { execFileSync } from 'node:child_process'
import { setTimeout as delay } from 'node:timers/promises'

/** Gives the first truthy value of `probe`. `describe` says what was seen instead. */
export async function until(probe, describe = () => String(probe), timeout = 60_000) {
  const deadline = Date.now() + timeout
  for (;;) {
    const value = await probe()
    if (value) return value
    if (Date.now() > deadline) throw new Error(`Gave up waiting: ${await describe()}`)
    await delay(25)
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
