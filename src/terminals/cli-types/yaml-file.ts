import { readFileSync, statSync } from 'node:fs'
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  Pair,
  type Tags,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml'
import { decodeText } from '../../platform/decode.ts'
import { ifExists } from '../../platform/files.ts'
import { parseYaml } from '../../platform/yaml.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import { CLI_TYPE_LIMITS } from '../../protocol/terminal-types.ts'
import { firstLine, formatBytes } from '../../protocol/text.ts'

/** A folded command would be hard to edit. */
const STYLE = { lineWidth: 0, flowCollectionPadding: false }

/** A YAML file that people edit. It is changed as a tree, so its comments and unknown keys stay. */
export class YamlFile {
  readonly path: string
  readonly document: Document
  /** The text that it was read from, which its lines are counted in. */
  readonly source: string
  readonly #lines = new LineCounter()
  #original: string | null = null

  constructor(path: string, text: string) {
    this.path = path
    this.source = text
    this.document = parseYaml(text, {
      merge: true,
      lineCounter: this.#lines,
      customTags: withoutNumbers,
    })
    const [error] = this.document.errors
    if (error) {
      const { line } = this.#lines.linePos(error.pos[0])
      throw this.#refuseAt(line, explain(error.message, text.split('\n')[line - 1] ?? ''))
    }
    this.#checkAnchors()
    // Refuses aliases that lead to themselves, or multiply without end.
    this.#explaining(() => JSON.stringify(this.document.toJS()))
  }

  /** Null when there is none. */
  static read(path: string): YamlFile | null {
    const text = readYamlText(path)
    return text === null ? null : new YamlFile(path, text)
  }

  get text(): string {
    return this.#explaining(() => this.document.toString(STYLE))
  }

  get isChanged(): boolean {
    return this.text !== this.#original
  }

  /** `isChanged` counts from here. */
  markUnchanged(): void {
    this.#original = this.text
  }

  /** The map under a top-level key, or with no key the whole file. Null where nothing is written. */
  map(key?: string): YAMLMap | null {
    const node = this.#at(key)
    if (node === null || isMap(node)) return node
    throw this.refuse(`${key ?? 'The file'} must be a map of keys and values.`, node)
  }

  list(key?: string): YAMLSeq | null {
    const node = this.#at(key)
    if (node === null || isSeq(node)) return node
    throw this.refuse(`${key ?? 'The file'} must be a list.`, node)
  }

