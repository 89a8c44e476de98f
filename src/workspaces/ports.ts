import { randomInt } from 'node:crypto'
import { createServer } from 'node:net'

/** Below the range from which Linux and macOS pick ports for outgoing connections. */
const FIRST_PORT = 20_000
const PORT_COUNT = 12_000

// Going round in turn keeps two workspaces from getting one port before either has bound it.
let turn = randomInt(PORT_COUNT)

export async function allocatePort(): Promise<number> {
  for (let tried = 0; tried < PORT_COUNT; tried++) {
    turn = (turn + 1) % PORT_COUNT
    const port = FIRST_PORT + turn
    if (await isFree(port)) return port
  }
  throw new Error(`No port is free between ${FIRST_PORT} and ${FIRST_PORT + PORT_COUNT - 1}.`)
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer()
    server.once('error', () => resolve(false))
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)))
  })
}
