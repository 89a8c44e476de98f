import { createServer } from 'node:http'
import { closeServer, listen, readJsonObject, sendJson } from './http.ts'

export const VULTR_KEY = 'DUMMYVULTRKEY0123456789ABCDEFGHIJKLM'

/** Short, so that even a small account takes several pages. */
const PAGE = 2

const instance = (id, label, region, plan, main_ip, power_status = 'running') => ({
  id,
  label,
  region,
  plan,
  status: 'active',
  power_status,
  main_ip,
})

/** Vultr's API on loopback. `intercept` may answer a request in its place. */
export async function startFakeVultr() {
  const vultr = {
    instances: [
      instance('i-1', 'web-1', 'ams', 'vc2-1c-1gb', '203.0.113.10'),
      instance('i-2', '', 'ewr', 'vc2-2c-4gb', '203.0.113.20', 'stopped'),
      instance('i-3', 'mail', 'nrt', 'vhf-1c-2gb', '203.0.113.30'),
    ],
    plans: [
      { id: 'vc2-1c-1gb', monthly_cost: 5 },
      { id: 'vc2-2c-4gb', monthly_cost: 20 },
      { id: 'vhf-1c-2gb', monthly_cost: 12.5 },
    ],
    posts: [],
    intercept: null,
  }

  function list(name, query) {
    const cursor = query.get('cursor') ?? btoa('from 0')
    const from = Number(/^from (\d+)$/.exec(Buffer.from(cursor, 'base64').toString())?.[1])
    if (Number.isNaN(from) || Number(query.get('per_page')) > 500) return refusal(400, 'Invalid paging.')
    const next = from + PAGE < vultr[name].length ? btoa(`from ${from + PAGE}`) : ''
    const meta = { total: vultr[name].length, links: { next, prev: '' } }
    return { status: 200, body: { [name]: vultr[name].slice(from, from + PAGE), meta } }
  }

  async function answer(request) {
    if (request.headers.authorization !== `Bearer ${VULTR_KEY}`) return refusal(401, 'Invalid API token.')
    const { pathname, searchParams } = new URL(request.url, 'http://vultr')
    const route = `${request.method} ${pathname}`
    const [, listed] = /^GET \/v2\/(instances|plans)$/.exec(route) ?? []
    if (listed) return list(listed, searchParams)
    const [, id, action = 'snapshot'] =
      /^POST \/v2\/instances\/([^/]+)\/(reboot|halt|start)$/.exec(route) ?? []
    const wanted = route === 'POST /v2/snapshots' ? (await readJsonObject(request))?.instance_id : id
    const target = vultr.instances.find((instance) => instance.id === wanted)
    if (!target) return refusal(404, 'Not found.')
    vultr.posts.push(`${action} ${target.id}`)
    if (action === 'snapshot') return { status: 201, body: { snapshot: { id: 's-1' } } }
    target.power_status = action === 'halt' ? 'stopped' : 'running'
    return { status: 204 }
  }

  const server = createServer(async (request, response) =>
    sendJson(response, vultr.intercept?.(request) ?? (await answer(request))),
  )
  const port = await listen(server)
  return Object.assign(vultr, {
    url: `http://127.0.0.1:${port}`,
    close: () => closeServer(server),
  })
}

function refusal(status, error) {
  return { status, body: { error, status } }
}
