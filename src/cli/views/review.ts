import type { DiffFile } from '../../protocol/items.ts'
import type { LineComment, Review, Standing } from '../../protocol/review.ts'
import { formatCost, formatDuration, plural, shortCommit } from '../../protocol/text.ts'
import { color, facts, headedTable, indent, safe } from '../output.ts'
import { statusOf, verdictOf } from './item.ts'
import { describeSelection } from './timeline.ts'

export function describeReview(review: Review, files: DiffFile[]): string[] {
  const { viewed, comments, reviewedCommit, behindBase } = review
  const viewedCount = files.filter(({ path, fingerprint }) => viewed[path] === fingerprint).length
  const summary = facts([
    ['Viewed', `${viewedCount} of ${plural(files.length, 'file')}`],
    ['Last review', reviewedCommit && shortCommit(reviewedCommit)],
    ['Behind base', behindBase > 0 && plural(behindBase, 'commit')],
    ['Pending', plural(comments.length, 'comment')],
  ])
  return [...summary, ...comments.flatMap((comment) => ['', ...describeComment(comment)])]
}

export function describeComment({ id, path, side, line, startLine, excerpt, body }: LineComment): string[] {
  const place = `${safe(path)}:${startLine === null ? line : `${startLine}-${line}`}`
  return [
    `${color.dim(id)}  ${color.bold(place)}${side === 'old' ? ' (old side)' : ''}`,
    color.dim(safe(excerpt).replace(/^/gm, '  > ')),
    indent(safe(body), 2),
  ]
}

export function standingsTable(standings: Standing[]): string[] {
  const heading = ['Rank', 'Item', 'State', 'Agent', 'Checks', 'Diff', 'Cost', 'Time', 'Why']
  const rows = standings.map(({ item, rank, reason, selection, diff, durationMs, isKept }) => [
    String(rank ?? '-'),
    item.number,
    isKept ? `${statusOf(item)}, kept` : statusOf(item),
    selection ? describeSelection(selection) : '',
    verdictOf(item.verification),
    diff ? `${color.green(`+${diff.additions}`)} ${color.red(`-${diff.deletions}`)}` : '',
    item.costUsd === null ? '' : formatCost(item.costUsd),
    durationMs === null ? '' : formatDuration(durationMs),
    reason ?? '',
  ])
  return headedTable(heading, rows)
}
