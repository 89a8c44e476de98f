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
// Its remove also breaks a list that is written on one line.

/** What may follow an entry on its line. */
const REST_OF_LINE = /^[ \t]*(?:,[ \t]*)?(?:\/\*(?:(?!\*\/)[^\n])*\*\/[ \t]*)*(?:\/\/[^\n]*)?\n/

export function isWritten(text: string, path: JSONPath): boolean {
  return nodeAt(text, path) !== undefined
}

/** Replaces, adds or, for undefined, removes one value, and leaves every other line as it is. */
export function setValue(text: string, path: JSONPath, value: unknown): string {
  const node = nodeAt(text, path)
  if (value === undefined) return node ? removeEntry(text, node) : text
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
  const byLines = !node && addLines(text, path, value, unit)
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
function linesOf(text: string, entry: Node): { indentation: string; rest: string } | null {
  const indentation = text.slice(text.lastIndexOf('\n', entry.offset) + 1, entry.offset)
  const [rest] = REST_OF_LINE.exec(text.slice(endOf(entry))) ?? []
  return rest === undefined || indentation.trim() ? null : { indentation, rest }
}

/** Where the comma that follows an entry is, which may be on a later line. */
function commaAfter(text: string, entry: Node): number | null {
  const scanner = createScanner(text, true)
  scanner.setPosition(endOf(entry))
  scanner.scan()
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : null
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

  const { indentation, rest } = lines
  const comma = commaAfter(text, last)
  const end = endOf(last) + rest.length
  const name = typeof key === 'string' ? `${JSON.stringify(key)}: ` : ''
  const entry =
    indentation + `${name}${JSON.stringify(value, null, unit)}`.replaceAll('\n', `\n${indentation}`)
  const added = comma !== null && comma < end ? `${rest}${entry},\n` : `,${rest}${entry}\n`
  return text.slice(0, endOf(last)) + added + text.slice(end)
}

/** Comments on other lines stay: one above the entry may be a setting that was put aside. */
function removeEntry(text: string, value: Node): string {
  const entry = value.parent?.type === 'property' ? value.parent : value
  const siblings = entry.parent?.children ?? []
  const previous = siblings[siblings.indexOf(entry) - 1]
  const comma = commaAfter(text, entry) ?? (previous ? commaAfter(text, previous) : null)
  const lines = linesOf(text, entry)
  const start = entry.offset - (lines?.indentation.length ?? 0)
  const end = endOf(entry) + (lines?.rest.length ?? 0)

  const [before, after] = [text.slice(0, start), text.slice(end)]
  if (comma !== null && comma < start) return withoutComma(before, comma) + after
  if (comma !== null && comma >= end) return before + withoutComma(after, comma - end)
  return before + after
}

/** The spaces after it go too, unless a comment follows them. */
function withoutComma(text: string, comma: number): string {
  return text.slice(0, comma) + text.slice(comma).replace(/^,(?: +(?![ /]))?/, '')
}