  ensureMap(key?: string): YAMLMap {
    return asBlock(this.map(key) ?? (this.#put(key, {}) as YAMLMap))
  }

  ensureList(key: string): YAMLSeq {
    return asBlock(this.list(key) ?? (this.#put(key, []) as YAMLSeq))
  }

  /** What an alias stands for. */
  resolve(node: unknown): unknown {
    return isAlias(node) ? node.resolve(this.document) : node
  }

  valueOf(node: unknown): unknown {
    return isNode(node) ? node.toJS(this.document) : (node ?? null)
  }

  /** The maps that a `<<` brings in. */
  mergedBy({ value }: Pair): YAMLMap[] {
    const merged = this.resolve(value)
    return (isSeq(merged) ? merged.items : [merged]).map((node) => this.resolve(node)).filter(isMap)
  }

  /** A map's own pairs, and then those that `<<` adds. */
  pairsIn(node: unknown): Pair[] {
    const map = this.resolve(node)
    if (!isMap(map)) return []
    const merged = map.items.filter(isMerge).flatMap((pair) => this.mergedBy(pair))
    const pairs = [
      ...map.items.filter((pair) => !isMerge(pair)),
      ...merged.flatMap((from) => this.pairsIn(from)),
    ]
    return pairs.filter((pair, index) => pairs.findIndex((other) => keyOf(other) === keyOf(pair)) === index)
  }

  pairIn(node: unknown, key: string): Pair | undefined {
    return this.pairsIn(node).find((pair) => keyOf(pair) === key)
  }

  /** The last that is written of the way from a node along these keys. */
  nearest(node: unknown, [key, ...rest]: PropertyKey[]): unknown {
    const parent = this.resolve(node)
    if (key === undefined) return node
    if (isSeq(parent)) return this.nearest(parent.items[Number(key)], rest) ?? node
    const pair = this.pairIn(parent, String(key))
    return (rest.length > 0 ? this.nearest(pair?.value, rest) : pair?.key) ?? node
  }

  /** A copy with its comments that leans on no anchor, and so can stand anywhere. */
  detach(node: Node): Node {
    if (isAlias(node)) return this.detach(node.resolve(this.document) as Node)
    const copy = node.clone() as Node
    // Only the originals know their anchors. Both trees are visited in the same order.
    const expansions: Node[] = []
    visit(node, { Alias: (_, alias) => void expansions.push(this.detach(alias)) })
    visit(copy, {
      Node(_, part) {
        if (isAlias(part)) return expansions.shift()
        part.anchor = undefined
        // Its line would be another file's.
        part.range = null
        return undefined
      },
    })
    return copy
  }

  /** Gives everything that leans on an anchor within the node a copy, so that the node can be removed. */
  expandAliasesOf(node: unknown): void {
    if (!isNode(node)) return
    const parts = new Set<unknown>()
    visit(node, { Value: (_, part) => void parts.add(part) })
    const copies = new Map<unknown, Node>()
    visit(this.document, {
      Alias: (_, alias) => {
        if (parts.has(alias.resolve(this.document))) copies.set(alias, this.detach(alias))
      },
    })
    visit(this.document, { Alias: (_, alias) => copies.get(alias) })
  }

  detachPair(owner: YAMLMap, pair: Pair): Pair {
    const key = this.detach(isNode(pair.key) ? pair.key : this.document.createNode(pair.key))
    // The parser gives the comment above a map's first key to the map.
    if (owner.items[0] === pair) key.commentBefore ??= owner.commentBefore
    return new Pair(key, isNode(pair.value) ? this.detach(pair.value) : pair.value)
  }

  /** A new node that takes over the comments of a key with nothing after it. */
  inPlaceOfBlank(blank: unknown, empty: object): Node {
    const node = this.document.createNode(empty)
    if (isNode(blank))
      node.commentBefore = [blank.commentBefore, blank.comment].filter(Boolean).join('\n') || null
    return node
  }

  /** Null for a node that was not read from the file. */
  lineOf(node: unknown): number | null {
    return isNode(node) && node.range ? this.#lines.linePos(node.range[0]).line : null
  }

  /** The file and the node's line. */
  placeOf(node: unknown): string {
    return placeIn(this.path, this.lineOf(node))
  }

  at(node: unknown, remark: string): string {
    return `${this.placeOf(node)}: ${remark}`
  }

  refuse(reason: string, node?: unknown): HelmError {
    return this.#refuseAt(this.lineOf(node), reason)
  }

  #refuseAt(line: number | null, reason: string): HelmError {
    return new HelmError('invalid_config', `${placeIn(this.path, line)}: ${reason}`, {
      file: this.path,
      line,
    })
  }

  #checkAnchors(): void {
    const anchors = new Set<string | undefined>()
    visit(this.document, {
      Node: (_, node) => {
        if (!isAlias(node)) anchors.add(node.anchor)
        else if (!anchors.has(node.source))
          throw this.refuse(
            'This alias has no anchor above it. Put quotes around text that begins with *.',
            node,
          )
      },
    })
  }

  #at(key: string | undefined): Node | null {
    const node = key ? this.map()?.get(key, true) : this.document.contents
    return isBlank(node) ? null : (this.resolve(node) as Node)
  }

  #put(key: string | undefined, empty: object): Node {
    const blank = key ? this.map()?.get(key, true) : this.document.contents
    const node = this.inPlaceOfBlank(blank, empty)
    if (key) this.ensureMap().set(this.document.createNode(key), node)
    else this.document.contents = node
    return node
  }

  #explaining<Result>(work: () => Result): Result {
    try {
      return work()
    } catch (error) {
      throw this.refuse(firstLine(messageOf(error)).replace(/\.?$/, '.'))
    }
  }
}

/** Null when there is no such file. */
export function readYamlText(path: string): string | null {
  const stats = ifExists(() => statSync(path))
  if (!stats) return null
  if (stats.isFile() && stats.size <= CLI_TYPE_LIMITS.fileBytes) return decodeText(readFileSync(path))
  const limit = formatBytes(CLI_TYPE_LIMITS.fileBytes)
  throw new HelmError('invalid_config', `${path} must be a file of at most ${limit}.`, { file: path })
}

function explain(message: string, line: string): string {
  if (line.includes('\u00a0'))
    return 'It has a no-break space, as text from a web page may. Type a plain one.'
  if (line.startsWith('```')) return "Markdown's fences are not YAML. Remove them."
  // Some of the parser's messages end in a piece of the file, which may be a secret.
  return `${message.replace(/: .*/s, '')}.`
}

function placeIn(path: string, line: number | null): string {
  return line === null ? path : `${path}, line ${line}`
}

export function isMerge({ key }: Pair): boolean {
  return isScalar(key) && (typeof key.value === 'symbol' || key.value === '<<')
}

export function isBlank(node: unknown): boolean {
  return node === null || node === undefined || (isScalar(node) && node.value === null)
}

export function keyOf(pair: Pair): string {
  return String(isScalar(pair.key) ? pair.key.value : pair.key)
}

/** Keeps the comment above it. */
export function rekey(pair: Pair, key: string): void {
  if (isScalar(pair.key)) pair.key.value = key
  else pair.key = key
}

/** Numbers stay as they were typed. Otherwise 3.10 would be read as 3.1, and 007 or a long id be written back changed. */
function withoutNumbers(tags: Tags): Tags {
  return tags.filter((tag) => typeof tag === 'string' || !/:(int|float)$/.test(tag.tag))
}

/** What is added to `{}` or `[]` would otherwise all go on one line. */
export function asBlock<Collection extends YAMLMap | YAMLSeq>(collection: Collection): Collection {
  if (collection.items.length === 0) collection.flow = false
  return collection
}
