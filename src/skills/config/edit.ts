import { type Document, isMap, isScalar, Scalar, type YAMLMap } from 'yaml'
import { replaceUserFile } from '../../platform/files.ts'
import { isObject } from '../../platform/json.ts'
import { parseYaml } from '../../platform/yaml.ts'
import { HelmError } from '../../protocol/errors.ts'
import { readEditedFile } from '../store/files.ts'
import { YamlSource } from '../store/yaml-source.ts'
import { describeUnknownKey } from './cascade.ts'
import { findSetting, SETTINGS, type SettingDefinition, type SettingValue } from './settings.ts'

const HEADING = `# A value here wins over the global config.yaml, which wins over the defaults shown below.
# Uncomment a line, or run: helm skills config set <key> <value>`

/** Every value is a comment, or the project would hide the global config. */
export function defaultConfigText(): string {
  let section = ''
  const lines = Object.keys(SETTINGS).flatMap((key) => {
    const [first = '', second] = key.split('.')
    const opening = first === section ? [] : ['', ...(second ? [`${first}:`] : [])]
    section = first
    return [...opening, `${second ? '  ' : ''}# ${defaultLine(key)}`]
  })
  return `${[HEADING, ...lines].join('\n')}\n`
}

export function requireSetting(key: string): SettingDefinition {
  const setting = findSetting(key)
  if (setting) return setting
  throw new HelmError('invalid_input', `${describeUnknownKey(key)} \`helm skills config\` lists them.`)
}

export function parseSetting(key: string, typed: string): SettingValue {
  const { accepts, expected } = requireSetting(key)
  const { contents } = parseYaml(typed)
  const value = isScalar(contents) ? contents.value : undefined
  if (accepts(value)) return value as SettingValue
  throw new HelmError('invalid_input', `${key} must be ${expected}, not "${typed}".`)
}

/** Writes or, for undefined, removes one value. The file's comments and other keys stay. */
export function saveSetting(path: string, key: string, value: SettingValue | undefined): void {
  const text = readEditedFile(path) ?? ''
  const source = new YamlSource(path, text)
  if (source.value !== null && !isObject(source.value)) {
    throw source.refuse([], 'The file must be a map of keys and values.')
  }
  const keys = source.document.has(key) ? [key] : key.split('.')
  const isWritten = source.document.hasIn(keys)
  if (value === undefined && !isWritten) throw new HelmError('invalid_input', `${key} is not set in ${path}.`)

  const document = isWritten ? source.document : (withDefaultUncommented(text, key) ?? source.document)
  if (value === undefined) remove(document, keys)
  else put(document, keys, value)
  replaceUserFile(path, document.toString({ lineWidth: 0, nullStr: '' }))
}

function defaultLine(key: string): string {
  const { fallback, meaning } = requireSetting(key)
  return `${key.split('.').at(-1)}: ${fallback} # ${meaning}`
}

/** So that the value takes the place of the comment that stands for it. */
function withDefaultUncommented(text: string, key: string): Document | null {
  const document = parseYaml(text.replace(`# ${defaultLine(key)}`, defaultLine(key)))
  return document.errors.length === 0 && document.hasIn(key.split('.')) ? document : null
}

function put(document: Document, keys: string[], value: SettingValue): void {
  const section = keys.slice(0, -1)
  if (!isMap(document.contents)) document.contents = document.createNode({})
  const written = document.getIn(section, true)
  if (!isMap(written)) {
    // A section that holds only comments has no map yet.
    const map = document.createNode({})
    if (isScalar(written)) map.commentBefore = commentsOf(written)
    document.setIn(section, map)
  }
  document.setIn(keys, value)
}

function remove(document: Document, keys: string[]): void {
  const section = keys.slice(0, -1)
  const map = document.getIn(section, true) as YAMLMap<Scalar>
  const index = map.items.findIndex(({ key }) => key.value === keys.at(-1))
  const [removed] = map.items.splice(index, 1)
  // The comments above a key belong to it in the tree, but they may be other settings that were put aside.
  const next = map.items[index]?.key
  const above = removed?.key.commentBefore
  if (next) next.commentBefore = joinComments(above, next.commentBefore)
  else map.comment = joinComments(above, map.comment)
  if (map.items.length > 0) return

  const empty = new Scalar(null)
  empty.commentBefore = commentsOf(map)
  if (section.length > 0) document.setIn(section, empty)
  else document.contents = empty
}

function commentsOf(node: Scalar | YAMLMap): string | null {
  return joinComments(node.commentBefore, node.comment)
}

function joinComments(...comments: (string | null | undefined)[]): string | null {
  return comments.filter(Boolean).join('\n') || null
}
