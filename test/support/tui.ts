import { join } from 'node:path'
import { PassThrough, Writable } from 'node:stream'
import xterm from '@xterm/headless'
import { onTestFinished, vi } from 'vitest'
import { loadFleet } from '../../src/fleet/config/hosts.ts'
import { thisCaller } from '../../src/fleet/exec/caller.ts'
import { Vultr } from '../../src/fleet/probes/vultr.ts'
import { hideFromChildren } from '../../src/platform/environment.ts'
import { Terminal } from '../../src/tui/terminal.ts'
import { Tui } from '../../src/tui/tui.ts'
import { Sandbox, write } from './sandbox.ts'
import { until } from './wait.ts'

export const ENTER = '\r'
export const ESC = '\x1b'
export const F5 = '\x1b[15~'
export const PAGE_UP = '\x1b[5~'
export const CTRL_C = '\x03'
export const pasted = (text) => `\x1b[200~${text}\x1b[201~`

/** Runs the command on this computer, where the sandbox's programs play the host's. */
const SSH = `while [ "$1" != -- ]; do shift; done
case $2 in
  dead) echo 'ssh: connect to host 203.0.113.99 port 22: Connection refused' >&2; exit 255 ;;
  silent) exec sleep 600 ;;
esac
HOST=$2 exec sh -c "$3"`

/** Gives this process a sandbox's environment, and nothing of its own, until the test ends. */
export function enterSandbox() {
  const box = new Sandbox()
  for (const name of Object.keys(process.env))
    if (!/^(HELM_TEST|VITEST|NODE_ENV)/.test(name)) vi.stubEnv(name, undefined)
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value)
  hideFromChildren([])
  box.program('ssh', SSH)
  onTestFinished(() => {
    vi.unstubAllEnvs()
    hideFromChildren([])
    box.remove()
  })
  return box
}

/** Makes a program print `text`, whatever it is asked. */
export function printing(box, program, text) {
  box.program(program, `cat '${write(box.path(`${program}.out`), text)}'`)
}

export function configure(box, toml) {
  write(join(box.home, '.config/helm/config.toml'), toml)
}

/** The TUI in this process, typed to in bytes and read from a terminal emulator. `exec` stands for the daemon. */
export function openTui(box, toml, { columns = 100, rows = 16, exec, vultr } = {}) {
  configure(box, toml)
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true })
  const input = Object.assign(new PassThrough(), { setRawMode: () => input })
  let written = ''
  const output = new Writable({
    write(chunk, _encoding, done) {
      written += chunk
      emulator.write(chunk, done)
    },
  })
  Object.assign(output, { columns, rows })
  const reload = () => loadFleet(null)
  const connect = async () => exec ?? Promise.reject(new Error('No daemon runs.'))
  const tui = new Tui({
    terminal: new Terminal(input, output),
    fleet: reload(),
    reload,
    daemon: { connect, caller: thisCaller },
    vultr: vultr ?? new Vultr(undefined),
  })
  onTestFinished(() => tui.close())

  const lines = () => Array.from({ length: emulator.rows }, (_, row) => emulator.buffer.active.getLine(row))
  const screen = () =>
    lines()
      .map((line) => line.translateToString(true).trimEnd())
      .join('\n')
  const has = (wanted) => (wanted instanceof RegExp ? wanted.test(screen()) : screen().includes(wanted))
  const waitUntil = async (condition) => {
    await until(() => output.writableLength === 0 && condition(), screen)
    return screen()
  }

  return {
    emulator,
    screen,
    closed: tui.closed,
    written: () => written,
    type: (keys) => input.write(keys),
    /** Gives the screen once it shows all of these. */
    shows: (...wanted) => waitUntil(() => wanted.every(has)),
    /** The same, once nothing is loading either. */
    settles: (...wanted) => waitUntil(() => wanted.every(has) && !has(/loading/i)),
    resize(columns, rows) {
      emulator.resize(columns, rows)
      Object.assign(output, { columns, rows }).emit('resize')
    },
    colorOf(text) {
      const line = lines().find((line) => line.translateToString().includes(text))
      const color = line.getCell(line.translateToString().indexOf(text)).getFgColor()
      return { 1: 'red', 2: 'green', 3: 'yellow' }[color] ?? 'other'
    },
  }
}
