import * as z from 'zod'
import { toDotPath } from 'zod/v4/core'
import { type ErrorCode, HelmError } from '../protocol/errors.ts'
import { formatCount, listChoices, listSome } from '../protocol/text.ts'

type Issue = z.core.$ZodIssue

/** Words zod's findings as the end of a sentence that begins with the field's name. */
export const plainMessages: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined
        ? 'is required'
        : `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`
    case 'invalid_value':
      return mustBeOneOf(issue.values)
    case 'invalid_union':
      return Array.isArray(issue.options) ? mustBeOneOf(issue.options) : 'has the wrong form'
    case 'too_small':
      if (issue.origin === 'string' && issue.minimum === 1) return 'must not be empty'
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${amount(issue.minimum, issue.origin)}`
    case 'too_big':
      return `must be at most ${amount(issue.maximum, issue.origin)}`
    case 'invalid_format':
      return issue.format === 'regex' ? `must match ${issue.pattern}` : `is not a valid ${issue.format}`
    case 'unrecognized_keys':
      return `has no field ${listSome(issue.keys.map((key) => JSON.stringify(key)))}`
    default:
      return undefined
  }
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
}

function mustBeOneOf(values: readonly unknown[]): string {
  return `must be ${listChoices(values.map((value) => JSON.stringify(value)))}`
}

function amount(limit: number | bigint, origin: string): string {
  const unit = { string: ' characters', array: ' entries' }[origin] ?? ''
  return `${formatCount(limit)}${unit}`
}

export function describeIssue(issue: Issue, whole: string): string {
  return `${toDotPath(issue.path) || whole} ${issue.message}`
}

export function invalid(code: ErrorCode, message: string, issues: Issue[]): HelmError {
  return new HelmError(code, message, {
    details: z.flattenError(new z.ZodError(issues)),
    issues: issues.map(({ path, message }) => ({ path, message })),
  })
}

/** For what an outside service or program answered, which is no fault of the caller's. */
export function parseReply<Schema extends z.ZodType>(
  service: string,
  schema: Schema,
  reply: unknown,
  fail = (message: string): Error => new Error(message),
): z.output<Schema> {
  const result = schema.safeParse(reply, { error: plainMessages })
  if (result.success) return result.data
  const [reason] = result.error.issues.map((issue) => describeIssue(issue, 'it'))
  throw fail(`${service} sent a reply that Helm can't read: ${reason}.`)
}

export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  whole: string,
): z.output<Schema> {
  const result = schema.safeParse(value, { error: plainMessages })
  if (result.success) return result.data
  const issues = result.error.issues.slice(0, 10)
  throw invalid('invalid_input', `${issues.map((issue) => describeIssue(issue, whole)).join('; ')}.`, issues)
}
