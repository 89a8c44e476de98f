import { SECOND } from '../platform/clock.ts'
import { runProcess } from '../platform/process.ts'

/** Focusing a pane does not raise Okena's window. False where there is no way to. */
export async function raiseOkena(platform = process.platform): Promise<boolean> {
  if (platform !== 'darwin') return false
  const result = await runProcess('open', ['-a', 'Okena'], { timeoutMs: 5 * SECOND }).catch(() => null)
  return result?.exitCode === 0
}
