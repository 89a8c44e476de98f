import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { TaskQuery } from '../../protocol/ledger/requests.ts'
import type { LedgerSummary } from '../../protocol/ledger/tasks.ts'
import { ledger } from '../daemon/ledger.ts'
import { useStatus } from '../daemon/queries.ts'
import { Button } from '../ui/button.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Page } from '../ui/section.tsx'
import { CheckpointList } from './checkpoint-list.tsx'
import { MemoryView } from './memory-view.tsx'
import { RunList } from './run-list.tsx'
import { TaskList } from './task-list.tsx'
import { WorkspaceView } from './workspace-view.tsx'

const PAGE = 50
const MAX_SHOWN = 1_000

interface View {
  id: string
  title: string
  count?(summary: LedgerSummary): number
  content: ReactNode
}

const VIEWS: [View, ...View[]] = [
  {
    id: '',
    title: 'All tasks',
    count: ({ tasks }) => tasks,
    content: (
      <Tasks
        filter={{}}
        whenEmpty="Every Attempt shows here, and every command that is given to `helm run`."
      />
    ),
  },
  {
    id: 'unproven',
    title: 'Needs verification',
    count: ({ status_counts }) => status_counts.needs_verification,
    content: (
      <Tasks
        filter={{ status: 'needs_verification' }}
        whenEmpty="No task has ended without the evidence that it needs."
      />
    ),
  },
  {
    id: 'missing',
    title: 'Missing results',
    count: ({ missing_observations }) => missing_observations,
    content: (
      <Tasks
        filter={{ missing: true }}
        whenEmpty="Every command and tool call that has ended has a result."
      />
    ),
  },
  {
    id: 'captures',
    title: 'Pending captures',
    count: ({ pending_captures }) => pending_captures,
    content: (
      <Tasks filter={{ pending: true }} whenEmpty="All that was worth remembering is marked as written." />
    ),
  },
  { id: 'memory', title: 'Memory', content: <MemoryView /> },
  { id: 'checkpoints', title: 'Checkpoints', content: <CheckpointList /> },
  { id: 'runs', title: 'Resumable runs', content: <RunList /> },
  { id: 'workspaces', title: 'Workspaces', content: <WorkspaceView /> },
]

export default function LedgerPage({ view }: { view: string }): ReactNode {
  const summary = useStatus().data?.ledger
  const open = VIEWS.find(({ id }) => id === view) ?? VIEWS[0]
  return (
    <>
      <header className="shrink-0 border-b px-8 pt-3">
        <h1 className="font-semibold text-lg tracking-tight">Ledger</h1>
        <p className="text-muted">
          Every Attempt and every command given to Helm, with what proves its result.
        </p>
        <nav aria-label="Ledger" className="mt-1 flex gap-5 overflow-x-auto">
          {VIEWS.map(({ id, title, count }) => (
            <a
              key={id}
              href={`#/ledger/${id}`}
              aria-current={id === open.id ? 'page' : undefined}
              className="-outline-offset-2 flex h-9 items-center gap-1.5 whitespace-nowrap border-transparent border-b-2 text-muted hover:text-ink aria-[current]:border-ink aria-[current]:text-ink"
            >
              {title}
              {summary && count && (
                <span className="text-muted text-xs tabular-nums">{count(summary).toLocaleString()}</span>
              )}
            </a>
          ))}
        </nav>
      </header>
      <Page key={open.id}>{open.content}</Page>
    </>
  )
}

function Tasks({ filter, whenEmpty }: { filter: TaskQuery; whenEmpty: string }): ReactNode {
  const [limit, setLimit] = useState(PAGE)
  const query = useQuery({
    queryKey: ['ledger', 'tasks', filter, limit],
    queryFn: () => ledger.tasks({ ...filter, limit }),
    placeholderData: keepPreviousData,
  })
  return (
    <Loaded query={query}>
      {({ tasks, summary }) => {
        if (tasks.length === 0) return <EmptyState title="Nothing here" text={whenEmpty} />
        const hasMore = summary.tasks > tasks.length
        return (
          <div className="flex flex-col gap-2">
            <TaskList tasks={tasks} />
            {hasMore && limit < MAX_SHOWN && (
              <Button variant="quiet" onClick={() => setLimit(Math.min(limit * 2, MAX_SHOWN))}>
                Show older
              </Button>
            )}
            {hasMore && limit === MAX_SHOWN && (
              <EmptyState title="These are the newest" text="`helm ops export --all` gives them all." />
            )}
          </div>
        )
      }}
    </Loaded>
  )
}
