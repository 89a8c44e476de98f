import ts from 'typescript'
import { Stop } from '../../bootstrap/shell.mjs'
import { docLinesOf, pathOf, type Source } from './source.ts'

const HTTP_MODULE = 'src/platform/http.ts'

/** What a route reads and sends. A schema is the constant that holds it. */
export interface Trace {
  bodies: Set<ts.VariableDeclaration>
  queries: Set<ts.VariableDeclaration>
  replies: { statuses: number[]; data: ts.Type }[]
  /** What it reads with no schema in sight. */
  rawInputs: Set<'body' | 'query'>
  /** The tags of its doc comment, and those of the helpers that it goes through. */
  tags: { name: string; value: string }[]
}

/** The argument that each parameter stands for, along one path of calls. */
type Arguments = ReadonlyMap<ts.Node, ts.Expression>

/**
 * Follows the call that adds a route, through the helpers that it uses, to each `readBody`, `readQuery` and `reply`.
 * A helper is any function in a file that imports platform/http.ts, since no other can touch the request.
 */
export function traceRoute(call: ts.CallExpression, source: Source): Trace {
  const { checker } = source
  const trace: Trace = { bodies: new Set(), queries: new Set(), replies: [], rawInputs: new Set(), tags: [] }
  const entered = new Set<ts.Node>()

  function visit(node: ts.Node, args: Arguments): void {
    if (ts.isTypeNode(node)) return
    if (ts.isCallExpression(node)) visitCall(node, args)
    if (ts.isIdentifier(node)) visitName(node, args)
    ts.forEachChild(node, (child) => visit(child, args))
  }

  function visitCall(node: ts.CallExpression, args: Arguments): void {
    if (/\breq\.quer(y|ies)$/.test(node.expression.getText())) trace.rawInputs.add('query')
    const callee = functionOf(node.expression)
    if (!callee) return
    if (pathOf(callee) === HTTP_MODULE) noteHttpCall(callee.name?.getText() ?? '', node.arguments, args)
    else enter(callee, node.arguments, args)
  }

  /** A handler may be made or defined beforehand, and only named in the route. */
  function visitName(name: ts.Identifier, args: Arguments): void {
    if (ts.isPropertyAccessExpression(name.parent)) return
    const declaration = source.declarationOf(name)
    if (!declaration || !isInHelperFile(declaration) || ts.findAncestor(declaration, (node) => node === call))
      return
    const isCalled = ts.isCallExpression(name.parent) && name.parent.expression === name
    const helper = functionOf(name)
    if (helper) {
      if (!isCalled) enter(helper, [], args)
    } else if (ts.isVariableDeclaration(declaration) && declaration.initializer) {
      const isHandler = checker.getTypeAtLocation(name).getCallSignatures().length > 0
      if (isHandler) visit(declaration.initializer, args)
    }
  }

  function enter(
    helper: ts.FunctionLikeDeclaration,
    given: readonly ts.Expression[],
    outer: Arguments,
  ): void {
    if (entered.has(helper) || !helper.body) return
    const args = new Map(outer)
    for (const [index, parameter] of helper.parameters.entries()) {
      const argument = given[index] ?? parameter.initializer
      if (argument) args.set(parameter, argument)
      if (argument && !given[index]) visit(argument, args)
    }
    entered.add(helper)
    noteTags(helper)
    visit(helper.body, args)
    entered.delete(helper)
  }

  function noteHttpCall(
    name: string,
    [first, second, third]: readonly ts.Expression[],
    args: Arguments,
  ): void {
    if (name === 'readJson') trace.rawInputs.add('body')
    if (name === 'validateBody' && first) trace.bodies.add(schemaOf(first, args))
    if (!second) return
    if (name === 'readBody') trace.bodies.add(schemaOf(second, args))
    if (name === 'readQuery') trace.queries.add(schemaOf(second, args))
    if (name === 'reply') {
      trace.replies.push({ statuses: third ? statusesOf(third, args) : [200], data: typeOf(second, args) })
    }
    if (name === 'replyInSlices' && third) trace.replies.push({ statuses: [200], data: resultOf(third) })
  }

  function noteTags(node: ts.Node): void {
    for (const line of docLinesOf(node)) {
      const [, name, value = ''] = /^@(\w+) *(.*)/.exec(line) ?? []
      if (name) trace.tags.push({ name, value })
    }
  }

  function functionOf(expression: ts.Expression): ts.FunctionLikeDeclaration | undefined {
    const declaration = source.declarationOf(expression)
    if (!declaration || !isInHelperFile(declaration)) return undefined
    if (ts.isFunctionDeclaration(declaration) || ts.isMethodDeclaration(declaration)) return declaration
    const value = ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined
    return value && ts.isArrowFunction(value) ? value : undefined
  }

  /** The expression that a helper's parameter was given. */
  function argumentOf(expression: ts.Expression, args: Arguments): ts.Expression {
    const declaration = ts.isIdentifier(expression) ? source.declarationOf(expression) : undefined
    const argument = declaration && args.get(declaration)
    return argument ? argumentOf(argument, args) : expression
  }

  function schemaOf(expression: ts.Expression, args: Arguments): ts.VariableDeclaration {
    const name = argumentOf(expression, args)
    const declaration = source.declarationOf(name)
    if (
      declaration &&
      ts.isVariableDeclaration(declaration) &&
      ts.isSourceFile(declaration.parent.parent.parent)
    ) {
      return declaration
    }
    throw new Stop(`Its schema, \`${name.getText()}\`, must be a constant at the top level of a file.`)
  }

  function statusesOf(expression: ts.Expression, args: Arguments): number[] {
    const type = checker.getTypeAtLocation(argumentOf(expression, args))
    return (type.isUnion() ? type.types : [type]).map((member) => Number(checker.typeToString(member)))
  }

  /** To a helper, what its callback returns is `unknown`. The callback that this route gave it says more. */
  function typeOf(expression: ts.Expression, args: Arguments): ts.Type {
    const type = checker.getTypeAtLocation(expression)
    if (!(type.flags & ts.TypeFlags.Unknown)) return type
    if (ts.isAwaitExpression(expression)) {
      return checker.getAwaitedType(typeOf(expression.expression, args)) ?? type
    }
    if (ts.isCallExpression(expression)) {
      const [signature] = checker
        .getTypeAtLocation(argumentOf(expression.expression, args))
        .getCallSignatures()
      return signature?.getReturnType() ?? type
    }
    const declaration = source.declarationOf(expression)
    const value = declaration && ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined
    return value ? typeOf(value, args) : type
  }

  function resultOf(callback: ts.Expression): ts.Type {
    const [signature] = checker.getTypeAtLocation(callback).getCallSignatures()
    const result = signature && checker.getAwaitedType(signature.getReturnType())
    if (!result)
      throw new Stop(`\`${callback.getText()}\` must be a function that gives the entries of the reply.`)
    return result
  }

  noteTags(call.parent)
  visit(call, new Map())
  return trace
}

function isInHelperFile(node: ts.Node): boolean {
  const { fileName, text } = node.getSourceFile()
  return fileName.endsWith(HTTP_MODULE) || text.includes("/platform/http.ts'")
}
