import { HelmError } from '../protocol/errors.ts'
import type { LineComment } from '../protocol/review.ts'
import { codeBlock, formatCount, inlineCode, shortCommit } from '../protocol/text.ts'
import { LIMITS } from '../protocol/values.ts'

const INTRODUCTION =
  'I reviewed your changes. Address each comment below; it follows the lines that it is about.'

/** The messages, then the comments by file and line. `head` is the commit that the agent will find. */
export function composeFollowUp(
  messages: (string | null | undefined)[],
  comments: LineComment[],
  head: string,
): string {
  const described = comments
    .toSorted((first, second) => first.path.localeCompare(second.path) || first.line - second.line)
    .map((comment) => describeComment(comment, head))
  const parts = [...messages, comments.length > 0 ? INTRODUCTION : null, ...described]
  const prompt = parts.filter((part) => part?.trim()).join('\n\n')
  if (prompt.length <= LIMITS.promptCharacters) return prompt
  const limit = formatCount(LIMITS.promptCharacters)
  throw new HelmError('too_large', `The review is over ${limit} characters. Shorten or remove some comments.`)
}

/** How many comments a follow-up from `composeFollowUp` holds. */
export function countComments(prompt: string): number {
  const [, comments = ''] = prompt.split(INTRODUCTION)
  return comments.match(/^### `.*`, lines? \d/gm)?.length ?? 0
}

function describeComment(comment: LineComment, head: string): string {
  const { path, line, startLine, excerpt, body } = comment
  const lines = startLine === null ? `line ${line}` : `lines ${startLine}-${line}`
  const heading = `### ${inlineCode(path)}, ${lines}${describeVersion(comment, head)}`
  return [heading, codeBlock(excerpt), body].join('\n\n')
}

function describeVersion({ side, commit }: LineComment, head: string): string {
  if (side === 'old') return ` of the old side, before your change (${shortCommit(commit)})`
  return commit === head ? '' : ` in the earlier commit ${shortCommit(commit)}`
}
