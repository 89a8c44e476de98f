import type { Line, Size } from '../drawing/line.ts'
import { Viewport } from '../input/viewport.ts'
import type { Binding, Pane } from '../pane.ts'
import { abortAll, progressOf, type Reading, refreshAll } from '../reading.ts'

interface ReportOptions {
  title: string
  subject?: string
  readings: Reading<unknown>[]
  /** Browse shows them too, so they go on when the pane closes. */
  isShared?: boolean
  summary?(): Line
  lines(width: number): Line[]
}

/** A pane that reads something as it opens and on `r`, and scrolls through the result. */
export function report({ readings, isShared, summary, lines, ...names }: ReportOptions): Pane {
  const viewport = new Viewport()
  refreshAll(readings.filter((reading) => !reading.isLoading))
  return {
    ...names,
    keys: () => [refreshKey(() => refreshAll(readings)), ...viewport.keys()],
    status: () => progressOf(readings) ?? summary?.() ?? '',
    body: (size: Size) => viewport.show(lines(size.width), size),
    close: () => abortAll(isShared ? [] : readings),
  }
}

export function refreshKey(run: () => unknown): Binding {
  return { keys: ['r'], help: 'Refresh', hint: 'refresh', run }
}
