import { SECOND } from '../platform/clock.ts'
import { poll } from '../platform/poll.ts'
import { HelmError } from '../protocol/errors.ts'
import { revealControls, shellLine, singleSpaced, truncate } from '../protocol/text.ts'
import type { Okena } from './client.ts'
import type { PaneId } from './projects.ts'
import { panesOf } from './wire.ts'

const SHELL_START = 1.5 * SECOND
const SHELL_LOOK_INTERVAL = 100
const MAX_TITLE_LENGTH = 80

/** A title as part of a pane's name. */
export function paneTitle(title: string): string {
  return truncate(revealControls(singleSpaced(title)), MAX_TITLE_LENGTH)
}

/** What ends the name of an Item's planning pane, and by which it is found again. */
export function planMark(itemId: string): string {
  return `[helm:${itemId}]`
}

/** One terminal in Okena. */
export class Pane {
  readonly #okena: Okena
  readonly #ids: { project_id: string; terminal_id: string }
  readonly #signal: AbortSignal | undefined

  /** Aborting `signal` ends every call that is under way. */
  constructor(okena: Okena, { projectId, terminalId }: PaneId, signal?: AbortSignal) {
    this.#okena = okena
    this.#ids = { project_id: projectId, terminal_id: terminalId }
    this.#signal = signal
  }

  async exists(): Promise<boolean> {
    const projects = await this.#okena.projects(this.#signal)
    return projects.flatMap(panesOf).some(({ id }) => id === this.#ids.terminal_id)
  }

  /** The visible screen. */
  async read(): Promise<string> {
    const { terminal_id } = this.#ids
    const { content } = await this.#okena.act({ action: 'read_content', terminal_id }, this.#signal)
    return content?.trimEnd() ?? ''
  }

  async rename(name: string): Promise<void> {
    await this.#okena.act({ action: 'rename_terminal', ...this.#ids, name }, this.#signal)
  }

  async focus(): Promise<void> {
    await this.#okena.act({ action: 'focus_terminal', ...this.#ids, window: 'main' }, this.#signal)
  }

  async close(): Promise<void> {
    await this.#okena.act({ action: 'close_terminal', ...this.#ids }, this.#signal)
  }

  async interrupt(): Promise<void> {
    const { terminal_id } = this.#ids
    await this.#okena.act({ action: 'send_special_key', terminal_id, key: 'CtrlC' }, this.#signal)
  }

  /**
   * For a new pane. What is typed is on the screen and in the shell's history, and the shell may be any,
   * so Helm types nothing but the path of a script.
   */
  async runScript(path: string): Promise<void> {
    // A terminal acts on a control character, and fish on a backslash, however they are quoted.
    if (/[\p{Cc}\\]/u.test(path)) {
      throw new HelmError(
        'invalid_input',
        `${JSON.stringify(path)} can't be typed into a pane. Use a folder with no backslash or control character in its path.`,
      )
    }
    await this.#waitForShell()
    const { terminal_id } = this.#ids
    const command = shellLine(['/bin/sh', path])
    await this.#okena.act({ action: 'run_command', terminal_id, command }, this.#signal)
  }

  /** A shell that is still starting may drop its input. It is ready once it has drawn its prompt and rests. */
  async #waitForShell(): Promise<void> {
    const patience = { limitMs: SHELL_START, intervalMs: SHELL_LOOK_INTERVAL, signal: this.#signal }
    let screen = ''
    await poll(patience, async () => {
      const before = screen
      screen = await this.read().catch(() => '')
      return screen === before && /[$#%>❯]$/.test(screen)
    })
  }
}
