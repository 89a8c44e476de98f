import { FitAddon } from '@xterm/addon-fit'
import { SearchAddon } from '@xterm/addon-search'
import { Unicode11Addon } from '@xterm/addon-unicode11'
import { WebLinksAddon } from '@xterm/addon-web-links'
import { WebglAddon } from '@xterm/addon-webgl'
import { Terminal } from '@xterm/xterm'
import '@xterm/xterm/css/xterm.css'
import { toast } from 'sonner'
import { limitCounts } from '../../protocol/terminal-counts.ts'
import { TERMINAL_LIMITS, type TerminalSize } from '../../protocol/terminals.ts'
import { formatBytes } from '../../protocol/text.ts'
import { isAppsKeyInTerminal } from '../commands/keys.ts'
import { DARK_SYSTEM, usePreferences } from '../state/preferences.ts'
import { openExternal } from '../ui/external-link.tsx'
import { IS_MAC } from '../ui/kbd.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { currentTheme } from './themes.ts'
import './xterm.css'

const FONT = '"JetBrains Mono Variable"'
const SCROLLBAR_WIDTH = 10
const RIGHT_BUTTON = 2
/** Ctrl+J, which Claude Code, Codex and Pi all take as a new line, and a shell as Enter. */
const NEW_LINE = '\n'

/** A cell is measured once, so the font has to be there first. */
export function loadFont(): Promise<unknown> {
  return document.fonts.load(`13px ${FONT}`).catch(() => {})
}

/** Drawn in software, WebGL is slower than the page's own text. */
function hasGraphicsCard(): boolean {
  const context = document.createElement('canvas').getContext('webgl2')
  const names = context?.getExtension('WEBGL_debug_renderer_info')
  const renderer = names ? context?.getParameter(names.UNMASKED_RENDERER_WEBGL) : ''
  context?.getExtension('WEBGL_lose_context')?.loseContext()
  return context !== null && !/SwiftShader|llvmpipe|software/i.test(renderer)
}

let usesWebgl: boolean | undefined

/** xterm.js as Helm sets it up. It knows nothing of where its text comes from. */
export class Emulator {
  readonly terminal: Terminal
  readonly search = new SearchAddon()
  /** Called when the room that it has, or its colours, may have changed. */
  onLookChange = (): void => {}
  readonly #fit = new FitAddon()
  readonly #frame: HTMLElement

