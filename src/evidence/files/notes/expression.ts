// Obsidian publishes no grammar for a Base's expressions, and plugins add functions, so this only reads their tokens.

const TEXT = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/y
/** Bounded, or each slash of a long text would be read to its end. */
const PATTERN = /\/(?:\\.|\[(?:\\.|[^\]\\]){0,200}\]|[^/\\[\n]){1,500}\/[a-z]*/y
const NAME = /(?:(?![<>=+|^`~])[\p{L}\p{M}\p{N}\p{S}_])+/uy
const OPERATOR = /[=!<>]=|&&|\|\||\S/y
const AWAITS_OPERAND = /^(?:[-+*/%!<>.:]|[=!<>]=|&&|\|\|)$/
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' }

export interface Expression {
  /** Ends a sentence that begins with the expression's name. */
  fault: string | null
  /** The names of the formulas that it uses. */
  formulas: string[]
}

export function readExpression(source: string): Expression {
  const tokens = tokenize(source)
  const formulas = tokens.flatMap((token, index) => {
    if (token !== 'formula' || tokens[index - 1] === '.') return []
    const [access, name = ''] = tokens.slice(index + 1, index + 3)
    if (access === '.') return name
    return access === '[' && /^["']./.test(name) ? name.slice(1, -1) : []
  })
  const fault = findFault(tokens)
  return { fault, formulas: fault ? [] : formulas }
}

function tokenize(source: string): string[] {
  const tokens: string[] = []
  for (let position = 0; position < source.length; ) {
    const token = tokenAt(source, position, tokens.at(-1) ?? '(')
    if (token) tokens.push(token)
    // Nothing after a quote that is never closed can be told apart.
    if (token === '"' || token === "'") break
    position += token?.length ?? 1
  }
  return tokens
}

function tokenAt(source: string, position: number, previous: string): string | undefined {
  const match = (pattern: RegExp): string | undefined => matchAt(pattern, source, position)
  // After an operand, a slash divides.
  const mayBePattern = /^[([{,]$/.test(previous) || AWAITS_OPERAND.test(previous)
  return match(TEXT) ?? (mayBePattern ? match(PATTERN) : undefined) ?? match(NAME) ?? match(OPERATOR)
}

function matchAt(pattern: RegExp, source: string, position: number): string | undefined {
  pattern.lastIndex = position
  return pattern.exec(source)?.[0]
}

function findFault(tokens: string[]): string | null {
  const awaited: string[] = []
  for (const [index, token] of tokens.entries()) {
    if (token === '"' || token === "'") return `has a ${token} that is never closed`
    if (/^[“”‘’]$/.test(token)) return 'has curly quotes; text needs straight ones'
    if (token === '=') return 'has a single "="; "==" compares'
    if (AWAITS_OPERAND.test(token) && /^(?:[)\]},*%<>]|[=!<>]=|&&|\|\|)?$/.test(tokens[index + 1] ?? '')) {
      return `has nothing after "${token}"`
    }
    if (/^[([{]$/.test(token)) awaited.push(CLOSERS[token] ?? '')
    else if (/^[)\]}]$/.test(token) && awaited.pop() !== token) return `has a stray "${token}"`
  }
  return awaited.length > 0 ? `lacks a closing "${awaited.at(-1)}"` : null
}
