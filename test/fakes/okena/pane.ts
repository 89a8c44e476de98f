import { randomUUID } from 'node:crypto'
import { type IPty, spawn } from '@lydell/node-pty'
import headless from '@xterm/headless'

const SIZE = { cols: 160, rows: 30 }

/** An interactive shell, and the screen that it draws. */
export class FakePane {
  readonly id = randomUUID()
  name = ''
  isDetached = false
  /** All the input that it has had. */
  typed = ''
  readonly #pty: IPty
  readonly #terminal = new headless.Terminal({ ...SIZE, allowProposedApi: true })
  readonly #exited: Promise<unknown>

  constructor(cwd: string, env: Record<string, string>) {
    const shellEnv = { ...env, TERM: 'xterm-256color', PS1: '$ ', HISTFILE: '/dev/null' }
    this.#pty = spawn('/bin/bash', ['--norc', '--noprofile'], { ...SIZE, cwd, env: shellEnv })
    this.#pty.onData((data) => this.#terminal.write(data))
    this.#terminal.onData((answer) => this.#pty.write(answer))
    this.#exited = new Promise((resolve) => this.#pty.onExit(resolve))
  }

  get screen(): string {
    const { active } = this.#terminal.buffer
    const lineAt = (_: unknown, row: number) => active.getLine(active.baseY + row)?.translateToString(true)
    return Array.from({ length: SIZE.rows }, lineAt).join('\n')
  }

  type(text: string): void {
    this.typed += text
    this.#pty.write(text)
  }

  async close(): Promise<void> {
    this.#pty.kill('SIGHUP')
    await this.#exited
  }
}
