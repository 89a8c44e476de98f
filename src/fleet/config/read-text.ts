import { readFileSync, statSync } from 'node:fs'
import { decodeText } from '../../platform/decode.ts'
import { ifExists } from '../../platform/files.ts'
import { codeOf, HelmError } from '../../protocol/errors.ts'

const MAX_BYTES = 1024 * 1024

/** Null if there is no such file. It follows links, as dotfiles often are, but waits on no pipe or device. */
export function readConfigText(path: string): string | null {
  let problem: string
  try {
    const stats = ifExists(() => statSync(path))
    if (!stats) return null
    if (stats.isFile() && stats.size <= MAX_BYTES) return decodeText(readFileSync(path))
    problem = stats.isFile() ? 'is larger than 1 MiB' : 'is not a regular file'
  } catch (error) {
    problem = `can't be read (${codeOf(error)})`
  }
  throw new HelmError('invalid_config', `${path} ${problem}.`)
}
