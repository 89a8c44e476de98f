import pty from '@lydell/node-pty'
import { beforeAll, onTestFinished, test } from 'vitest'
import { WebSocket } from 'ws'
import { acknowledger } from '../src/protocol/terminal-client.ts'
import { write } from '../test/support/sandbox.ts'
import { startHelmForTerminals } from '../test/support/terminals.ts'
import { percentile, printMachine, sample } from './figures.ts'

const SIZE = { cols: 120, rows: 40 }
const KEYS = 1_000
const BULK_BYTES = 50_000_000
const BULK_ROUNDS = 9
const LINE =
  '\x1b[32m✓\x1b[0m src/orders/invoice-totals.test.ts \x1b[2m(12 tests)\x1b[0m rounds a discount on several lines\n'
const ECHO = ['sh', '-c', 'stty raw -echo; printf READY; exec cat']
/** Waits for a key, so that starting it is not timed. */
const bulk = (path) => ['sh', '-c', `printf READY; while read -r _; do cat '${path}'; echo FINISHED; done`]

/** The same for both sides: `exchange` types, and gives the time until the output holds `marker`. */
function newProbe() {
  let tail = ''
  let waiting = null
  const probe = {
    characters: 0,
    receive(data) {
      probe.characters += data.length
      const text = tail + data
      tail = text.slice(-20)
      if (waiting && text.includes(waiting.marker)) waiting.resolve()
    },
    async exchange(input, marker) {
      tail = ''
      const seen = new Promise((resolve) => {
        waiting = { marker, resolve }
      })
      const started = performance.now()
      if (input) probe.type(input)
      await seen
      return performance.now() - started
    },
  }
  return probe
}

async function openBare(helm, [program, ...args]) {
  const probe = newProbe()
  const child = pty.spawn(program, args, { ...SIZE, env: helm.box.env })
  child.onData(probe.receive)
  probe.type = (data) => child.write(data)
  onTestFinished(() => child.kill())
  await probe.exchange('', 'READY')
  return probe
}

/** Through the daemon's WebSocket, drawing nothing. */
async function openInHelm(helm, command) {
  const probe = newProbe()
  const { id } = await helm.post('/terminals', { command, ...SIZE })
  const headers = { authorization: `Bearer ${helm.token}` }
  const socket = new WebSocket(`${helm.url}/api/terminals/${id}/attach`, { headers }).on('error', () => {})
  const acknowledge = acknowledger((ack) => socket.send(JSON.stringify(ack)))
  socket.on('message', (message, isBinary) => {
    const { data = '' } = isBinary ? { data: message } : JSON.parse(message)
    acknowledge(data.length)
    probe.receive(String(data))
  })
  probe.type = (data) => socket.send(JSON.stringify({ type: 'input', data }))
  onTestFinished(() => socket.terminate())
  await probe.exchange('', 'READY')
  return probe
}

const timeKeys = (probe) => sample(KEYS, () => probe.exchange('x', 'x'))
const median = (times) => percentile(times, 0.5)

function print(name, times, verdict = '') {
  const figures = [0.5, 0.99].map((share) => `p${share * 100} ${percentile(times, share).toFixed(2)} ms`)
  console.log(`${name.padEnd(52)} ${figures.join(', ')} (n = ${times.length})${verdict}`)
}

/** A miss is printed, and fails nothing. */
const judge = (figure, target, isMet) => `  ${figure}, target ${target}: ${isMet ? 'met' : 'MISSED'}`

beforeAll(printMachine)

test('echo of a keystroke', async () => {
  const helm = await startHelmForTerminals()
  const [bare, inHelm] = [await openBare(helm, ECHO), await openInHelm(helm, ECHO)]
  const [bareTimes, times] = [await timeKeys(bare), await timeKeys(inHelm)]
  const added = median(times) - median(bareTimes)
  print('Echo, bare node-pty', bareTimes)
  print('Echo, through the daemon', times, judge(`adds ${added.toFixed(2)} ms`, 'under 2', added < 2))

  const flood = await openInHelm(helm, ['sh', '-c', 'printf READY; read -r _; exec yes "$0"', LINE])
  await flood.exchange('\r', 'discount')
  const flooded = await timeKeys(inHelm)
  print('Echo, while another terminal floods', flooded, judge('p50', 'under 10 ms', median(flooded) < 10))
})

test('50 MB of output', async () => {
  const helm = await startHelmForTerminals()
  const text = LINE.repeat(Math.ceil(BULK_BYTES / Buffer.byteLength(LINE)))
  const command = bulk(write(helm.box.path('bulk.txt'), text))
  const [bare, inHelm] = [await openBare(helm, command), await openInHelm(helm, command)]
  const [bareTimes, times] = [[], []]
  for (let round = 0; round < BULK_ROUNDS; round++) {
    bareTimes.push(await bare.exchange('\r', 'FINISHED'))
    times.push(await inHelm.exchange('\r', 'FINISHED'))
  }
  const ratio = median(times) / median(bareTimes)
  print('50 MB, bare node-pty', bareTimes)
  print(
    '50 MB, through the daemon',
    times,
    judge(`${ratio.toFixed(2)} times as long`, 'at most 3', ratio <= 3),
  )
  const share = (100 * inHelm.characters) / bare.characters
  console.log(`The client was sent ${share.toFixed(0)}% as much; one that falls behind skips ahead.`)
})
