import { cyan, type Line, type Size } from '../drawing/line.ts'
import { table } from '../drawing/table.ts'
import { Viewport } from '../input/viewport.ts'
import type { Binding, Pane } from '../pane.ts'

export class Help implements Pane {
  readonly title = 'Help'
  readonly subject: string
  readonly #rows: Line[][]
  readonly #viewport = new Viewport()

  constructor(subject: string, bindings: Binding[]) {
    this.subject = subject
    this.#rows = bindings.map(({ keys, help }) => [cyan(keys.join(' ')), help])
  }

  keys(): Binding[] {
    return this.#viewport.keys()
  }

  body(size: Size): Line[] {
    return this.#viewport.show(table(['KEY', 'DOES'], this.#rows, size.width), size)
  }
}