  constructor(frame: HTMLElement, life: AbortSignal) {
    this.#frame = frame
    const links = { activate: followLink, hover: this.#showTarget, leave: this.#hideTarget }
    this.terminal = new Terminal({
      allowProposedApi: true,
      fontFamily: `${FONT}, ui-monospace, Menlo, monospace`,
      lineHeight: 1.1,
      scrollback: TERMINAL_LIMITS.scrollbackLines,
      minimumContrastRatio: 4.5,
      macOptionClickForcesSelection: true,
      overviewRuler: { width: SCROLLBAR_WIDTH },
      linkHandler: links,
      logLevel: 'off',
    })
    const addons = [this.#fit, this.search, new Unicode11Addon(), new WebLinksAddon(followLink, links)]
    for (const addon of addons) this.terminal.loadAddon(addon)
    // The host counts columns by the same table.
    this.terminal.unicode.activeVersion = '11'
    limitCounts(this.terminal)
    this.#applyPreferences()
    this.terminal.open(frame)
    usesWebgl ??= hasGraphicsCard()
    if (usesWebgl) this.#drawWithWebgl()

    this.terminal.attachCustomKeyEventHandler((event) => this.#isProgramsKey(event))
    this.terminal.parser.registerOscHandler(52, (data) => this.#copyForProgram(data))
    this.terminal.onResize((size) => Object.assign(frame.dataset, size))
    frame.addEventListener('paste', (event) => this.#takePaste(event), { capture: true, signal: life })
    this.#followSurroundings(life)
  }

  /** What fits in its frame. Null while that is hidden. */
  get room(): TerminalSize | null {
    const room = this.#frame.checkVisibility() ? this.#fit.proposeDimensions() : undefined
    if (!room?.cols || !room.rows) return null
    return {
      cols: Math.min(room.cols, TERMINAL_LIMITS.cols),
      rows: Math.min(room.rows, TERMINAL_LIMITS.rows),
    }
  }

  get hasFocus(): boolean {
    return document.hasFocus() && document.activeElement === this.terminal.textarea
  }

  /** The middle of its frame, in the window. */
  get centre(): { x: number; y: number } {
    const { left, top, width, height } = this.#frame.getBoundingClientRect()
    return { x: left + width / 2, y: top + height / 2 }
  }

  /** Down, or up for a negative number. A full-screen program has no scrollback, so it is given the wheel. */
  scroll(lines: number): void {
    if (this.terminal.buffer.active.type === 'normal') {
      this.terminal.scrollLines(Math.round(lines))
      return
    }
    const { x: clientX, y: clientY } = this.centre
    const notch = { deltaY: Math.sign(lines), deltaMode: WheelEvent.DOM_DELTA_LINE, clientX, clientY }
    for (let line = 0; line < Math.abs(lines); line++) {
      this.terminal.element?.dispatchEvent(new WheelEvent('wheel', { ...notch, cancelable: true }))
    }
  }

  /**
   * For a right click. That is the program's while it has asked for the mouse, unless Shift is down. Returns the
   * function that stops listening.
   */
  onMenuWanted(listener: (event: MouseEvent) => void): () => void {
    const listening = new AbortController()
    const options = { capture: true, signal: listening.signal }
    const isHelms = ({ shiftKey }: MouseEvent): boolean =>
      shiftKey || this.terminal.modes.mouseTrackingMode === 'none'
    const hideFromProgram = (event: MouseEvent): void => {
      if (event.button !== RIGHT_BUTTON || !isHelms(event)) return
      event.preventDefault()
      event.stopPropagation()
    }
    const takeOver = (event: MouseEvent): void => {
      event.preventDefault()
      event.stopPropagation()
      if (isHelms(event)) listener(event)
    }
    this.#frame.addEventListener('mousedown', hideFromProgram, options)
    this.#frame.addEventListener('contextmenu', takeOver, options)
    return () => listening.abort()
  }

  /** The browser asks the first time whether a page may read the clipboard. */
  async pasteClipboard(): Promise<void> {
    try {
      this.#paste(await navigator.clipboard.readText())
    } catch {
      toast.error(
        `The browser does not let Helm read the clipboard. Paste with ${IS_MAC ? '⌘V' : 'Ctrl Shift V'}.`,
      )
    }
  }

  copySelection(): void {
    if (this.terminal.hasSelection())
      navigator.clipboard.writeText(this.terminal.getSelection()).catch(reportFailure)
  }

  #followSurroundings(life: AbortSignal): void {
    const observer = new ResizeObserver(() => this.onLookChange())
    observer.observe(this.#frame)
    DARK_SYSTEM.addEventListener('change', () => this.#applyPreferences(), { signal: life })
    const unsubscribe = usePreferences.subscribe((now, before) => {
      if (now.theme !== before.theme || now.terminalFontSize !== before.terminalFontSize)
        this.#applyPreferences()
    })
    life.addEventListener('abort', () => {
      observer.disconnect()
      unsubscribe()
      this.terminal.dispose()
    })
  }

  #applyPreferences(): void {
    this.terminal.options.theme = currentTheme()
    this.terminal.options.fontSize = usePreferences.getState().terminalFontSize
    this.onLookChange()
  }

  /** Without the addon, xterm.js draws with the page's own text. */
  #drawWithWebgl(): void {
    try {
      const webgl = new WebglAddon()
      webgl.onContextLoss(() => {
        webgl.dispose()
        this.onLookChange()
      })
      this.terminal.loadAddon(webgl)
    } catch (error) {
      console.warn(error)
    }
  }

  #isProgramsKey(event: KeyboardEvent): boolean {
    const { key, code, shiftKey, ctrlKey, altKey, metaKey } = event
    if (key === 'Enter' && shiftKey && !ctrlKey && !altKey && !metaKey && !event.isComposing) {
      event.preventDefault()
      if (event.type === 'keydown') this.terminal.input(NEW_LINE)
      return false
    }
    const isPaste = !IS_MAC && ctrlKey && shiftKey && code === 'KeyV'
    return !isPaste && !isAppsKeyInTerminal(event)
  }

  #takePaste(event: ClipboardEvent): void {
    event.preventDefault()
    event.stopPropagation()
    this.#paste(event.clipboardData?.getData('text/plain') ?? '')
  }

  /** Without ESC, the text can't end the paste early and have its rest run. */
  #paste(copied: string): void {
    const text = copied.replaceAll('\u001b', '')
    if (new Blob([text]).size < TERMINAL_LIMITS.inputBytes) this.terminal.paste(text)
    else
      toast.error(
        `Nothing was pasted: a terminal takes up to ${formatBytes(TERMINAL_LIMITS.inputBytes)} at once.`,
      )
  }

  /** OSC 52, as tmux and Vim send it. Only the terminal that a person is in may write, and none may read. */
  #copyForProgram(data: string): boolean {
    const encoded = /^\w*;([A-Za-z\d+/]+)={0,2}$/.exec(data)?.[1]
    if (!encoded || encoded.length % 4 === 1 || !this.hasFocus) return true
    const bytes = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0))
    navigator.clipboard.writeText(new TextDecoder().decode(bytes)).catch(() => {})
    return true
  }

  /** A link's text may say one thing and its address another. */
  readonly #showTarget = (_: MouseEvent, address: string): void => {
    this.#frame.title = `${IS_MAC ? '⌘' : 'Ctrl'}-click to open ${address}`
  }

  readonly #hideTarget = (): void => this.#frame.removeAttribute('title')
}

/** A plain click selects, or is the program's. */
function followLink(event: MouseEvent, address: string): void {
  if (IS_MAC ? event.metaKey : event.ctrlKey) openExternal(address)
}
