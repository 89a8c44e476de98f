import * as z from 'zod'
import { candidatesSchema } from '../knowledge/candidates.ts'

// The shapes and sizes to which a worker's account of an Attempt is held, before any of it is stored.

export const ACTIVITIES_PER_ANSWER = 100

export const commitId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/)
const word = z.string().max(1_000)
const text = z.string().max(100_000)
const longText = z.string().max(4_000_000)
const texts = z.array(text).max(1_000)
const count = z.number().min(0)
const time = z.iso.datetime({ offset: true })
const phase = z.enum(['workspace', 'setup', 'agent', 'commit', 'verify'])

const usage = z.object({
  inputTokens: count,
  cachedInputTokens: count,
  outputTokens: count,
  costUsd: count.nullable(),
})

const verdict = z.object({
  command: text,
  exitCode: z.int().nullable(),
  finding: z.enum(['flaky', 'already_broken']).exactOptional(),
})
const checkRun = verdict.extend({ timedOut: z.boolean(), durationMs: count, output: text, step: word })

export const activitySchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('phase'), phase, text }),
  z.object({ type: z.enum(['message', 'thinking', 'output', 'notice', 'warning']), text }),
  z.object({
    type: z.literal('tool_call'),
    callId: word,
    tool: word,
    kind: z.enum(['read', 'edit', 'command', 'other']),
    text,
  }),
  z.object({ type: z.literal('tool_result'), callId: word, ok: z.boolean(), text }),
  z.object({ type: z.literal('command_started'), command: text }),
  checkRun.extend({ type: z.literal('command_finished') }),
  z.object({ type: z.literal('usage'), usage }),
])

export const activitiesSchema = z.array(z.tuple([text, activitySchema]).readonly()).max(ACTIVITIES_PER_ANSWER)

/** What is shown while the Attempt runs. */
export const liveSchema = z.object({
  phase: phase.exactOptional(),
  isSandboxed: z.literal(true).exactOptional(),
  instruction: longText.exactOptional(),
  prompt: longText.exactOptional(),
  replacementPrompt: longText.exactOptional(),
  sessionId: word.exactOptional(),
  usage: usage.exactOptional(),
  checks: z.array(checkRun).max(1_000).exactOptional(),
})

const agentOutcome = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('completed'), message: text, deniedTools: z.array(word).max(10_000) }),
  z.object({ kind: z.literal('usage_limit'), message: text, resetsAt: time.nullable() }),
  z.object({
    kind: z.enum([
      'failed',
      'login_required',
      'budget_exceeded',
      'unknown_session',
      'interrupted',
      'cancelled',
      'timed_out',
    ]),
    message: text,
  }),
])

/** What is stored only together with the commits that it speaks of. */
const finalSchema = z.object({
  start: z.object({ commit: commitId }).exactOptional(),
  beforeMerge: commitId.exactOptional(),
  agent: agentOutcome.exactOptional(),
  report: z
    .object({
      summary: text,
      filesChanged: texts,
      prTitle: word.optional(),
      prBody: text.optional(),
      prUrl: text.optional(),
    })
    .nullable()
    .exactOptional(),
  work: z
    .object({
      commit: commitId,
      hasCommits: z.boolean(),
      hasUncommitted: z.boolean(),
      commitError: text.nullable(),
      paths: texts.exactOptional(),
      flags: texts,
    })
    .exactOptional(),
  drift: text.exactOptional(),
  onBase: z.object({ commit: commitId, tried: texts, broken: texts }).exactOptional(),
  verification: z
    .object({
      state: z.enum(['passed', 'failed', 'none']),
      commit: commitId.nullable(),
      checks: z.array(verdict).max(1_000),
      flags: texts,
    })
    .exactOptional(),
  passingFlags: texts.exactOptional(),
})

const ending = z.object({
  outcome: z.enum([
    'succeeded',
    'checks_failed',
    'no_changes',
    'agent_failed',
    'timed_out',
    'budget_exceeded',
    'usage_limit',
    'login_required',
    'interrupted',
    'cancelled',
    'knowledge_failed',
    'workspace_failed',
    'sandbox_failed',
    'error',
  ]),
  error: text.nullable(),
  repair: longText.exactOptional(),
  maxRepairs: z.int().min(0).exactOptional(),
  resetsAt: time.nullable().exactOptional(),
})

const workState = z.object({
  head: commitId,
  tip: commitId,
  loose: commitId.nullable(),
  merge: z.object({ commit: commitId, unmerged: longText }).nullable(),
})

export const resultSchema = z.object({
  ending,
  progress: finalSchema,
  candidates: candidatesSchema,
  /** Null when nothing was begun, or the work could not be packed. */
  returned: z.object({ work: workState, packBytes: z.int().min(0) }).nullable(),
  /** Tells of work that stays on the worker, and where. */
  kept: text.exactOptional(),
})
export type Result = z.output<typeof resultSchema>
