/** More than any screen has rows or columns. */
const MAX_COUNT = 999

/** The last letters of the sequences that tab, insert or delete lines, scroll, or repeat a character. */
const COUNTED = 'IZLMSTb'

/** Only xterm.js's inner handlers are given the parameters themselves. The public ones get a copy. */
interface Core {
  registerCsiHandler(id: { final: string }, handler: (given: { params: Int32Array }) => boolean): void
}

/**
 * xterm.js does each of these as often as it is told, so twelve bytes could stall it for minutes. The count is cut
 * once it has been parsed, since there are many ways to write one.
 */
export function limitCounts(terminal: object): void {
  const { _core } = terminal as { _core: Core }
  for (const final of COUNTED) {
    _core.registerCsiHandler({ final }, ({ params }) => {
      params[0] = Math.min(params[0] ?? 0, MAX_COUNT)
      return false
    })
  }
}
