import { randomBytes } from 'node:crypto'
import { chmodSync, linkSync, rmSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { readIfExists, writePrivateFile } from '../../platform/files.ts'
import { controlTokenPath } from '../../platform/paths.ts'
import { codeOf, HelmError } from '../../protocol/errors.ts'

export function newToken(): string {
  return randomBytes(32).toString('base64url')
}

/** Reads the control token, making it on first use. */
export function ensureControlToken(): string {
  const path = controlTokenPath()
  if (readIfExists(path) === null) createOnce(path)
  if (statSync(path).uid !== process.getuid?.()) {
    throw new HelmError(
      'invalid_config',
      `${path} belongs to another user. Remove it, and Helm makes a new token.`,
    )
  }
  const token = readIfExists(path)?.trim() ?? ''
  if (!/^[\w-]{43}$/.test(token)) {
    throw new HelmError(
      'invalid_config',
      `${path} does not hold a Helm token. Remove it, and Helm makes a new one.`,
    )
  }
  chmodSync(path, 0o600)
  // A folder that the user chose with HELM_AUTH_FILE may be shared on purpose.
  if (!process.env.HELM_AUTH_FILE) chmodSync(dirname(path), 0o700)
  return token
}

/** Daemons of two data folders share the file, and may start at the same moment. */
function createOnce(path: string): void {
  const draft = `${path}.${process.pid}`
  writePrivateFile(draft, `${newToken()}\n`)
  try {
    linkSync(draft, path)
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error
  } finally {
    rmSync(draft)
  }
}
