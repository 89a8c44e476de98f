import { join } from 'node:path'
import { Validator } from '@seriousme/openapi-schema-validator'
import { beforeAll, describe, expect, test } from 'vitest'
import { readRoutes } from '../../scripts/reference/openapi/routes.ts'
import { Source } from '../../scripts/reference/openapi/source.ts'
import { findMismatch, openApi, operations } from '../support/openapi.ts'
import { ROOT, read } from '../support/sandbox.ts'
import { startHelm } from '../support/setup.ts'

test('the file is valid OpenAPI 3.1, and no two operations share an id', async () => {
  const validator = new Validator()
  expect(await validator.validate(structuredClone(openApi))).toEqual({ valid: true })
  expect(validator.version).toBe('3.1')
  const ids = Object.values(openApi.paths).flatMap((methods) =>
    Object.values(methods).map(({ operationId }) => operationId),
  )
  expect(new Set(ids).size).toBe(operations.length)
})

test('the daemon has every route that is described', async () => {
  const helm = await startHelm()
  const isMissing = async (method, path) => {
    // A body that is not JSON, and ids that name nothing, keep the routes from acting.
    const body = ['GET', 'DELETE'].includes(method) ? undefined : '{'
    const { error = '' } = await helm.call(method, path.replace(/\{\w+\}/g, '404'), body)
    return error.startsWith('There is no route')
  }
  expect(await isMissing('POST', '/items/{id}/nothing')).toBe(true)

  const missing = []
  for (const { method, path } of operations.filter(
    ({ path }) => !['/events', '/daemon/stop'].includes(path),
  )) {
    if (await isMissing(method, path)) missing.push(`${method} ${path}`)
  }
  expect(missing).toEqual([])
})

test.each([
  ['POST', '/api/queue/pause', 200, { data: { paused: true } }, undefined],
  [
    'POST',
    '/api/queue/pause',
    200,
    { data: { paused: 'yes' } },
    'POST /queue/pause: /data/paused must be boolean',
  ],
  ['GET', '/api/items/P-0001?x=1', 200, { data: {} }, expect.stringContaining('must have required property')],
  ['GET', '/api/status', 400, { error: 'No.', code: 'new_code' }, expect.stringContaining('/code must be')],
  ['GET', '/api/secret', 200, { data: 1 }, 'GET /api/secret is not described with the status 200'],
])('the check of replies judges %s %s with %i %j', (method, url, status, body, mismatch) => {
  expect(findMismatch({ method, url, status, text: JSON.stringify(body) })).toEqual(mismatch)
})

describe('the generator', () => {
  const file = join(ROOT, 'test/support/sample-routes.ts')
  let source
  beforeAll(() => {
    source = new Source(file)
  })

  function readRoute(path) {
    const before = read(file).split(`'${path}'`)[0].split('routes.').slice(0, -1).join('routes.').split('\n')
    const stack = [{ file, line: before.length, column: before.at(-1).length + 1 }]
    return readRoutes([{ method: 'POST', path: `/api${path}`, stack }], source)[0]
  }

  test('follows a route through its helper', () => {
    const { summary, description, body, replies } = readRoute('/clear')
    expect([summary, description, body.name.text]).toEqual(['Add a note', 'It is kept for good.', 'note'])
    expect(replies.map(({ statuses, data }) => [statuses, source.checker.typeToString(data)])).toEqual([
      [[201], '{ id: number; }'],
    ])
  })

  test.each([
    ['/no-summary', 'It has no summary'],
    ['/no-reply', 'It never calls reply()'],
    ['/no-type', 'It replies with `unknown`'],
    ['/raw-body', 'It reads its body with no schema'],
    ['/raw-query', 'It reads its query with no schema'],
    ['/inline-schema', 'Its schema, `z.object({})`, must be a constant'],
  ])('refuses %s', (path, reason) => {
    expect(() => readRoute(path)).toThrow(`/api${path}: ${reason}`)
  })
})
