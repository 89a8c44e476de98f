import { Ajv2020 } from 'ajv/dist/2020.js'
import { ROOT, read } from './sandbox.ts'

export const openApi = JSON.parse(read(ROOT, 'docs/reference/openapi.json'))

/** A fixed path goes before one with a parameter in that place, as `/items/by-source/{id}` before `/items/{id}/{x}`. */
export const operations = Object.entries(openApi.paths)
  .sort(([a], [b]) => (a < b ? -1 : 1))
  .flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { responses }]) => ({
      method: method.toUpperCase(),
      path,
      pattern: new RegExp(`^/api${path.replace(/\{\w+\}/g, '[^/]+')}$`),
      responses,
    })),
  )

const ajv = new Ajv2020({
  strict: false,
  inlineRefs: false,
  validateSchema: false,
  code: { optimize: false },
})
ajv.addSchema({ $id: 'helm', components: openApi.components })
const validators = new Map()

/** Polling gets the same reply many times, which is kept once. */
const unchecked = new Map()

/** Replies are checked when the test ends, so that no wait swallows the failure and no benchmark is slowed. */
export function noteReply(method, url, status, text) {
  if (url.startsWith('/api/')) unchecked.set(`${method} ${url} ${text}`, { method, url, status, text })
}

export function checkReplies() {
  const problems = new Set([...unchecked.values()].flatMap((reply) => findMismatch(reply) ?? []))
  unchecked.clear()
  if (problems.size === 0) return
  const advice = 'Run `npm run docs`. If that is not it, the type of the reply is false.'
  throw new Error(`A reply differs from docs/reference/openapi.json. ${advice}\n${[...problems].join('\n')}`)
}

export function findMismatch({ method, url, status, text }) {
  const path = new URL(url, 'http://localhost').pathname
  const operation = operations.find(
    (candidate) => candidate.method === method && candidate.pattern.test(path),
  )
  const name = `${method} ${operation?.path ?? path}`
  const response = status >= 400 ? openApi.components.responses.Error : operation?.responses[status]
  if (!response) return `${name} is not described with the status ${status}`
  const { content } = response.$ref ? openApi.components.responses[response.$ref.split('/').at(-1)] : response
  // An attachment may be JSON.
  if (!content['application/json']) return undefined
  const validate = validatorOf(content['application/json'].schema)
  return validate(JSON.parse(text))
    ? undefined
    : `${name}: ${ajv.errorsText(validate.errors, { dataVar: '' })}`
}

function validatorOf(schema) {
  if (!validators.has(schema)) {
    validators.set(schema, ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"helm#/'))))
  }
  return validators.get(schema)
}
