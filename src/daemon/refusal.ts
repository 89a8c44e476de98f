import type { Log } from '../platform/log.ts'
import { asStorageError } from '../platform/storage-errors.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'

/** What a caller is told of an error. One that is no refusal is a bug, and is logged as a failure of `subject`. */
export function refusalFor(error: unknown, subject: string, log: Log): HelmError {
  const refusal = error instanceof HelmError ? error : asStorageError(error)
  if (refusal) return refusal
  log.error(`${subject} failed.`, error)
  return new HelmError('internal', `Helm failed: ${messageOf(error)}. \`helm logs --err\` has the details.`)
}
