import { dirname } from 'node:path'
import { groupBy } from '../../../platform/group-by.ts'
import type { Breakage, Diagnosis, SupportArtifact, SupportKind } from '../../../protocol/ledger/files.ts'
import type { TaskRecord } from '../../../protocol/ledger/tasks.ts'
import { truncate } from '../../../protocol/text.ts'
import { listFolder } from '../paths.ts'
import { inspectFile, isTemplate, validatorFor } from './artifacts.ts'
import type { Inspection, Link } from './inspection.ts'
import { LinkIndex } from './link-index.ts'
import { isFilled } from './note.ts'

const MAX_LISTED = 500
const MAX_REMARKS = 20

export async function diagnose(workspace: string, pendingCaptures: TaskRecord[]): Promise<Diagnosis> {
  const { files, links } = await listFolder(workspace, '.')
  const inspections = new Map<string, Inspection>()
  for (const path of files) {
    const validator = validatorFor(path)
    if (validator) inspections.set(path, await inspectFile(workspace, path, validator))
  }
  const vault = new Vault(inspections, new LinkIndex(workspace, [...files, ...links]))

  const breakage: Breakage[] = pendingCaptures.map(({ task_id, task_name }) => ({
    kind: 'no_durable_trace',
    path: null,
    line: null,
    task_id,
    message: `The task "${task_name}" has no capture written yet.`,
  }))
  const support: SupportArtifact[] = []
  for (const [path, inspection] of inspections) {
    const kind = supportKind(path, inspection)
    const found = [...vault.faultsIn(path, inspection)]
    if (kind) support.push({ path, kind, remarks: found.slice(0, MAX_REMARKS) })
    // A stub is there only to lead somewhere, so one that doesn't is broken.
    const counted = kind
      ? vault.deadEnds(path, inspection)
      : [...found, ...vault.missingHubEdges(path, inspection)]
    for (const entry of counted) breakage.push(entry)
  }
  return {
    ok: breakage.length === 0,
    workspace,
    checked_count: inspections.size,
    breakage: breakage.slice(0, MAX_LISTED),
    breakage_counts: countKinds(breakage),
    support_artifacts: support.slice(0, MAX_LISTED),
    support_counts: countKinds(support),
  }
}

function supportKind(path: string, { properties = {} }: Inspection): SupportKind | null {
  if (isTemplate(path)) return 'template'
  if (isFilled(properties.redirect_to)) return 'redirect'
  if (isFilled(properties.alias_of)) return 'alias'
  if (isFilled(properties.projected_from)) return 'projection'
  return properties.record === 'capture' || properties.record === 'audit' ? properties.record : null
}

function countKinds(entries: { kind: string }[]): Record<string, number> {
  return Object.fromEntries(
    [...groupBy(entries, ({ kind }) => kind)].map(([kind, { length }]) => [kind, length]),
  )
}

/** The notes that a property names. Without quotes, YAML reads `[[Name]]` as a list in a list. */
function namesIn(property: unknown): string[] {
  return [property]
    .flat(3)
    .flatMap((entry) => (typeof entry === 'string' || typeof entry === 'number' ? String(entry) : []))
    .map((entry) => entry.replace(/^\[\[|[#|].*|\]\]$/g, '').trim())
    .filter(Boolean)
}

/** A link leaves out most of a heading's punctuation. */
const plainAnchor = (anchor: string): string =>
  anchor
    .normalize('NFC')
    .toLowerCase()
    .replace(/(?!^\^)[^\p{L}\p{N}]/gu, '')

/** What shows only when the files are seen together. */
class Vault {
  readonly #inspections: Map<string, Inspection>
  readonly #index: LinkIndex
  readonly #hubsByFolder: Map<string, string[]>
  readonly #anchors = new Map<string, Set<string>>()
  readonly #linked = new Map<string, Set<string | undefined>>()

  constructor(inspections: Map<string, Inspection>, index: LinkIndex) {
    this.#inspections = inspections
    this.#index = index
    for (const [path, { anchors }] of inspections) {
      if (anchors) this.#anchors.set(path, new Set(anchors.map(plainAnchor)))
    }
    const hubs = [...inspections].filter(
      ([path, note]) => note.properties?.hub === true && !supportKind(path, note),
    )
    this.#hubsByFolder = groupBy(
      hubs.map(([path]) => path),
      dirname,
    )
  }

  *faultsIn(path: string, { flaws, links }: Inspection): Generator<Breakage> {
    for (const { line, rule, message } of flaws) {
      // A heading that waits for its text, as in most daily notes, breaks nothing.
      if (rule !== 'empty_section') yield { kind: 'invalid_file', path, line, message }
    }
    for (const link of links) {
      const message = this.#whyUnresolved(path, link)
      if (message) yield { kind: 'unresolved_link', path, line: link.line, message: truncate(message, 300) }
    }
  }

  deadEnds(path: string, { properties = {} }: Inspection): Breakage[] {
    if (isTemplate(path)) return []
    return namesIn([properties.redirect_to, properties.alias_of])
      .filter((name) => !name.includes('://') && !this.#index.resolve(path, name))
      .map((name) => ({
        kind: 'unresolved_link',
        path,
        line: null,
        message: `It stands for "${name}", and there is no such file.`,
      }))
  }

  /** A note that names its hubs needs a link from each. Any other needs one from a hub of its folder. */
  *missingHubEdges(path: string, { properties = {} }: Inspection): Generator<Breakage> {
    if (properties.hub === false || validatorFor(path)?.type !== 'note') return
    const missing = (message: string): Breakage => ({ kind: 'missing_hub_edge', path, line: null, message })
    const named = namesIn(properties.hub)
    for (const name of named) {
      const hub = this.#index.resolve(path, name)
      if (!hub) yield missing(`Its hub "${name}" does not exist.`)
      else if (!this.#linksTo(hub, path)) yield missing(`Its hub ${hub} does not link to it.`)
    }
    const hubs = named.length > 0 ? [] : this.#hubsAbove(path)
    if (hubs.length > 0 && !hubs.some((hub) => this.#linksTo(hub, path))) {
      yield missing(`Its hub ${hubs[0]} does not link to it.`)
    }
  }

  /** Those of the nearest folder that has any. A hub itself belongs to those further up. */
  #hubsAbove(path: string): string[] {
    for (let folder = dirname(path); ; folder = dirname(folder)) {
      const hubs = this.#hubsByFolder.get(folder)
      if (hubs && !hubs.includes(path)) return hubs
      if (folder === '.') return []
    }
  }

  #linksTo(hub: string, path: string): boolean {
    const linked =
      this.#linked.get(hub) ??
      new Set(this.#inspections.get(hub)?.links.map(({ target }) => this.#index.resolve(hub, target)))
    this.#linked.set(hub, linked)
    return linked.has(path)
  }

  #whyUnresolved(from: string, { target, anchors }: Link): string | null {
    const path = this.#index.resolve(from, target)
    if (!path) return `It links to "${target}", and there is no such file.`
    // After any other file, "#" begins such things as a page or a view.
    const known = this.#anchors.get(path)
    const lost = known && anchors.find((anchor) => !known.has(plainAnchor(anchor)))
    return lost
      ? `It links to "${lost}" in ${path}, which has no such ${lost.startsWith('^') ? 'block' : 'heading'}.`
      : null
  }
}
