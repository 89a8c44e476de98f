import { parseYaml } from '../platform/yaml.ts'

const FRONT_MATTER = /^\s*---[ \t]*\n([\s\S]*?)(?<=\n)---[ \t]*(?:\n|$)/
/** A name and its value, with the indented lines or the list below it. Only a line feed ends a line. */
const FIELD = /(?<=^|\n)([\w-]+)[ \t]*:([^\n]*(?:\n(?![\w-]+[ \t]*:)[^\n]*)*)/g
/** A line below a field that is neither empty nor a comment. */
const VALUE_LINE = /\n[ \t]*[^# \t\n][^\n]*/g
const PLAIN_WORDS = /^\w[\w .,/-]*$/

/** By lower-case name. A single value is a list of one. */
export type Fields = Record<string, string[] | undefined>

/** Each field is read by itself, so that a title with a colon in it, which is no YAML, spoils no other. */
export function readFrontMatter(text: string): { fields: Fields; body: string } {
  const [head = '', block = ''] = FRONT_MATTER.exec(text) ?? []
  const fields = [...block.matchAll(FIELD)].map(([, name = '', value = '']) => [
    name.toLowerCase().replaceAll('_', '-'),
    readValues(value),
  ])
  return { fields: Object.fromEntries(fields), body: text.slice(head.length) }
}

/** Gives a field a one-line value, and leaves the rest as it is. */
export function withField(text: string, name: string, value: string): string {
  const line = `${name}: ${value}`
  const [head, block = ''] = FRONT_MATTER.exec(text) ?? []
  if (!head) return `---\n${line}\n---\n\n${text}`
  let isSet = false
  const changed = block.replace(FIELD, (field, written: string, old: string) => {
    if (written.toLowerCase() !== name) return field
    isSet = true
    return line + old.replace(/^[^\n]*/, '').replace(VALUE_LINE, '')
  })
  // A new field goes before the first, since the lines before that would become its value.
  const first = block.search(FIELD)
  const at = first < 0 ? block.length : first
  const start = head.indexOf('\n', head.indexOf('---')) + 1
  const edited = isSet ? changed : `${block.slice(0, at)}${line}\n${block.slice(at)}`
  return text.slice(0, start) + edited + text.slice(start + block.length)
}

function readValues(written: string): string[] {
  // Every open plan is read every few seconds, and most values need no parser.
  if (PLAIN_WORDS.test(written.trim())) return [written.trim()]
  try {
    const document = parseYaml(`value: ${written}`, { schema: 'failsafe', logLevel: 'error' })
    const values = [document.toJS().value ?? []].flat()
    const isText = document.errors.length === 0 && values.every((value) => typeof value === 'string')
    if (isText) return values.map((value) => value.trim())
  } catch {
    // It is taken as it is written.
  }
  return [written.trim()]
}
