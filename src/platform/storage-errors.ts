import { codeOf, HelmError, messageOf } from '../protocol/errors.ts'

export function damagedDatabase(detail: string): HelmError {
  return new HelmError(
    'storage_damaged',
    `The database is damaged (${detail}). Helm writes nothing more to it. ` +
      'Stop Helm and run `helm restore <backup>`; docs/backup.md has the steps.',
  )
}

/** Puts a full disk or a damaged database in a person's words. Null for any other error. */
export function asStorageError(error: unknown): HelmError | null {
  const code = codeOf(error) ?? ''
  if (error instanceof HelmError) return code.startsWith('storage_') ? error : null
  if (/^(SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE)|ENOSPC|EDQUOT)$/.test(code)) {
    return new HelmError(
      'storage_full',
      `The disk is full or can't be written (${code}), so this change was not saved. Free some space and try again.`,
    )
  }
  return /^SQLITE_(CORRUPT|NOTADB)/.test(code) ? damagedDatabase(messageOf(error)) : null
}
