import { expect, test } from 'vitest'
import { ownerInLsof, ownerInProcTable } from './peer.ts'

const ipv4 = { clientAddress: '127.0.0.1', clientPort: 50000, serverAddress: '127.0.0.1', serverPort: 7474 }
const ipv6 = { ...ipv4, clientAddress: '::1', serverAddress: '::1' }

const row = (local, remote, state, uid, inode) =>
  `  1: ${local} ${remote} ${state} 0:0 00:0 0 ${uid} 0 ${inode} 1`

test.each([
  [ipv4, '0100007F'],
  [ipv4, '0000000000000000FFFF00000100007F'],
  [ipv6, '00000000000000000000000001000000'],
])(
  "/proc gives the client's uid, not the daemon's, and none once the client has closed",
  (connection, address) => {
    const [client, server] = [`${address}:C350`, `${address}:1D32`]
    const daemonsEnd = row(server, client, '01', 1000, 11)
    expect(ownerInProcTable(`${daemonsEnd}\n${row(client, server, '01', 65534, 12)}`, connection)).toBe(65534)
    expect(ownerInProcTable(`${daemonsEnd}\n${row(client, server, '05', 0, 0)}`, connection)).toBeNull()
  },
)

test("lsof gives the client's uid, and none for a client that it may not see", () => {
  const daemonsEnd = 'p10\nu501\nf20\nn127.0.0.1:7474->127.0.0.1:50000\n'
  expect(ownerInLsof(`${daemonsEnd}p11\nu502\nf5\nn127.0.0.1:50000->127.0.0.1:7474\n`, ipv4)).toBe(502)
  expect(ownerInLsof('p11\nu501\nf5\nn[::1]:50000->[::1]:7474\n', ipv6)).toBe(501)
  expect(ownerInLsof(daemonsEnd, ipv4)).toBeNull()
})
