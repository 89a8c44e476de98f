import { type FileDiffMetadata, parseDiffFromFile, parsePatchFiles } from '@pierre/diffs'
import type { DiffFile } from '../../protocol/items.ts'
import type { Review } from '../../protocol/review.ts'
import { newId } from '../state/new-id.ts'
import { comparePaths } from './tree.ts'

export interface ChangedFile extends DiffFile {
  /** The diff view fills in the rest of the file here, in place, once context is expanded. */
  lines: FileDiffMetadata
  isViewed: boolean
  hasChangedSinceViewed: boolean
}

/** A file that a new read leaves as it was keeps its colours and its expanded context. */
const parsed = new WeakMap<DiffFile, FileDiffMetadata>()

/** In the order of the file tree. */
export function prepareFiles(files: DiffFile[], viewed: Review['viewed']): ChangedFile[] {
  return files
    .toSorted((first, second) => comparePaths(first.path, second.path))
    .map((file) => {
      const lines = parsed.get(file) ?? { ...parse(file), name: file.path, cacheKey: newId() }
      parsed.set(file, lines)
      const isViewed = viewed[file.path] === file.fingerprint
      return {
        ...file,
        lines,
        isViewed,
        hasChangedSinceViewed: !isViewed && Object.hasOwn(viewed, file.path),
      }
    })
}

function parse({ path, patch }: DiffFile): FileDiffMetadata {
  const [first, second] = parsePatchFiles(patch ?? '')[0]?.files ?? []
  if (first && !second) return first
  // A file that became a link, or the reverse, comes as a deletion and an addition. One with no patch has no lines.
  return parseDiffFromFile(
    { name: path, contents: first?.deletionLines.join('') ?? '' },
    { name: path, contents: second?.additionLines.join('') ?? '' },
  )
}

export function hasLines({ lines }: ChangedFile): boolean {
  return lines.hunks.length > 0
}

/** Whether no line follows the last hunk. */
export function showsEnd({ lines, lineCount }: ChangedFile): boolean {
  const last = lines.hunks.at(-1)
  return !last || lineCount === null || last.additionStart + last.additionCount > lineCount
}

/** What its lines don't tell, or why it has none. */
export function describeFile(file: ChangedFile): string {
  const { status, oldPath, binary, collapsed, patch } = file
  const facts = [
    status === 'added' && 'New',
    status === 'deleted' && 'Deleted',
    oldPath !== null && `Renamed from ${oldPath}`,
    describeMode(patch),
    binary && 'Binary file, not shown',
    !binary && collapsed && 'Too large to show',
    patch !== null &&
      !hasLines(file) &&
      (['added', 'deleted'].includes(status) ? 'Empty file' : 'Same content'),
  ]
  return facts.filter(Boolean).join(' · ')
}

function describeMode(patch: string | null): string | null {
  if (/^new file mode 120000$/m.test(patch ?? '')) return 'Symbolic link'
  const mode = /^new mode (\d+)$/m.exec(patch ?? '')?.[1]
  if (!mode) return null
  return mode === '100755' ? 'Made executable' : 'No longer executable'
}
