import { existsSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, isAbsolute, join } from 'node:path'
import type * as z from 'zod'
import { ifExists, realPath } from '../platform/files.ts'
import { locateInJsonc, parseJsonc, readJsoncText } from '../platform/jsonc.ts'
import { describeIssue, invalid, plainMessages } from '../platform/validation.ts'
import { HelmError } from '../protocol/errors.ts'

const POLICY_FILES = [
  'execution_profiles',
  'guard_policy',
  'adaptive_harness_policy',
  'edit_policy',
  'gate_policy',
]
const MARKERS = ['.git', '.obsidian', ...POLICY_FILES.map((name) => `references/${name}.json`)]

/**
 * The real path of the workspace that holds a folder: the nearest repository or folder with policy files, else the
 * folder itself. Home holds no other folder, since dotfiles often make it a repository.
 */
export function findWorkspace(folder: string): string {
  if (!isAbsolute(folder) || !ifExists(() => statSync(folder))?.isDirectory()) {
    throw new HelmError('invalid_input', `${folder} is not a folder. --path names the workspace.`)
  }
  const start = realPath(folder)
  const home = realPath(homedir())
  for (let current = start; current !== home && current !== dirname(current); current = dirname(current)) {
    if (MARKERS.some((marker) => existsSync(join(current, marker)))) return current
  }
  return start
}

/** Reads one of the workspace's JSON files, comments allowed. Null when there is none. */
export function readWorkspaceFile<Schema extends z.ZodType>(
  workspace: string,
  file: string,
  schema: Schema,
): z.output<Schema> | null {
  const path = join(workspace, file)
  const text = readJsoncText(path)
  if (text === null) return null
  const result = schema.safeParse(parseJsonc(text, path), { error: plainMessages })
  if (result.success) return result.data
  const issues = result.error.issues.slice(0, 10)
  const problems = issues.map(
    (issue) => `${locateInJsonc(text, path, issue.path)}${describeIssue(issue, 'The file')}.`,
  )
  throw invalid('invalid_config', problems.join('\n'), issues)
}
