import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  modify,
  type Node,
  parseTree,
} from 'jsonc-parser'

// jsonc-parser's own insert and remove hand a comment to the wrong entry, so these work on whole lines.

/** What may follow an entry on its line. */
const REST_OF_LINE = /^[ \t]*(,?)[ \t]*(\/\/.*|\/\*.*\*\/[ \t]*)?\n/

export function isWritten(text: string, path: JSONPath): boolean {
  return nodeAt(text, path) !== undefined
}

/** Replaces, adds or, for undefined, removes one value, and leaves every other line as it is. */
export function setValue(text: string, path: JSONPath, value: unknown): string {
  const node = nodeAt(text, path)
  if (!node && value === undefined) return text
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
  const byLines = node ? value === undefined && removeLines(text, node) : addLines(text, path, value, unit)
  if (byLines) return byLines
  const formattingOptions = { insertSpaces: !unit.includes('\t'), tabSize: unit.length, eol: '\n' }
  return applyEdits(text, modify(text, path, value, { formattingOptions }))
}

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const tree = parseTree(text, [], { allowTrailingComma: true })
  return tree && findNodeAtLocation(tree, path)
}

const endOf = (node: Node): number => node.offset + node.length

/** The entry's indentation, and what follows it on its last line; null unless it has its lines to itself. */
function linesOf(text: string, entry: Node): { indentation: string; rest: string; hasComma: boolean } | null {
  const indentation = text.slice(text.lastIndexOf('\n', entry.offset) + 1, entry.offset)
  const [rest, comma] = REST_OF_LINE.exec(text.slice(endOf(entry))) ?? []
  return rest === undefined || indentation.trim() ? null : { indentation, rest, hasComma: comma === ',' }
}

function addLines(text: string, path: JSONPath, value: unknown, unit: string): string | null {
  // A missing parent is added with the value in it.
  const [key, parentPath] = [path.at(-1) ?? '', path.slice(0, -1)]
  const parent = nodeAt(text, parentPath)
  if (!parent) {
    return parentPath.length > 0 && typeof key === 'string'
      ? addLines(text, parentPath, { [key]: value }, unit)
      : null
  }
  const last = parent.children?.at(-1)
  const lines = last && linesOf(text, last)
  if (!lines) return null

  const { indentation, rest, hasComma } = lines
  const name = typeof key === 'string' ? `${JSON.stringify(key)}: ` : ''
  const entry = `${name}${JSON.stringify(value, null, unit)}`.replace(/^/gm, indentation)
  const added = hasComma ? `${rest}${entry},\n` : `,${rest}${entry}\n`
  return text.slice(0, endOf(last)) + added + text.slice(endOf(last) + rest.length)
}

/** Comments on other lines stay: one above the entry may be a setting that was put aside. */
function removeLines(text: string, value: Node): string | null {
  const entry = value.parent?.type === 'property' ? value.parent : value
  const lines = linesOf(text, entry)
  if (!lines) return null
  let before = text.slice(0, entry.offset - lines.indentation.length)

  const siblings = entry.parent?.children ?? []
  const previous = siblings[siblings.indexOf(entry) - 1]
  if (previous && !lines.hasComma) {
    const scanner = createScanner(text, true)
    scanner.setPosition(endOf(previous))
    scanner.scan()
    const comma = scanner.getTokenOffset()
    before = before.slice(0, comma) + before.slice(comma + 1)
  }
  return before + text.slice(endOf(entry) + lines.rest.length)
}
