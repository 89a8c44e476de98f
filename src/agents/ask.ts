import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseJson } from '../platform/json.ts'
import { runProcess } from '../platform/process.ts'
import { firstLine, truncate } from '../protocol/text.ts'
import type { AgentName } from '../protocol/values.ts'
import type { Question } from './agent.ts'
import { AGENTS } from './registry.ts'

export interface Inquiry<Answer> extends Pick<Question, 'instructions' | 'text' | 'images'> {
  agent: AgentName
  /** Null is the agent's cheap one. */
  model: string | null
  /** The answer's JSON Schema. */
  schema: object
  /** Null for an answer in the wrong form. */
  read(answer: unknown): Answer | null
  timeoutMs: number
}

/** Asks an agent one question, in an empty folder and without tools. Throws unless the answer fits the schema. */
export async function ask<Answer>(inquiry: Inquiry<Answer>): Promise<Answer> {
  const { label, oneShot, createReader } = AGENTS[inquiry.agent]
  if (!oneShot) throw new Error(`${label} can't be asked a question. Name an agent for this pass.`)
  const folder = mkdtempSync(join(tmpdir(), 'helm-question-'))
  try {
    const schema = { json: JSON.stringify(inquiry.schema), path: join(folder, 'schema.json') }
    writeFileSync(schema.path, schema.json)
    const { argv, stdin } = oneShot.invoke({ ...inquiry, schema, model: inquiry.model ?? oneShot.model })
    const [program = '', ...args] = argv
    const result = await runProcess(program, args, {
      cwd: folder,
      input: stdin,
      timeoutMs: inquiry.timeoutMs,
    })
    if (result.exitCode === null) throw new Error(`${label} did not answer in time.`)

    const reader = createReader(null)
    for (const line of result.stdout.split('\n')) reader.read(line)
    const ending = reader.finish({ exitCode: result.exitCode, stdoutTail: '', stderrTail: result.stderr })
    if (ending.kind !== 'completed') throw new Error(truncate(firstLine(ending.message), 300))
    const answer = inquiry.read(findJson(ending.message))
    if (answer !== null) return answer
    throw new Error(`${label} answered in the wrong form: ${truncate(firstLine(ending.message), 100)}`)
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

/** A model that is not held to a schema may wrap its JSON in prose or a code block. */
function findJson(message: string): unknown {
  return parseJson(message.slice(message.indexOf('{'), message.lastIndexOf('}') + 1))
}
