import { ScrollText } from 'lucide-react'
import type { ReactNode } from 'react'
import { listLooseEnds } from '../../protocol/ledger/labels.ts'
import { plural } from '../../protocol/text.ts'
import { useStatus } from '../daemon/queries.ts'

export function LedgerBar(): ReactNode {
  const summary = useStatus().data?.ledger
  if (!summary?.tasks && !summary?.unreviewed_operations) return null
  const looseEnds = listLooseEnds(summary)
  const unreviewed = summary.unreviewed_operations
  if (unreviewed > 0) looseEnds.push(`${plural(unreviewed, 'memory operation')} to review`)
  const counts = looseEnds.join(' · ') || plural(summary.tasks, 'task')
  return (
    <a
      href="#/ledger"
      title={counts}
      className="flex h-8 shrink-0 items-center gap-1.5 border-t pr-4 pl-3 text-xs hover:bg-hover"
    >
      <ScrollText aria-hidden className="text-muted" />
      <span className="truncate text-muted">
        <span className="font-medium text-ink">Ledger</span> · {counts}
      </span>
    </a>
  )
}
