import { decodeText } from '../../platform/decode.ts'
import { isObject, type JsonObject } from '../../platform/json.ts'
import { parseJsonc } from '../../platform/jsonc.ts'
import { validate } from '../../platform/validation.ts'
import { parseYaml } from '../../platform/yaml.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import type { FileProblem } from '../../protocol/plan-import.ts'
import { firstLine, truncate } from '../../protocol/text.ts'
import { linkSchema, type Plan, type PlanLink, planSchema } from './plan.ts'

export interface PlanFile {
  name: string
  bytes: Buffer
}

/** All that some files hold. Whatever is not among the plans and links is among the problems. */
export interface Contents {
  plans: Plan[]
  links: PlanLink[]
  problems: FileProblem[]
}

export function readPlanFiles(files: PlanFile[]): Contents {
  const contents: Contents = { plans: [], links: [], problems: [] }
  for (const { name, bytes } of files) new FileReader(name, contents).read(bytes)
  return contents
}

/** Tells a plans.yaml, a plan's file and a plan-dependencies.json apart by what they hold. */
class FileReader {
  readonly #file: string
  readonly #contents: Contents

  constructor(file: string, contents: Contents) {
    this.#file = file
    this.#contents = contents
  }

  read(bytes: Buffer): void {
    try {
      this.#readDocument(parseDocument(decodeText(bytes), this.#file))
    } catch (error) {
      // The parsers' refusals name the file and the line.
      const message = error instanceof HelmError ? error.message : `${this.#file}: ${messageOf(error)}`
      this.#contents.problems.push({ file: this.#file, message })
    }
  }

  #readDocument(document: unknown): void {
    const fields = isObject(document) ? document : {}
    if (Array.isArray(document)) {
      this.#readPlans(document, '', {})
    } else if ('id' in fields || 'title' in fields) {
      this.#attempt('', () => this.#readPlan(fields))
    } else if ('plans' in fields || 'dependencies' in fields) {
      if (isObject(fields.plans)) this.#readFolders(fields.plans)
      else this.#readPlans(fields.plans, '', {})
      this.#readLinks(fields.dependencies, '')
    } else {
      throw new Error('it holds no plan. A plan needs id, dirPath, title and description.')
    }
  }

  #readFolders(folders: JsonObject): void {
    for (const [dirPath, folder] of Object.entries(folders)) {
      const within = ` of ${dirPath}`
      if (isObject(folder) && 'items' in folder) {
        this.#readPlans(folder.items, within, { dirPath: folder.dirPath ?? dirPath })
        this.#readLinks(folder.dependencies, within)
      } else if (folder !== null) {
        this.#refuse(`, ${dirPath}`, 'its plans must be listed under items.')
      }
    }
  }

  #readPlans(list: unknown, within: string, defaults: JsonObject): void {
    for (const [index, entry] of this.#entriesOf(list, `plans${within}`)) {
      const title = isObject(entry) && typeof entry.title === 'string' ? firstLine(entry.title) : ''
      const place = `, plan ${index + 1}${within}${title && ` ("${truncate(title, 60)}")`}`
      this.#attempt(place, () => this.#readPlan(isObject(entry) ? { ...defaults, ...entry } : entry))
    }
  }

  #readPlan(entry: unknown): void {
    const file = this.#file
    const plan = validate(planSchema, entry, 'it')
    const others = Object.entries(entry as JsonObject)
      .filter(([name, value]) => !Object.hasOwn(planSchema.shape, name) && value !== null)
      .map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)])
    this.#contents.plans.push({ ...plan, file, otherFields: Object.fromEntries(others) })
    for (const link of [...(plan.dependencies ?? []), ...(plan.dependsOn ?? [])]) {
      this.#contents.links.push({
        file,
        ...(typeof link === 'string' ? { fromId: link, toId: plan.id } : link),
      })
    }
  }

  #readLinks(list: unknown, within: string): void {
    for (const [index, entry] of this.#entriesOf(list, `dependencies${within}`)) {
      this.#attempt(`, dependency ${index + 1}${within}`, () => {
        this.#contents.links.push({ file: this.#file, ...validate(linkSchema, entry, 'it') })
      })
    }
  }

  #entriesOf(list: unknown, what: string): Iterable<[number, unknown]> {
    if (Array.isArray(list)) return list.entries()
    if (list !== undefined && list !== null) this.#refuse('', `the ${what} must be a list.`)
    return []
  }

  #attempt(place: string, read: () => void): void {
    try {
      read()
    } catch (error) {
      this.#refuse(place, firstLine(messageOf(error)))
    }
  }

  #refuse(place: string, reason: string): void {
    this.#contents.problems.push({ file: this.#file, message: `${this.#file}${place}: ${reason}` })
  }
}

function parseDocument(text: string, file: string): unknown {
  if (/\.json$/i.test(file)) return parseJsonc(text, file)
  // Every value stays as it was written, so that the id 007 is not the number 7.
  const document = parseYaml(text, {
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    logLevel: 'error',
  })
  const [error] = document.errors
  if (!error) return document.toJS()
  const cause = firstLine(error.message).replace(/; please use .*/, '')
  const line = text.slice(0, error.pos[0]).split('\n').length
  throw new HelmError('invalid_input', `${file}, line ${line}: not valid YAML (${cause}). Correct that line.`)
}
