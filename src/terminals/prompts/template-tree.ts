import { randomUUID } from 'node:crypto'
import { groupBy } from '../../platform/group-by.ts'
import { didYouMean } from '../../platform/suggest.ts'
import { HelmError } from '../../protocol/errors.ts'
import { isSameName, requireOne } from '../../protocol/names.ts'
import type { AddTemplateRequest, UpdateTemplateRequest } from '../../protocol/prompt-requests.ts'
import { contentsOf, type ListedNode, PROMPT_LIMITS, type TemplateNode } from '../../protocol/prompts.ts'
import { formatCount, listSome } from '../../protocol/text.ts'

const ROOT = 'root'

export interface StoredTree {
  /** Those of one folder are in their order. */
  nodes: TemplateNode[]
  /** The id that each imported row was given, by a key for the row. */
  imported: Record<string, string>
}

/** The folders and templates, in memory. A change that is refused leaves them as they were. */
export class TemplateTree {
  #nodes: TemplateNode[]
  readonly #imported: Map<string, string>

  constructor({ nodes, imported }: StoredTree = { nodes: [], imported: {} }) {
    this.#nodes = nodes
    this.#imported = new Map(Object.entries(imported))
  }

  toJSON(): StoredTree {
    return { nodes: this.#nodes, imported: Object.fromEntries(this.#imported) }
  }

  list(): ListedNode[] {
    return listOf(this.#nodes)
  }

  childrenOf(parentId: string | null): TemplateNode[] {
    return this.#nodes.filter((node) => node.parentId === parentId)
  }

  /** By its id, else its path, else its name. */
  require(reference: string): ListedNode {
    const nodes = this.list()
    const ways = [
      nodes.filter(({ id }) => id === reference),
      nodes.filter(({ path }) => isSameName(path, reference)),
      nodes.filter(({ name }) => isSameName(name, reference)),
    ]
    return requireOne(ways, {
      none() {
        const known = [...nodes.map(({ path }) => path), ...nodes.map(({ name }) => name)]
        return `There is no template or folder "${reference}".${didYouMean(reference, known)}`
      },
      several(matches) {
        const choices = listSome(matches.map(({ path, id }) => `${path} (${id})`))
        return `Several templates or folders are named "${reference}". Use a path or an id: ${choices}.`
      },
    })
  }

  add({ name, body, parent }: AddTemplateRequest): ListedNode {
    const fields = { id: randomUUID(), name, parentId: this.#folderIdOf(parent ?? null) }
    const node: TemplateNode =
      body === undefined ? { ...fields, kind: 'folder' } : { ...fields, kind: 'template', body }
    return this.#adopt([...this.#nodes, node], node)
  }

  update(reference: string, request: UpdateTemplateRequest): ListedNode {
    const listed = this.require(reference)
    const { path, depth: _, ...node } = listed
    const next = request.before ? this.require(request.before) : undefined
    const parentId = this.#destinationOf(listed, request.parent, next)
    if (request.body !== undefined) {
      if (node.kind === 'folder')
        throw new HelmError('invalid_input', `${path} is a folder, and has no text.`)
      node.body = request.body
    }
    const changed = { ...node, name: request.name ?? node.name, parentId }

    const others = this.#nodes.filter(({ id }) => id !== node.id)
    const goesLast = !next && (request.before === null || parentId !== node.parentId)
    const place = next && next.id !== node.id ? indexOf(others, next) : indexOf(this.#nodes, node)
    return this.#adopt(others.toSpliced(goesLast ? others.length : place, 0, changed), changed)
  }

  /** A folder goes with all that it holds. */
  remove(reference: string): ListedNode {
    const node = this.require(reference)
    const gone = new Set([node, ...contentsOf(this.list(), node)].map(({ id }) => id))
    this.#nodes = this.#nodes.filter(({ id }) => !gone.has(id))
    for (const [key, id] of this.#imported) if (gone.has(id)) this.#imported.delete(key)
    return node
  }

  /** What an earlier import made of a row, however it has been edited since. */
  importedAs(key: string): string | undefined {
    return this.#imported.get(key)
  }

  noteImported(key: string, id: string): void {
    this.#imported.set(key, id)
  }

  #folderIdOf(reference: string | null): string | null {
    if (reference === null) return null
    const { id, kind, path } = this.require(reference)
    if (kind === 'folder') return id
    throw new HelmError('invalid_input', `${path} is a template, and only a folder can hold others.`)
  }

  #destinationOf(node: ListedNode, parent: string | null | undefined, next?: ListedNode): string | null {
    const parentId = parent === undefined ? (next ?? node).parentId : this.#folderIdOf(parent)
    if (next && next.parentId !== parentId) {
      throw new HelmError('invalid_input', `${next.path} is in another folder than the one that was named.`)
    }
    if ([node, ...contentsOf(this.list(), node)].some(({ id }) => id === parentId)) {
      throw new HelmError('invalid_input', `${node.path} can't be moved into itself.`)
    }
    return parentId
  }

  #adopt(nodes: TemplateNode[], changed: TemplateNode): ListedNode {
    const listed = listOf(nodes)
    const twin = listed.find(
      ({ id, parentId, name }) =>
        id !== changed.id && parentId === changed.parentId && isSameName(name, changed.name),
    )
    if (twin)
      throw new HelmError(
        'already_exists',
        `There is a ${twin.kind} ${twin.path} already. Choose another name.`,
      )
    assertWithinLimits(listed)
    this.#nodes = nodes
    return listed[indexOf(listed, changed)] as ListedNode
  }
}

function indexOf(nodes: TemplateNode[], { id }: TemplateNode): number {
  return nodes.findIndex((node) => node.id === id)
}

function listOf(nodes: TemplateNode[]): ListedNode[] {
  const children = groupBy(nodes, ({ parentId }) => parentId ?? ROOT)
  const within = (parentId: string, prefix: string, depth: number): ListedNode[] =>
    (children.get(parentId) ?? []).flatMap((node) => {
      const path = prefix + node.name
      return [{ ...node, path, depth }, ...within(node.id, `${path}/`, depth + 1)]
    })
  return within(ROOT, '', 0)
}

function assertWithinLimits(nodes: ListedNode[]): void {
  const { templateNodes, templateDepth, allTemplatesCharacters } = PROMPT_LIMITS
  const characters = nodes.reduce((sum, node) => sum + (node.kind === 'template' ? node.body.length : 0), 0)
  if (nodes.length > templateNodes) {
    throw new HelmError(
      'too_large',
      `There can be ${formatCount(templateNodes)} templates and folders. Delete one.`,
    )
  }
  if (characters > allTemplatesCharacters) {
    throw new HelmError(
      'too_large',
      `All templates together can hold ${formatCount(allTemplatesCharacters)} characters. Delete or shorten one.`,
    )
  }
  if (nodes.some(({ depth }) => depth >= templateDepth)) {
    throw new HelmError(
      'too_large',
      `Templates and folders can lie ${templateDepth} levels deep, and no deeper.`,
    )
  }
}
