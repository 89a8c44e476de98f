// The files of a config folder that hold records, as plain data that still knows its lines.
import { isMap, isSeq } from 'yaml'
import { isObject, type JsonObject } from '../platform/json.ts'
import type { HelmError } from '../protocol/errors.ts'
import { respell, type Shape, withFields } from '../terminals/cli-types/shape.ts'
import { keyOf, type YamlFile } from '../terminals/cli-types/yaml-file.ts'
import type { ConfigFolder } from './config-folder.ts'

/** A list of rows with these keys. */
export function rowsWith(keys: string): Shape {
  return { entry: withFields(Object.fromEntries(keys.split(/\s+/).map((key) => [key, {}]))) }
}

export class RowReader {
  readonly #origins = new WeakMap<object, { file: YamlFile; node: unknown }>()

  /** The file and line of a row that this has read. */
  readonly placeOf = (row: unknown): string | undefined => {
    const origin = isObject(row) ? this.#origins.get(row) : undefined
    return origin?.file.placeOf(origin.node)
  }

  /** At the line of one of the row's keys. `reason` ends a sentence that begins with the key. */
  refuse(row: JsonObject, key: string, reason: string): HelmError {
    const { file, node } = this.#origins.get(row) as { file: YamlFile; node: unknown }
    return file.refuse(`${key} ${reason}.`, file.nearest(node, [key]))
  }

  /** What a file has under each of these keys. A missing file has nothing. */
  readFile(folder: ConfigFolder, name: string, shapes: Record<string, Shape>): JsonObject {
    const file = folder.read(name)
    if (!file) return {}
    respell(file, file.map(), withFields(shapes))
    const keys = Object.keys(shapes)
    if (file.map()?.items.length && !keys.some((key) => file.map()?.has(key))) {
      throw file.refuse(`It should have its rows under "${keys.at(-1)}".`, file.map())
    }
    const nodes = Object.entries(shapes).map(
      ([key, { entry }]) => [key, entry?.fields ? file.list(key) : file.map(key)] as const,
    )
    return Object.fromEntries(nodes.map(([key, node]) => [key, this.read(file, node)]))
  }

  readList(folder: ConfigFolder, name: string, key: string, shape: Shape): unknown[] {
    return (this.readFile(folder, name, { [key]: shape })[key] as unknown[] | null | undefined) ?? []
  }

  /** A list of rows, or a map of such lists. */
  read(file: YamlFile, written: unknown): unknown {
    const node = file.resolve(written)
    if (isMap(node)) {
      return Object.fromEntries(file.pairsIn(node).map((pair) => [keyOf(pair), this.read(file, pair.value)]))
    }
    if (!isSeq(node)) return file.valueOf(node)
    return node.items.map((item) => {
      const row = file.valueOf(item)
      if (isObject(row)) this.#origins.set(row, { file, node: item })
      return row
    })
  }
}
