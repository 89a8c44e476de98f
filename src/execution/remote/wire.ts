import * as z from 'zod'
import { SECOND } from '../../platform/clock.ts'
import { workerLabels } from '../../protocol/requests.ts'
import { AGENT_NAMES, LIMITS } from '../../protocol/values.ts'
import type { Job, ProjectCommands, Shipment } from '../job.ts'
import { activitiesSchema, commitId, liveSchema, resultSchema } from './reports.ts'

// What a daemon and a worker say to each other. An Order waits in the worker's BullMQ queue. All else is a call by
// the daemon over pub/sub, which Redis does not store, and which is safe to repeat. A worker can ask for nothing.

export const HEARTBEAT = 2 * SECOND
export const CHUNK_BYTES = 256 * 1024
export const MAX_PACK_BYTES = { sent: 2_000_000_000, returned: 500_000_000 }
export const MAX_LOG_BYTES = 50_000_000

/** What a worker says of itself, every heartbeat. */
export const cardSchema = z.object({
  id: z.uuid(),
  /** Differs after a restart or a broken connection, either of which drops the calls under way. */
  connection: z.uuid(),
  name: z.string().min(1).max(100),
  version: z.string().max(100),
  buildId: z.string().max(100),
  labels: workerLabels,
  concurrency: z.int().min(1).max(LIMITS.workerSlots),
  /** Those that can run there. */
  agents: z.array(z.enum(AGENT_NAMES)).max(AGENT_NAMES.length),
  state: z.enum(['working', 'stopping', 'gone']),
  /** The Attempts of which it has files. */
  holds: z.array(z.uuid()).max(1_000),
})
export type Card = z.output<typeof cardSchema>

/** The data of a BullMQ job. */
export interface Order {
  job: Omit<Job, 'brief'>
  shipment: Shipment
  branch: string
  baseCommit: string
  commands: ProjectCommands
}

/** What goes with an Order, and is too large or too private to lie in Redis. Files are in base64. */
export interface Parcel {
  brief: string | null
  attachments: Record<string, string>
  copies: { path: string; mode: number; data: string }[]
  excludes: string
  /** Git's `user.name` and `user.email`, so that the commits are the user's. */
  user: { name?: string; email?: string }
}

export type SentFile = 'sent.pack' | 'parcel.json'
export const RETURNED_PACK = 'returned.pack'

/** How much of an Attempt the daemon has. */
export interface Seen {
  revision: number
  activities: number
  /** The sizes of its copies, by `<step>/<stream>`. */
  logs: Record<string, number>
}

export interface Questions {
  /** Which commits of the repository it has. */
  known: { repository: string }
  /** Offset 0 begins the file again. */
  put: { file: SentFile; offset: number; data: string }
  /** Takes the pack into its cache. Asked until it is done. */
  stock: { shipment: Shipment }
  /** Answered when there is news, or after a moment. With nothing `seen`, only the result is wanted. */
  poll: { seen: Seen | null; cancel: boolean }
  /** A chunk of the returned pack. */
  get: { offset: number }
  /** The daemon has all that it needs. */
  release: Record<string, never>
}

const chunk = z.string().max(CHUNK_BYTES * 1.4)
const logChunk = z.object({
  step: z.string().regex(/^[a-z][a-z0-9-]{0,60}$/),
  stream: z.enum(['stdout', 'stderr']),
  offset: z.int().min(0).max(MAX_LOG_BYTES),
  data: chunk,
})

export const ANSWERS = {
  known: z.array(commitId).max(1_000),
  put: z.null(),
  stock: z.object({ isDone: z.boolean() }),
  poll: z.object({
    state: z.enum(['absent', 'waiting', 'running', 'over']),
    /** It holds the lock on the Attempt's BullMQ job. */
    hasJob: z.boolean(),
    /** Why it can't go on for now, such as a full disk. */
    hindrance: z.string().max(10_000).nullable(),
    revision: z.int(),
    /** Null when the daemon has this revision. */
    progress: liveSchema.nullable(),
    activities: activitiesSchema,
    logs: z.array(logChunk).max(20),
    /** Once it is over, and the daemon has everything else. */
    result: resultSchema.nullable(),
  }),
  get: chunk,
  release: z.null(),
} satisfies Record<keyof Questions, z.ZodType>

export type Method = keyof Questions
export type Answer<Name extends Method> = z.output<(typeof ANSWERS)[Name]>
export type LogChunk = z.output<typeof logChunk>

export interface Call<Name extends Method = Method> {
  id: number
  /** The daemon's connection, to which the reply goes. */
  from: string
  attemptId: string
  method: Name
  question: Questions[Name]
}

export const replySchema = z.object({
  id: z.int(),
  answer: z.unknown(),
  error: z.string().max(10_000).optional(),
})
