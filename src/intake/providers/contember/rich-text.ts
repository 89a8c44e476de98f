import { parseJson } from '../../../platform/json.ts'
import type { DescriptionBlock, TaskAttachment } from '../../../protocol/items.ts'
import { inlineCode } from '../../../protocol/text.ts'

const MAX_DEPTH = 50
const MARKS = { isItalic: '_', isBold: '**', isStruckThrough: '~~' }
const MARKDOWN_LINK = /\[([^[\]\n]+)\]\((https?:\/\/(?:[^\s()]|\([^\s()]*\))+)\)/g

/** Slate leaves every field of a node to the editor, so none can be relied on. */
type SlateNode = Record<string, unknown>
/** By reference id. */
type Files = ReadonlyMap<string, TaskAttachment>

/** Reads Slate JSON, which may come as a string, into blocks whose text is Markdown. */
export function richTextToBlocks(data: unknown, files: Files = new Map()): DescriptionBlock[] {
  const document = typeof data === 'string' ? parseDocument(data) : data
  return new Reader(files).blocks({ children: [document].flat() }, 0)
}

export function blocksToMarkdown(blocks: DescriptionBlock[]): string {
  return blocks.map(blockToMarkdown).join('\n\n')
}

export function richTextToMarkdown(data: unknown): string {
  return blocksToMarkdown(richTextToBlocks(data))
}

/** A paragraph for each block between blank lines. Links become anchors, and other Markdown stays literal. */
export function markdownToRichText(markdown: string): object {
  const paragraphs = markdown.split(/\n\s*\n/).filter((block) => block.trim())
  const children = paragraphs.map((block) => ({ type: 'paragraph', children: toInlineNodes(block.trim()) }))
  return { formatVersion: 2, children }
}

/** Slate wants a text leaf, even an empty one, on each side of an anchor. */
function toInlineNodes(text: string): SlateNode[] {
  const nodes: SlateNode[] = []
  let position = 0
  for (const { 0: link, 1: label, 2: href, index } of text.matchAll(MARKDOWN_LINK)) {
    nodes.push({ text: text.slice(position, index) }, { type: 'anchor', href, children: [{ text: label }] })
    position = index + link.length
  }
  return [...nodes, { text: text.slice(position) }]
}

function parseDocument(text: string): unknown {
  const document = parseJson(text)
  return typeof document === 'object' ? document : { text }
}

function blockToMarkdown(block: DescriptionBlock): string {
  if (block.type === 'image') return `![${block.name ?? ''}](${block.url})`
  return block.heading ? `${'#'.repeat(block.heading)} ${block.text}` : block.text
}

class Reader {
  readonly #files: Files

  constructor(files: Files) {
    this.#files = files
  }

  /** The node's content: each run of text is one block, and each other child gives its own. */
  blocks(node: SlateNode, depth: number): DescriptionBlock[] {
    const pieces: DescriptionBlock[][] = []
    let text = ''
    for (const child of childrenOf(node, depth)) {
      if (isInline(child) || (isWithinText(child, node) && !this.#fileOf(child))) {
        text += inlineText(child, depth + 1)
      } else {
        pieces.push(textBlock(text), this.#element(child, depth + 1))
        text = ''
      }
    }
    return [...pieces.flat(), ...textBlock(text)]
  }

  #element(node: SlateNode, depth: number): DescriptionBlock[] {
    switch (node.type) {
      case 'heading': {
        const heading = Math.min(Math.max(Math.trunc(Number(node.level)) || 1, 1), 6)
        return this.blocks(node, depth).map((block) =>
          block.type === 'text' ? { ...block, heading } : block,
        )
      }
      case 'orderedList':
      case 'unorderedList':
        return textBlock(this.#list(node, depth))
      case 'tableRow': {
        const cells = childrenOf(node, depth).map((cell) => this.#lines(cell, depth + 1).join(' '))
        return textBlock(`| ${cells.join(' | ')} |`)
      }
      case 'table':
        return textBlock(this.#lines(node, depth).join('\n'))
      case 'horizontalRule':
        return textBlock('---')
      default:
        return [...this.#reference(node), ...this.blocks(node, depth)]
    }
  }

  #list(list: SlateNode, depth: number): string {
    const items = childrenOf(list, depth).map((item, index) => {
      const bullet = list.type === 'orderedList' ? `${index + 1}. ` : '- '
      return bullet + this.#lines(item, depth + 1).join(`\n${' '.repeat(bullet.length)}`)
    })
    return items.join('\n')
  }

  #lines(node: SlateNode, depth: number): string[] {
    return this.blocks(node, depth).flatMap((block) => blockToMarkdown(block).split('\n'))
  }

  #reference(node: SlateNode): DescriptionBlock[] {
    const file = this.#fileOf(node)
    if (!file) return []
    return node.type === 'image' ? [{ type: 'image', ...file }] : textBlock(`[${file.name}](${file.url})`)
  }

  #fileOf(node: SlateNode): TaskAttachment | undefined {
    return typeof node.referenceId === 'string' ? this.#files.get(node.referenceId) : undefined
  }
}

function childrenOf({ children }: SlateNode, depth: number): SlateNode[] {
  if (!Array.isArray(children) || depth >= MAX_DEPTH) return []
  return children.filter((child) => typeof child === 'object' && child !== null)
}

function isInline(node: SlateNode): boolean {
  return typeof node.text === 'string' || node.type === 'anchor'
}

/** An element in a paragraph or a heading, such as a mention, is part of its sentence. */
function isWithinText(node: SlateNode, parent: SlateNode): boolean {
  return (parent.type === 'paragraph' || parent.type === 'heading') && !/List$/.test(String(node.type))
}

function textBlock(text: string): DescriptionBlock[] {
  return text.trim() ? [{ type: 'text', text: text.trim() }] : []
}

function inlineText(node: SlateNode, depth: number): string {
  if (typeof node.text === 'string') return withMarks(node.text, node)
  const text = childrenOf(node, depth)
    .map((child) => inlineText(child, depth + 1))
    .join('')
  return typeof node.href === 'string' ? `[${text || node.href}](${node.href})` : text
}

/** The spaces around the text stay outside, where Markdown needs them. */
function withMarks(text: string, leaf: SlateNode): string {
  const words = text.trim()
  if (!words) return text
  let marked = leaf.isCode ? inlineCode(words) : words
  for (const [mark, sign] of Object.entries(MARKS)) {
    if (leaf[mark]) marked = `${sign}${marked}${sign}`
  }
  return text.replace(words, () => marked)
}
