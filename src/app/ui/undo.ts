import { toast } from 'sonner'
import { reportFailure } from './report-failure.ts'

/** Tells what was done, and offers to take it back. */
export function offerUndo(done: string, undo: () => unknown): void {
  const onClick = (): unknown => Promise.resolve(undo()).catch(reportFailure)
  toast(done, { action: { label: 'Undo', onClick } })
}
