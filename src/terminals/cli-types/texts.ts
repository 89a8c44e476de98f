import { join } from 'node:path'
import { decodeText } from '../../platform/decode.ts'
import { sha256 } from '../../platform/hash.ts'
import { HelmError } from '../../protocol/errors.ts'
import { CLI_TYPE_LIMITS, type SetupCheck, type SetupFile } from '../../protocol/terminal-types.ts'
import { formatBytes, listChoices } from '../../protocol/text.ts'
import { readSetup } from './contents.ts'
import { swapIn } from './file-swap.ts'
import { migrate } from './migrate.ts'
import { EDITABLE_FILES, PROFILE_FILE, Setup } from './setup.ts'
import { readYamlText, YamlFile } from './yaml-file.ts'

interface Candidate {
  name: string
  text: string
}

export function listFiles(folder: string): SetupFile[] {
  return EDITABLE_FILES.map((name) => fileOf(folder, name)).filter(
    ({ name, text }) => name === PROFILE_FILE || text !== '',
  )
}

export function fileOf(folder: string, name: string): SetupFile {
  if (!EDITABLE_FILES.includes(name)) {
    throw new HelmError(
      'not_found',
      `A set-up has no file "${name}". There is ${listChoices(EDITABLE_FILES)}.`,
    )
  }
  const path = join(folder, name)
  const text = readYamlText(path) ?? ''
  return { name, path, text, revision: sha256(text).slice(0, 16) }
}

/** Of the files as they are, or as they would be with the candidate in place of one. */
export function checkFiles(folder: string, candidate?: Candidate): SetupCheck {
  const { errors, remarks } = examine(folder, candidate)
  const problems = errors.map(({ message, extra }) => ({
    file: String(extra.file ?? folder),
    line: typeof extra.line === 'number' ? extra.line : null,
    message,
  }))
  return { problems, remarks }
}

/** `revision` is that of the text which was edited. */
export function saveFile(folder: string, candidate: Candidate, revision: string): void {
  const { path, revision: current } = fileOf(folder, candidate.name)
  if (revision !== current) {
    throw new HelmError('stale_revision', `${path} has changed since you opened it, so it was not saved.`)
  }
  const { errors } = examine(folder, candidate)
  // Of two broken files, one has to be mended first.
  const wasBroken = examine(folder).errors.map(({ message }) => message)
  const error = errors.find(({ message, extra }) => extra.file === path || !wasBroken.includes(message))
  if (error) throw error
  swapIn([{ path, text: cleaned(candidate.text) }])
}

function examine(folder: string, candidate?: Candidate): { errors: HelmError[]; remarks: string[] } {
  const replaced = candidate && { path: fileOf(folder, candidate.name).path, text: cleaned(candidate.text) }
  try {
    const setup = new Setup(folder, (name) => {
      const path = join(folder, name)
      return path === replaced?.path ? new YamlFile(path, replaced.text) : YamlFile.read(path)
    })
    migrate(setup)
    const { faults, unsoundRules, remarks } = readSetup(setup)
    return { errors: [...faults, ...unsoundRules].map(({ error }) => error), remarks }
  } catch (error) {
    if (error instanceof HelmError) return { errors: [error], remarks: [] }
    throw error
  }
}

function cleaned(text: string): string {
  const bytes = Buffer.from(text)
  if (bytes.length <= CLI_TYPE_LIMITS.fileBytes) return decodeText(bytes)
  throw new HelmError('too_large', `The file may be at most ${formatBytes(CLI_TYPE_LIMITS.fileBytes)}.`)
}
