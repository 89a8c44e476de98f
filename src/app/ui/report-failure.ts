import { toast } from 'sonner'
import { messageOf } from '../../protocol/errors.ts'
import { inAppTerms } from './wording.ts'

/** For a failure whose cause has no place on the screen for it to stand beside. */
export function reportFailure(error: unknown): void {
  toast.error(inAppTerms(messageOf(error)).replaceAll('`', ''), { duration: 10_000 })
}
