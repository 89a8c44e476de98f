import { cyan, dim, wrap } from '../drawing/line.ts'
import { Cursor } from '../input/cursor.ts'
import type { Pane } from '../pane.ts'

export interface Choice {
  key: string
  label: string
  /** What choosing it will run or read. */
  detail: string
  choose(): void
}

interface PickerOptions {
  title: string
  subject: string
  verb: string
  detailHeading: string
  choices: Choice[]
  whenEmpty: string
}

/** A list to pick from by key. A choice's own key comes before the pane's, so the arrows and Enter work too. */
export function picker({ title, subject, verb, detailHeading, choices, whenEmpty }: PickerOptions): Pane {
  const cursor = new Cursor(
    () => choices,
    ({ key }) => key,
  )
  return {
    title,
    subject,
    keys: () => [
      ...choices.map(({ key, label, choose }) => ({ keys: [key], help: label, run: choose })),
      ...cursor.bind({ keys: ['Enter'], help: 'The chosen one', hint: verb }, ({ choose }) => choose()),
      ...cursor.keys(),
    ],
    body: (size) =>
      choices.length > 0
        ? cursor.table(size, ['KEY', 'LABEL', detailHeading], ({ key, label, detail }) => [
            cyan(key),
            label,
            dim(detail),
          ])
        : wrap(dim(whenEmpty), size.width),
  }
}
