import { existsSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { closeServer, listen } from '../fakes/http.ts'

/** Puts what the sandbox needs on a Helm's PATH. */
export function installSandboxPrograms({ box }) {
  const { HELM_TEST_BWRAP: bwrap, HELM_TEST_SOCAT: socat, HELM_TEST_RG: rg } = process.env
  for (const [name, path] of Object.entries({ bwrap, socat, rg, which: '/usr/bin/which' })) {
    if (path && existsSync(path) && !existsSync(join(box.bin, name))) box.link(name, path)
  }
}

/** A server on loopback that answers every request with `text`, and counts them. */
export async function startSite(text) {
  const site = { requests: 0, port: 0, close: () => closeServer(server) }
  const server = createServer((_, response) => {
    site.requests++
    response.end(text)
  })
  site.port = await listen(server)
  return site
}
