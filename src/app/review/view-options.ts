import {
  type CodeViewDiffItem,
  type FileDiffLoadedFiles,
  i18n,
  type VirtualizedFileDiff,
} from '@pierre/diffs'
import type { CodeViewReactOptions } from '@pierre/diffs/react'
import type { ItemDiff } from '../../protocol/items.ts'
import { client } from '../daemon/client.ts'
import { HEADER_HEIGHT } from './file-header.tsx'
import { type ChangedFile, showsEnd } from './files.ts'
import { THEME } from './highlighting.tsx'
import type { Note } from './notes.ts'

export type ViewOptions = CodeViewReactOptions<Note, undefined>

i18n.set({ messages: { unknownUnmodifiedLines: 'Show what follows' } })

const BUTTON_NAMES = {
  '[data-expand-button]:not([data-expand-all-button])': 'Show more lines',
  '[data-utility-button]': 'Comment here',
}

export const VIEW_OPTIONS: ViewOptions = {
  theme: THEME,
  overflow: 'wrap',
  diffIndicators: 'classic',
  hunkSeparators: 'line-info-basic',
  expansionLineCount: 20,
  stickyHeaders: true,
  enableLineSelection: true,
  enableGutterUtility: true,
  lineHoverHighlight: 'number',
  itemMetrics: { diffHeaderHeight: HEADER_HEIGHT },
  // The library offers more after every patch, and has set its room aside by then.
  unsafeCSS: ':host([data-shows-end]) [data-separator-last] { visibility: hidden }',
  layout: { paddingTop: 0, paddingBottom: 24, gap: 0 },
}

interface Rendered {
  item: CodeViewDiffItem<Note>
  instance: VirtualizedFileDiff<Note>
}

/** What the library has no option for, done each time that it has drawn a file. */
export function touchUp(node: HTMLElement, { item, instance }: Rendered, file: ChangedFile): void {
  nameButtons(node.shadowRoot)
  node.toggleAttribute('data-shows-end', showsEnd(file))
  // Context that was expanded for a comment may have been folded since.
  for (const { lineNumber, side } of item.annotations ?? []) {
    if (!item.collapsed && instance.isLineInCollapsedContext(lineNumber, side)) {
      instance.revealLine(lineNumber, side)
    }
  }
}

const watched = new WeakSet<ShadowRoot>()

/** The library's buttons have only an icon, and come and go with the pointer. */
function nameButtons(root: ShadowRoot | null): void {
  if (!root || watched.has(root)) return
  watched.add(root)
  const name = (): void => {
    for (const [selector, label] of Object.entries(BUTTON_NAMES)) {
      for (const button of root.querySelectorAll(selector)) button.ariaLabel = label
    }
  }
  name()
  new MutationObserver(name).observe(root, { childList: true, subtree: true })
}

/** Both versions in whole, for the context between the hunks. */
export async function loadVersions(
  itemId: string,
  diff: ItemDiff,
  file: ChangedFile,
): Promise<FileDiffLoadedFiles> {
  async function load(name: string, commit: string | null): Promise<{ name: string; contents: string }> {
    const { text } = await client.file(itemId, name, commit ?? '')
    if (text === null)
      throw new Error(`No more of ${name} can be shown, as it is not a text file of up to 1 MB.`)
    return { name, contents: text }
  }
  const [oldFile, newFile] = await Promise.all([
    load(file.oldPath ?? file.path, diff.base),
    load(file.path, diff.head),
  ])
  return { oldFile, newFile }
}
