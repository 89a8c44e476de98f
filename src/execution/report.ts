import { lstatSync, mkdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import * as z from 'zod'
import { decodeText } from '../platform/decode.ts'
import { ifExists, isInside, isOccupied, realPath } from '../platform/files.ts'
import type { AgentReport } from '../protocol/attempts.ts'
import { truncate } from '../protocol/text.ts'
import { gitOrNull } from '../workspaces/git.ts'
import { planFolder } from '../workspaces/names.ts'

const MAX_REPORT_BYTES = 1_000_000

const optionalText = (limit: number) =>
  z
    .string()
    .nullish()
    .transform((text) => (text?.trim() ? truncate(text.trim(), limit) : undefined))

const reportSchema = z.object({
  summary: z.string().transform((text) => truncate(text.trim(), 10_000)),
  filesChanged: z
    .array(z.string())
    .catch([])
    .transform((files) => files.slice(0, 1_000)),
  prTitle: optionalText(200),
  prBody: optionalText(50_000),
  prUrl: optionalText(2_000),
})

/** Relative to the workspace. */
export function reportFile(planDirName: string): string {
  return `${planFolder(planDirName)}/solver-result.json`
}

/** Whatever it holds. */
export function hasReport(workspacePath: string, planDirName: string): boolean {
  return isOccupied(join(workspacePath, reportFile(planDirName)))
}

/** Null for a file that is missing or invalid; `warn` hears of the second. A link is not followed. */
export function readReport(
  workspacePath: string,
  planDirName: string,
  warn: (text: string) => void,
): AgentReport | null {
  const path = join(workspacePath, reportFile(planDirName))
  if (!isInside(realPath(dirname(path)), realPath(workspacePath))) return null
  const stats = ifExists(() => lstatSync(path))
  if (!stats?.isFile() || stats.size > MAX_REPORT_BYTES) return null
  try {
    return reportSchema.parse(JSON.parse(decodeText(readFileSync(path))))
  } catch {
    warn("The agent's solver-result.json is not JSON with a summary, so its last message stands in for it.")
    return null
  }
}

/** Leaves an empty place for the next report, so that an old one is never read as new. */
export function clearReport(workspacePath: string, planDirName: string): void {
  const path = join(workspacePath, reportFile(planDirName))
  try {
    if (!isInside(realPath(dirname(path)), workspacePath)) return
    mkdirSync(dirname(path), { recursive: true })
    rmSync(path, { force: true })
  } catch {
    // A repository may have a file named `docs`; the run then goes without a report.
  }
}

/** Removes a report that has been read, and the folders that held nothing else. */
export async function removeReport(workspacePath: string, planDirName: string): Promise<void> {
  const file = reportFile(planDirName)
  if (!isInside(realPath(dirname(join(workspacePath, file))), workspacePath)) return
  if (await gitOrNull(workspacePath, ['ls-files', '--', file])) return
  try {
    rmSync(join(workspacePath, file), { force: true })
    for (let folder = dirname(file); folder !== '.'; folder = dirname(folder)) {
      rmdirSync(join(workspacePath, folder))
    }
  } catch {
    // The first folder that holds something else ends the tidying.
  }
}
