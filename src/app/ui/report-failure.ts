import { toast } from 'sonner'
import { messageOf } from '../../protocol/errors.ts'
import { inAppTerms } from './wording.ts'

/** For a failure whose cause has no place on the screen for it to stand beside. */
export function reportFailure(error: unknown): void {
  const text = inAppTerms(messageOf(error)).replaceAll('`', '')
  // One that is repeated, as by a held button, takes its own place and does not fill the screen.
  toast.error(text, { id: text, duration: 10_000 })
}
