import { relative, resolve } from 'node:path'
import ts from 'typescript'
import type { Position } from './registrations.ts'

/** Relative imports, and the packages that routes and replies take types from. */
const NEEDED_MODULES = /^(\.|zod\b|hono\b)/

/** The daemon's source, as the compiler sees it. Types are worked out only where they are asked for. */
export class Source {
  readonly checker: ts.TypeChecker
  readonly #program: ts.Program

  constructor(entry: string) {
    const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile)
    const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, '.')
    this.#program = ts.createProgram([resolve(entry)], options, leanHost(options))
    this.checker = this.#program.getTypeChecker()
  }

  callAt({ file, line, column }: Position): ts.CallExpression | undefined {
    const source = this.#program.getSourceFile(file)
    if (!source) return undefined
    const offset = source.getPositionOfLineAndCharacter(line - 1, column - 1)
    const innermost = (node: ts.Node): ts.Node =>
      ts.forEachChild(node, (child) =>
        child.pos <= offset && offset < child.end ? innermost(child) : undefined,
      ) ?? node
    return ts.findAncestor(innermost(source), ts.isCallExpression)
  }

  /** Where a name is defined, past any import. */
  declarationOf(name: ts.Node): ts.Declaration | undefined {
    const symbol = this.checker.getSymbolAtLocation(name)
    const isImport = symbol && symbol.flags & ts.SymbolFlags.Alias
    return (isImport ? this.checker.getAliasedSymbol(symbol) : symbol)?.valueDeclaration
  }

  /** What src/protocol/ exports under a name. */
  protocolExport(name: string): ts.Declaration | undefined {
    return this.#program
      .getSourceFiles()
      .filter((file) => pathOf(file).startsWith('src/protocol/'))
      .flatMap((file) => this.checker.getSymbolAtLocation(file) ?? [])
      .flatMap((module) => this.checker.tryGetMemberInModuleExports(name, module)?.declarations ?? [])[0]
  }
}

/** Reading the types of every other package would take longer than all the rest. */
function leanHost(options: ts.CompilerOptions): ts.CompilerHost {
  const host = ts.createCompilerHost(options)
  const cache = ts.createModuleResolutionCache(process.cwd(), (name) => name, options)
  host.resolveModuleNameLiterals = (names, importer) =>
    names.map(({ text }) =>
      NEEDED_MODULES.test(text)
        ? ts.resolveModuleName(text, importer, options, host, cache)
        : { resolvedModule: undefined },
    )
  return host
}

export function pathOf(node: ts.Node): string {
  return relative('.', node.getSourceFile().fileName)
}

export function locate(node: ts.Node): string {
  return `${pathOf(node)}:${node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1}`
}

/** The lines of the doc comment before a statement. */
export function docLinesOf(statement: ts.Node): string[] {
  const { text } = statement.getSourceFile()
  const comments = (ts.getLeadingCommentRanges(text, statement.pos) ?? []).map(({ pos, end }) =>
    text.slice(pos, end),
  )
  const body = comments.findLast((comment) => comment.startsWith('/**'))?.slice(3, -2) ?? ''
  return body
    .split('\n')
    .map((line) => line.replace(/^\s*\*?/, '').trim())
    .filter(Boolean)
}
