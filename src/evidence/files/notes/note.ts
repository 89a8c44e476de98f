import { isObject } from '../../../platform/json.ts'
import type { Flaw, Inspection, Link } from './inspection.ts'
import { readMarkdown } from './markdown.ts'
import { readYaml, Structured } from './structured.ts'
import { readWikilink, WIKILINK } from './wikilink.ts'

const FRONTMATTER = /^---[ \t]*\n([\s\S]*?)(?<=\n)---[ \t]*(?:\n|$)/
/** Without a key on the next line, the dashes are a rule. */
const UNCLOSED_FRONTMATTER = /^---[ \t]*\n[\w-]+:/
const WHOLE_WIKILINK = new RegExp(`^${WIKILINK.source}$`)
const SOURCE_FIELDS = ['source', 'captured_at']

export function inspectNote(text: string): Inspection {
  const [head = '', yaml] = FRONTMATTER.exec(text) ?? []
  const { flaws, links, anchors } = readMarkdown(text.slice(head.length), head.split('\n').length - 1)
  if (yaml === undefined) {
    if (UNCLOSED_FRONTMATTER.test(text)) {
      flaws.push({
        line: 1,
        rule: 'frontmatter',
        message: 'The frontmatter is not closed by a line of "---".',
      })
    }
    return { flaws, links, anchors }
  }
  const top = inspectFrontmatter(yaml)
  return { ...top, flaws: [...top.flaws, ...flaws], links: [...top.links, ...links], anchors }
}

function inspectFrontmatter(text: string): Inspection {
  const yaml = readYaml(text, 1)
  if (!(yaml instanceof Structured)) return { flaws: [yaml], links: [] }
  const properties = yaml.value ?? {}
  if (!isObject(properties)) {
    return {
      flaws: [yaml.flawAt([], 'frontmatter', 'The frontmatter must be "name: value" pairs.')],
      links: [],
    }
  }
  const found = [...linksIn(properties, yaml)]
  return {
    properties,
    flaws: [...found.filter((entry) => 'rule' in entry), ...missingSources(properties, yaml)],
    links: found.filter((entry) => 'target' in entry),
  }
}

/** As in Obsidian, a property is a link when that is all that it, or an entry of its list, holds. */
function* linksIn(properties: Record<string, unknown>, yaml: Structured): Generator<Link | Flaw> {
  for (const [name, value] of Object.entries(properties)) {
    for (const [index, entry] of [value].flat().entries()) {
      if (typeof entry === 'string' && WHOLE_WIKILINK.test(entry))
        yield readWikilink(entry, yaml.lineOf([name, index]))
    }
  }
}

function missingSources(properties: Record<string, unknown>, yaml: Structured): Flaw[] {
  if (typeof properties.stage !== 'string' || !/^first[-_ ]pass$/i.test(properties.stage)) return []
  return SOURCE_FIELDS.filter((field) => !isFilled(properties[field])).map((field) =>
    yaml.flawAt(['stage'], 'source_fields', `A first-pass capture needs the property "${field}".`),
  )
}

export function isFilled(property: unknown): boolean {
  return [property].flat().some((entry) => (typeof entry === 'string' ? entry.trim() : entry))
}
