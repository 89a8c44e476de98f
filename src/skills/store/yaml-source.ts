import { type Document, isMap, isNode, isScalar, isSeq, LineCounter } from 'yaml'
import { parseYaml } from '../../platform/yaml.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'

export type Keys = (string | number)[]

/** YAML from some part of a file, which can say on what line of that file a value is. */
export class YamlSource {
  readonly path: string
  readonly document: Document
  readonly value: unknown
  readonly #lines = new LineCounter()
  readonly #linesBefore: number

  constructor(path: string, text: string, linesBefore = 0) {
    this.path = path
    this.#linesBefore = linesBefore
    this.document = parseYaml(withPlainSpaces(text), { lineCounter: this.#lines })
    const [error] = this.document.errors
    if (error) {
      const place = `${path}, line ${this.#lineAt(error.pos[0])}`
      const hint = error.code === 'BLOCK_AS_IMPLICIT_KEY' ? ' Text with a colon in it needs quotes.' : ''
      throw new HelmError('invalid_config', `${place}: not valid YAML (${error.message}).${hint}`)
    }
    try {
      this.value = this.document.toJS()
    } catch (error) {
      throw this.refuse([], `not valid YAML (${messageOf(error)}).`)
    }
  }

  /** The line of the last of these keys that is written. */
  lineOf(keys: Keys): number {
    let node: unknown = this.document.contents
    let offset = 0
    for (const key of keys) {
      const pair = isMap(node)
        ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
        : undefined
      node = isSeq(node) ? node.items[Number(key)] : pair?.value
      const start = pair?.key ?? node
      if (isNode(start)) offset = start.range?.[0] ?? offset
    }
    return this.#lineAt(offset)
  }

  describe(keys: Keys, problem: string): string {
    return `${this.path}, line ${this.lineOf(keys)}: ${problem}`
  }

  refuse(keys: Keys, problem: string): HelmError {
    return new HelmError('invalid_config', this.describe(keys, problem))
  }

  #lineAt(offset: number): number {
    return this.#linesBefore + Math.max(1, this.#lines.linePos(offset).line)
  }
}

/** Text that was pasted from a page has no-break spaces, which YAML takes for letters. */
function withPlainSpaces(text: string): string {
  return text.replaceAll('\u00a0', ' ')
}
