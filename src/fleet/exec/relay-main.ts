// Runs one command on a terminal, between pipes. The first line of input is its `Launch`, and each further one is typed.
// This is a process of its own because node-pty's end of a terminal is inherited by every later child: in the daemon,
// each agent would get the terminal on which a person has just given sudo their password.
import { createInterface } from 'node:readline'
import { SECOND } from '../../platform/clock.ts'
import { sendSignal } from '../../platform/process.ts'
import { SIGNAL_EXIT } from '../../protocol/exec.ts'
import { Pty } from '../../terminals/host/pty.ts'
import type { Launch } from '../../terminals/wire.ts'

const SIZE = { cols: 200, rows: 50 }
/** Shorter than the time that the daemon gives this process. */
const KILL_GRACE = SECOND

function relay(launch: Launch): Pty {
  const pty: Pty = new Pty(launch, SIZE, (bytes) => {
    if (!process.stdout.write(bytes, 'latin1')) pty.pause()
  })
  function end(): void {
    sendSignal(-pty.pid, 'SIGHUP')
    setTimeout(() => sendSignal(-pty.pid, 'SIGKILL'), KILL_GRACE)
  }
  process.on('SIGTERM', end)
  process.stdin.on('end', end)
  process.stdout.on('drain', () => pty.resume()).on('error', end)
  void pty.exited.then(({ code }) => {
    process.stdout.write('', () => process.exit(pty.wasSignalled ? SIGNAL_EXIT : (code ?? 1)))
  })
  return pty
}

let running: Pty | undefined
createInterface({ input: process.stdin }).on('line', (line) => {
  if (running) running.write(Buffer.from(`${line}\n`))
  else running = relay(JSON.parse(line))
})
