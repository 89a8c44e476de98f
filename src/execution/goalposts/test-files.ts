import { anyOf } from './any-of.ts'

const CODE = /\.([cm]?[jt]sx?|py|go|rs|rb|php|java|kt|cs|swift|exs|sh|bats)$/
const PROSE = /\.(md|mdx|rst)$|(?<!requirements[^/]*|CMakeLists)\.txt$/
const TEST_FOLDER = /(^|\/)(tests?|__tests__|__snapshots__|specs?|e2e|testdata)\//
const TEST_NAME = /(^|[/._-])(test|spec)s?\.\w+$|(^|\/)test[_-][^/]*$|[a-z]Tests?\.\w+$/

/** In each, the last group that matches is the test's name. */
const DECLARATIONS = [
  /(?<![\w.])[xf]?(?:test|it)(?:\.\w+)*[ (]\s*(?:'([^'\n]*)'|"([^"\n]*)"|`([^`\n]*)`)/,
  /\b(?:def|function) (test\w*)/,
  /\bfunc (?:\([^)\n]{0,200}\) )?([Tt]est\w*)/,
  /#\[(?:\w+::)?test\][^{]{0,200}?\bfn (\w+)/,
  /(?:@Test|\[(?:Fact|Test)\])[^{]{0,200}?\b(?:void|fun|Task) (\w+)/,
]
const DECLARATION = anyOf(DECLARATIONS, 'g')
const GROUP = /^[ \t]*(describe|context|suite|class|mod)\b.*$/gm
const IMPORT = /^[ \t]*(import|from|use|require)\b.*$|^.*= require\(.*$/gm
/** A decorator or an attribute, which may hold a test's inputs or turn its result round. */
const MARK = /^\s*(@|#\[)/
const MARKS_IN_DECLARATION = /#\[(?!(\w+::)?test\]).*|@Test\(.*/g

const ASSERTION = /\b(assert\w*|expect|should|require\.\w+|t\.(Error|Fatal)f?|XCTAssert\w*)\b/i
const TAUTOLOGY = /\b(assert(\.ok|True|!)?|expect)[ (]\s*(true|1)\s*(\)|$)/i
const LITERAL = /'[^'\n]*'|"[^"\n]*"|\b\d[\d._]*|\b(true|false|null|none|nil)\b/gi

export interface TestCase {
  /** Null for what stands before the file's first test, which in a plain script is all of it. */
  name: string | null
  /** Without comments, imports and layout. */
  code: string
  assertions: number
  /** The values in its assertions, by which it is known after a rename. */
  expectations: string
}

export function isNamedAsTest(path: string): boolean {
  return CODE.test(path) && TEST_NAME.test(path)
}

/** Tests, and the fixtures and snapshots that they compare with. */
export function belongsToTests(path: string): boolean {
  return isNamedAsTest(path) || TEST_FOLDER.test(path)
}

export function isProse(path: string): boolean {
  return PROSE.test(path)
}

/** Rust keeps tests beside the code. */
export function mayHoldTests(path: string): boolean {
  return CODE.test(path) && (belongsToTests(path) || path.endsWith('.rs'))
}

/** Reads by patterns and not by parsing, which one set of rules can do for every language. */
export function readTestCases(text: string): TestCase[] {
  const code = withoutComments(text).replace(IMPORT, '').replace(GROUP, '')
  const starts = [...code.matchAll(DECLARATION)]
  const ends = starts.map((match) => match.index + match[0].length)
  const heads = starts.map((match, index) => startOfMarks(code, ends[index - 1] ?? 0, match.index))
  const tests = starts.map((match, index) => {
    const marks = [code.slice(heads[index], match.index), ...(match[0].match(MARKS_IN_DECLARATION) ?? [])]
    const body = code.slice(ends[index], heads[index + 1])
    return toTestCase(match.slice(1).findLast(Boolean) ?? '', body, marks.join(''))
  })
  return [toTestCase(null, code.slice(0, heads[0])), ...tests]
}

/** Marks stand before their test, after the last empty line. */
function startOfMarks(code: string, from: number, declaration: number): number {
  const gap = code.slice(from, declaration)
  const paragraph = gap.lastIndexOf('\n\n')
  return paragraph >= 0 && MARK.test(gap.slice(paragraph)) ? from + paragraph : declaration
}

export function withoutComments(text: string): string {
  // Past the last end of a comment, each beginning of one would be read to the end of the file.
  const end = text.lastIndexOf('*/') + 2
  const withoutBlocks = text.slice(0, end).replace(/^[ \t]*\/\*[\s\S]*?\*\//gm, '') + text.slice(end)
  return withoutBlocks.replace(/^[ \t]*(\/\/|#(?!!?\[)).*$/gm, '')
}

function toTestCase(name: string | null, body: string, marks = ''): TestCase {
  const assertions = body.split('\n').filter((line) => ASSERTION.test(line) && !TAUTOLOGY.test(line))
  const values = assertions.map((line) => line.match(LITERAL)?.join().replaceAll('"', "'"))
  return {
    name,
    code: (marks + body).replace(/[\s;,(){}]/g, '').replaceAll('"', "'"),
    assertions: assertions.length,
    expectations: JSON.stringify(values),
  }
}
