import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { packagePath } from '../../platform/build-info.ts'
import { decodeText } from '../../platform/decode.ts'
import { ifExists } from '../../platform/files.ts'
import { HelmError } from '../../protocol/errors.ts'

const SKILL = 'skills/helm-shell/SKILL.md'

/** Puts the etiquette where Claude Code finds it: in the current folder, or for all of the user's projects. */
export function installSkill(options: { global?: boolean; force?: boolean }): {
  path: string
  isNew: boolean
} {
  const ownFolder = process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude')
  const path = join(options.global ? ownFolder : join(process.cwd(), '.claude'), SKILL)
  const skill = readFileSync(packagePath(`.claude/${SKILL}`), 'utf8')
  const present = ifExists(() => decodeText(readFileSync(path)))
  if (present?.trimEnd() === skill.trimEnd()) return { path, isNew: false }
  if (present !== null && !options.force) {
    throw new HelmError('already_exists', `${path} differs from Helm's. Pass --force to replace it.`)
  }
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, skill)
  return { path, isNew: true }
}
