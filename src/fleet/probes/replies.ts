import type * as z from 'zod'
import { parseJson } from '../../platform/json.ts'
import type { ProcessResult } from '../../platform/process.ts'
import { parseReply } from '../../platform/validation.ts'
import { firstLine } from '../../protocol/text.ts'

/** What a program printed. If it failed, this throws the first line of its complaint. */
export function outputOf(program: string, { exitCode, stdout, stderr }: ProcessResult): string {
  if (exitCode === 0) return stdout
  throw new Error(firstLine(stderr) || firstLine(stdout) || `${program} exited with code ${exitCode}.`)
}

export function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
}

export function readReply<Schema extends z.ZodType>(
  source: string,
  schema: Schema,
  text: string,
): z.output<Schema> {
  const value = parseJson(text.trim())
  if (value === undefined) throw new Error(`${source} did not answer in JSON.`)
  return parseReply(source, schema, value)
}
