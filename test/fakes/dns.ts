import { createSocket } from 'node:dgram'
import { once } from 'node:events'

const TYPES = { A: 1, CNAME: 5, MX: 15, AAAA: 28, CAA: 257 }
const CODES = { SERVFAIL: 2, NXDOMAIN: 3 }
const HEADER_BYTES = 12

const words = (...values) => Buffer.from(values.flatMap((value) => [value >> 8, value & 0xff]))
const counted = (text) => Buffer.concat([Buffer.from([text.length]), Buffer.from(text)])
const nameOf = (name) => Buffer.concat([...name.split('.'), ''].map(counted))

const ENCODERS = {
  A: (address) => Buffer.from(address.split('.').map(Number)),
  /** All eight groups. */
  AAAA: (address) => words(...address.split(':').map((group) => Number.parseInt(group, 16))),
  CNAME: nameOf,
  MX: (name) => Buffer.concat([words(10), nameOf(name)]),
  CAA: (issuer) => Buffer.concat([Buffer.from([0]), counted('issue'), Buffer.from(issuer)]),
}

/**
 * A name server on loopback. `zones` gives each name its records by type, or `SERVFAIL`. The `dig` that it puts on
 * the sandbox's PATH is the real one, told to ask this server and no other.
 */
export async function startFakeDns(box, zones) {
  function recordsOf(name, wanted) {
    const { CNAME, [wanted]: values = [] } = zones[name]
    const record = (type, value) => {
      const data = ENCODERS[type](value)
      return Buffer.concat([nameOf(name), words(TYPES[type], 1, 0, 60, data.length), data])
    }
    return CNAME
      ? [record('CNAME', CNAME), ...recordsOf(CNAME, wanted)]
      : values.map((value) => record(wanted, value))
  }

  const socket = createSocket('udp4', (query, { port, address }) => {
    const labels = []
    let end = HEADER_BYTES
    for (; query[end] > 0; end += query[end] + 1)
      labels.push(query.toString('ascii', end + 1, end + 1 + query[end]))
    const name = labels.join('.')
    const type = Object.keys(TYPES).find((type) => TYPES[type] === query.readUInt16BE(end + 1))
    const code = CODES[zones[name] ?? 'NXDOMAIN'] ?? 0
    const answers = code === 0 ? recordsOf(name, type) : []
    const header = words(query.readUInt16BE(0), 0x8180 | code, 1, answers.length, 0, 0)
    socket.send(Buffer.concat([header, query.subarray(HEADER_BYTES, end + 5), ...answers]), port, address)
  })
  await once(socket.bind(0, '127.0.0.1'), 'listening')
  box.program('dig', `exec ${process.env.HELM_TEST_DIG} -r @127.0.0.1 -p ${socket.address().port} "$@"`)
  return { close: () => socket.close() }
}
