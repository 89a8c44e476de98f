import { dirname } from 'node:path'
import { type Directive, glob, type Line, LineType, parse, type Section } from 'ssh-config'
import { globSync } from 'tinyglobby'
import { expandPath } from '../../platform/paths.ts'
import { messageOf } from '../../protocol/errors.ts'
import { revealControls } from '../../protocol/text.ts'
import { readConfigText } from './read-text.ts'
import { usualSshConfig } from './settings.ts'

const MAX_FILES = 200
const WANTED = /^\s*(Host|Match|Include|HostName|User|IdentityFile|IdentityAgent|UseKeychain)[\s=]/i

interface Setting {
  /** In lower case. */
  name: string
  value: string
  /** The patterns of each `Host` block that it stands in: one, and more if its file is included from a block. */
  scopes: string[][]
}

/**
 * What an ssh config and its includes say about hosts. Reading it runs nothing, so a `Match` block applies only if
 * it is `Match all`. The library's own `compute` knows no `Include`, and may start programs.
 */
export class SshConfig {
  readonly warnings: string[] = []
  readonly #aliases = new Set<string>()
  readonly #settings: Setting[] = []
  #filesRead = 0

  constructor(path: string) {
    this.#readFile(path, [], [])
  }

  /** The names on `Host` lines that are not patterns. */
  get aliases(): string[] {
    return [...this.#aliases]
  }

  /** In the order in which ssh meets them. For most settings the first one counts. */
  values(alias: string, name: string): string[] {
    return this.#settings
      .filter((setting) => setting.name === name && applies(setting.scopes, alias))
      .map(({ value }) => value)
  }

  #readFile(path: string, scopes: string[][], includedBy: string[]): void {
    if (includedBy.includes(path) || ++this.#filesRead > MAX_FILES + 1) return
    if (this.#filesRead > MAX_FILES) {
      this.warnings.push(`The ssh config includes more than ${MAX_FILES} files. The rest are not read.`)
      return
    }
    let inner = scopes
    for (const directive of this.#directivesOf(path)) {
      const name = directive.param.toLowerCase()
      const words = wordsOf(directive)
      if (name === 'host') {
        inner = [...scopes, words]
        const named = words.filter((word) => !/[*?!]/.test(word))
        for (const alias of named) if (applies(inner, alias)) this.#aliases.add(alias)
      } else if (name === 'match') {
        inner = [...scopes, /^all$/i.test(words.join(' ')) ? ['*'] : []]
      } else if (name === 'include') {
        for (const file of words.flatMap(findIncluded)) this.#readFile(file, inner, [...includedBy, path])
      } else {
        this.#settings.push({ name, value: words.join(' '), scopes: inner })
      }
    }
  }

  /** Line by line, so that one which the parser can't read costs only itself, and can be named. */
  #directivesOf(path: string): Directive[] {
    const orWarn = <Value>(place: string, read: () => Value[]): Value[] => {
      try {
        return read()
      } catch (error) {
        this.warnings.push(revealControls(`${place}${messageOf(error)}`))
        return []
      }
    }
    return orWarn('', () => readConfigText(path)?.split('\n') ?? []).flatMap((line, index) => {
      if (!WANTED.test(line)) return []
      const place = `${path}, line ${index + 1} is skipped: `
      return orWarn(place, () => parseLine(line))
    })
  }
}

function parseLine(line: string): Directive[] {
  // It comes with text that was copied from a web page.
  if (/^[^#"]*\u00A0/.test(line)) throw new Error('it has a no-break space, where ssh needs a plain one.')
  return [...parse(revealControls(line))].filter(isDirective)
}

function isDirective(line: Line): line is Directive | Section {
  return line.type === LineType.DIRECTIVE
}

function wordsOf({ value }: Directive): string[] {
  return typeof value === 'string' ? [value] : value.map(({ val }) => val)
}

function applies(scopes: string[][], alias: string): boolean {
  return scopes.every((patterns) => glob(patterns, alias))
}

/** ssh takes a relative path from `~/.ssh`, wherever the including file is. */
function findIncluded(pattern: string): string[] {
  const path = expandPath(pattern, dirname(usualSshConfig()))
  if (!/[*?[]/.test(pattern)) return [path]
  return globSync(path.replace(/\*+/g, '*'), { absolute: true, expandDirectories: false }).sort()
}
