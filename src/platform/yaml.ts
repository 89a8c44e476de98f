import { type Document, Lexer, Parser, parseDocument, YAMLParseError } from 'yaml'

const MAX_DEPTH = 100

/**
 * `parseDocument`, with an error for nesting that has no end. The library recurses until the stack is full, and V8
 * aborts the process if it has to compile a regular expression there.
 */
export function parseYaml(text: string, given?: Parameters<typeof parseDocument>[1]): Document.Parsed {
  // Quoting each error's line takes quadratic time, and the line may hold a secret.
  const options = { ...given, prettyErrors: false }
  const offset = tooDeepAt(text)
  if (offset === null) return parseDocument(text, options)
  const document = parseDocument(text.slice(0, offset), options)
  const message = `It is nested more than ${MAX_DEPTH} levels deep`
  document.errors = [new YAMLParseError([offset, offset], 'RESOURCE_EXHAUSTION', message)]
  return document
}

function tooDeepAt(text: string): number | null {
  const parser = new Parser()
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme))
    if (parser.stack.length > MAX_DEPTH) return parser.offset
  }
  return null
}
