import { execFileSync } from 'node:child_process'
import { mkdtempSync } from 'node:fs'
import { createServer } from 'node:https'
import { join } from 'node:path'
import { read, write } from '../support/sandbox.ts'
import { closeServer, listen } from './http.ts'

const HOUR = 3_600_000

/** `openssl ca` is the one command that takes an end date in every version. */
const CA_CONFIG = `[ca]
default_ca = own
[own]
database = index
serial = serial
new_certs_dir = .
default_md = sha256
policy = any
x509_extensions = names
[any]
commonName = supplied
[req]
distinguished_name = any
[names]
subjectAltName = `

/**
 * An HTTPS site on loopback, with a self-signed certificate that has `days` whole days left. A process trusts it by
 * having `certificate` in NODE_EXTRA_CA_CERTS. With a null `status` it never answers.
 */
export async function startFakeSite(box, { days, status = 200, name = 'IP:127.0.0.1' }) {
  const folder = mkdtempSync(box.path('site'))
  const openssl = (line) =>
    execFileSync(process.env.HELM_TEST_OPENSSL, line.split(' '), { cwd: folder, stdio: 'pipe' })
  const end = new Date(Date.now() + (days * 24 + 12) * HOUR).toISOString().replace(/^20|[-:T]|\.\d+/g, '')
  write(join(folder, 'config'), `${CA_CONFIG}${name}\n`)
  write(join(folder, 'index'), '')
  write(join(folder, 'serial'), '01\n')
  openssl('ecparam -genkey -name prime256v1 -out key')
  openssl(`req -new -config config -key key -subj /CN=${folder.slice(-10)} -out request`)
  openssl(
    `ca -batch -notext -config config -selfsign -keyfile key -in request -out cert -startdate 200101000000Z -enddate ${end}`,
  )
  const certificate = read(folder, 'cert')
  const server = createServer({ key: read(folder, 'key'), cert: certificate }, (_request, response) => {
    if (status) response.writeHead(status).end()
  })
  const port = await listen(server)
  return { domain: `127.0.0.1:${port}`, certificate, close: () => closeServer(server) }
}
