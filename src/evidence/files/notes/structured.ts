import { findNodeAtLocation, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser'
import { isNode, LineCounter } from 'yaml'
import type * as z from 'zod'
import { describeIssue, plainMessages } from '../../../platform/validation.ts'
import { parseYaml } from '../../../platform/yaml.ts'
import { messageOf } from '../../../protocol/errors.ts'
import { firstLine } from '../../../protocol/text.ts'
import type { Flaw } from './inspection.ts'

/** The search for repeated keys takes quadratic time. */
const MAX_YAML_CHARACTERS = 100_000

export type Keys = (string | number)[]

/** A YAML or JSON value that knows the lines of its parts. */
export class Structured {
  readonly value: unknown
  readonly #findLine: (keys: Keys) => number | undefined

  constructor(value: unknown, findLine: (keys: Keys) => number | undefined) {
    this.value = value
    this.#findLine = findLine
  }

  /** For a part that is missing, the line of what should hold it. */
  lineOf(keys: Keys): number {
    return this.#findLine(keys) ?? (keys.length > 0 ? this.lineOf(keys.slice(0, -1)) : 1)
  }

  flawAt(keys: Keys, rule: string, message: string): Flaw {
    return { line: this.lineOf(keys), rule, message }
  }

  /** The value as the schema gives it, or how it departs from the schema. */
  shaped<Schema extends z.ZodType<object>>(schema: Schema): z.output<Schema> | Flaw[] {
    const result = schema.safeParse(this.value, { error: plainMessages })
    if (result.success) return result.data
    return result.error.issues.map((issue) =>
      this.flawAt(issue.path as Keys, 'shape', `${describeIssue(issue, 'The file')}.`),
    )
  }
}

/** `linesBefore` is for YAML that begins further down its file. Only the first error is given: others follow from it. */
export function readYaml(text: string, linesBefore = 0): Structured | Flaw {
  const lines = new LineCounter()
  const lineAt = (offset: number): number => Math.max(lines.linePos(offset).line, 1) + linesBefore
  const flaw = (offset: number, cause: string): Flaw => ({
    line: lineAt(offset),
    rule: 'yaml',
    message: `Not valid YAML: ${cause}.`,
  })
  if (text.length > MAX_YAML_CHARACTERS) {
    return { line: null, rule: 'too_large', message: 'YAML of more than 100,000 characters is not checked.' }
  }
  try {
    const document = parseYaml(text, { lineCounter: lines, logLevel: 'error' })
    const [error] = document.errors
    if (error) return flaw(Math.min(error.pos[0], text.trimEnd().length), error.message)
    // The round trip refuses a value that holds itself, which an alias can make.
    return new Structured(JSON.parse(JSON.stringify(document.toJS())), (keys) => {
      const node = document.getIn(keys, true)
      return isNode(node) && node.range ? lineAt(node.range[0]) : undefined
    })
  } catch (error) {
    // An alias that is unknown, or that expands without end.
    return flaw(0, firstLine(messageOf(error)))
  }
}

/** Strict JSON, with no comments or trailing commas. */
export function readJson(text: string): Structured | Flaw {
  const lines = new LineCounter()
  for (const { index } of text.matchAll(/(?<=^|\n)/g)) lines.addNewLine(index)
  const flaw = (offset: number, cause: string): Flaw => ({
    line: lines.linePos(offset).line,
    rule: 'json',
    message: `Not valid JSON: ${cause}.`,
  })
  try {
    const errors: ParseError[] = []
    const tree = parseTree(text, errors, { disallowComments: true })
    const [error] = errors
    if (error)
      return flaw(
        error.offset,
        printParseErrorCode(error.error)
          .replace(/\B[A-Z]/g, ' $&')
          .toLowerCase(),
      )
    return new Structured(JSON.parse(text), (keys) => {
      const node = tree && findNodeAtLocation(tree, keys)
      return node && lines.linePos(node.offset).line
    })
  } catch (error) {
    // Nesting that is deeper than the stack.
    return flaw(0, messageOf(error))
  }
}
