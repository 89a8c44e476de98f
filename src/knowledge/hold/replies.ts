import * as z from 'zod'
import { sha256 } from '../../platform/hash.ts'
import { parseReply } from '../../platform/validation.ts'
import { countCodePoints } from '../../protocol/text.ts'
import { KnowledgeFailure } from '../provider.ts'

// Keys that protocol 1 does not know are dropped, so that Hold can add one.

const id = z.string().min(1).max(200)
const hash = z.string().regex(/^[0-9a-f]{64}$/)
const time = z.iso.datetime({ offset: true })
const count = z.int().nonnegative()
/** Absolute, with a drive letter, with a `..` segment, or with a NUL. */
const UNSAFE_PATH = /^[/\\]|^[a-z]:|(^|[/\\])\.\.([/\\]|$)|\0/i

export const handshakeReply = z.object({
  protocolVersion: z.literal(1),
  capabilityId: id,
  operations: z.array(z.enum(['brief:prepare', 'candidates:submit', 'records:capture'])),
  projectIds: z.array(id),
  limits: z.object({
    briefCharacters: z.int().min(1).max(200_000),
    candidateBatchItems: z.int().min(1).max(20),
    candidateContentCharacters: z.int().min(1).max(20_000),
  }),
})
export type Grant = z.output<typeof handshakeReply>

const manifestEntry = z.object({
  sourceId: id,
  role: z.enum(['schema', 'foundational', 'index', 'recent', 'relevant']),
  relativePath: z
    .string()
    .min(1)
    .max(1_000)
    .refine((path) => !UNSAFE_PATH.test(path), 'must stay within the project'),
  heading: z.string().optional(),
  contentHash: hash,
  sourceHash: hash,
  characterCount: count,
  start: count,
  end: count,
})

const briefReply = z.object({
  context: z.string().min(1),
  hash,
  selectionId: hash,
  generation: z.int(),
  catalogRevision: hash,
  createdAt: time,
  manifest: z.array(manifestEntry).max(500),
})
type BriefReply = z.output<typeof briefReply>

export const receiptReply = z.object({
  receiptId: id,
  candidateIds: z.array(id).min(1).max(20),
  recordId: id,
  jobId: id,
  idempotentReplay: z.boolean(),
  createdAt: time,
})

export function invalidReply(reason: string): KnowledgeFailure {
  return new KnowledgeFailure('invalid-response', `Hold sent a reply that Helm can't read: ${reason}.`)
}

export function parseHoldReply<Schema extends z.ZodType>(schema: Schema, json: unknown): z.output<Schema> {
  return parseReply('Hold', schema, json, (message) => new KnowledgeFailure('invalid-response', message))
}

/** Hashes are of UTF-8 bytes, lengths are in code points, and ranges are in UTF-16 code units. */
export function parseBrief(json: unknown, characterBudget: number): BriefReply {
  const brief = parseHoldReply(briefReply, json)
  if (countCodePoints(brief.context) > characterBudget) throw invalidReply('the brief is over its budget')
  if (sha256(brief.context) !== brief.hash) throw invalidReply('the brief does not match its hash')
  assertManifest(brief)
  return brief
}

function assertManifest({ context, manifest }: BriefReply): void {
  const seen = new Set<string>()
  let previousEnd = 0
  for (const [index, { sourceId, start, end, contentHash, characterCount }] of manifest.entries()) {
    const refuse = (problem: string): KnowledgeFailure => invalidReply(`source ${index + 1} ${problem}`)
    if (seen.has(sourceId)) throw refuse('repeats an id')
    if (start > end || end > context.length) throw refuse('lies outside the brief')
    if (start < previousEnd) throw refuse('overlaps the one before it')
    const slice = context.slice(start, end)
    if (sha256(slice) !== contentHash) throw refuse('does not match its hash')
    if (countCodePoints(slice) !== characterCount) throw refuse('does not match its character count')
    seen.add(sourceId)
    previousEnd = end
  }
}
