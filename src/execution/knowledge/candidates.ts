import { rmSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod'
import { decodeText } from '../../platform/decode.ts'
import { readPlainFile } from '../../platform/plain-file.ts'
import { CANDIDATE_TYPES, type Candidate } from '../../protocol/knowledge.ts'
import { countCodePoints } from '../../protocol/text.ts'
import { CANDIDATES_FILE } from '../../workspaces/names.ts'
import { findFolder, type Sidecars } from './files.ts'

export const CANDIDATE_LIMITS = { bytes: 25_000, count: 5, title: 200, content: 4_000 }

const text = (limit: number) =>
  z
    .string()
    .trim()
    .min(1)
    .refine((value) => countCodePoints(value) <= limit)

export const candidatesSchema = z
  .array(
    z.strictObject({
      type: z.enum(CANDIDATE_TYPES),
      title: text(CANDIDATE_LIMITS.title),
      content: text(CANDIDATE_LIMITS.content),
    }),
  )
  .max(CANDIDATE_LIMITS.count)

/** A file that is not valid counts as empty. `problem` then completes a sentence about it, and quotes nothing. */
export function readCandidates(sidecars: Sidecars): { candidates: Candidate[]; problem?: string } {
  const folder = findFolder(sidecars)
  const file = folder && readPlainFile(join(folder, CANDIDATES_FILE), CANDIDATE_LIMITS.bytes)
  if (!file) return { candidates: [] }
  if ('problem' in file) return { candidates: [], problem: file.problem }
  try {
    return { candidates: candidatesSchema.parse(JSON.parse(decodeText(file.bytes))) }
  } catch (error) {
    return { candidates: [], problem: error instanceof z.ZodError ? describeIssue(error) : 'is not JSON' }
  }
}

export function removeCandidates(sidecars: Sidecars): void {
  const folder = findFolder(sidecars)
  if (folder) rmSync(join(folder, CANDIDATES_FILE), { force: true, recursive: true })
}

function describeIssue({ issues }: z.ZodError): string {
  const [index, field] = issues[0]?.path ?? []
  if (typeof index !== 'number') return `is not a list of at most ${CANDIDATE_LIMITS.count} candidates`
  const fault = field ? `an invalid ${String(field)}` : 'other fields than type, title and content'
  return `has ${fault} in candidate ${index + 1}`
}
