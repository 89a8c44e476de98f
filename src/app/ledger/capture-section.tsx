import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import {
  describeReviewFlags,
  type Layer,
  type MemoryCapture,
  unwrittenLayers,
} from '../../protocol/ledger/capture.ts'
import { FINALIZATION_LABELS, LAYER_LABELS } from '../../protocol/ledger/labels.ts'
import { shortId, type TaskRecord } from '../../protocol/ledger/tasks.ts'
import { formatTime, listSome } from '../../protocol/text.ts'
import { useCommands } from '../commands/registry.ts'
import { ledger } from '../daemon/ledger.ts'
import { Button } from '../ui/button.tsx'
import { Code } from '../ui/code.tsx'
import { Facts } from '../ui/facts.tsx'
import { Link } from '../ui/link.tsx'
import { OutcomeIcon } from '../ui/outcome-icon.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Row, Rows } from '../ui/rows.tsx'
import { Section } from '../ui/section.tsx'

export function CaptureSection({ task }: { task: TaskRecord }): ReactNode {
  const plan = task.memory_capture
  const unwritten = plan ? unwrittenLayers(plan) : []
  const mark = useMutation({
    mutationFn: (layers: Layer[]) => ledger.markWritten(task.task_id, { layers }),
    onError: reportFailure,
  })
  useCommands({ 'ledger.markWritten': unwritten.length > 0 && (() => mark.mutate(unwritten)) })
  if (!plan) return null

  return (
    <Section title="What should remain" aside={FINALIZATION_LABELS[plan.finalization_status]}>
      <div className="flex flex-col gap-4">
        {plan.written.length + unwritten.length > 0 && (
          <Rows>
            {plan.written.map(({ layer, written_at, note }) => (
              <Row
                key={layer}
                icon={<OutcomeIcon outcome="passed" label="Written" />}
                title={LAYER_LABELS[layer]}
                detail={[`Marked written ${formatTime(written_at)}`, note].filter(Boolean).join(': ')}
              />
            ))}
            {unwritten.map((layer) => (
              <Row
                key={layer}
                icon={<OutcomeIcon outcome="pending" />}
                title={LAYER_LABELS[layer]}
                detail={plan.suggested_entries[layer]}
              >
                <Button
                  aria-label={`Mark written: ${LAYER_LABELS[layer]}`}
                  onClick={() => mark.mutate([layer])}
                >
                  Mark written
                </Button>
              </Row>
            ))}
          </Rows>
        )}
        <Grounds plan={plan} />
      </div>
    </Section>
  )
}

function Grounds({ plan }: { plan: MemoryCapture }): ReactNode {
  const { supersedes_task_ids, superseded_by } = plan.supersession

  return (
    <Facts
      facts={[
        ['Because', plan.relevant && plan.reasons.join(' ')],
        ['Touched', plan.touched_paths.length > 0 && <Code>{listSome(plan.touched_paths, 12)}</Code>],
        ['Confidence', plan.relevant && plan.claim_state.confidence_hint],
        ['To review', describeReviewFlags(plan)],
        ['Supersedes', supersedes_task_ids.length > 0 && <TaskLinks ids={supersedes_task_ids} />],
        ['Superseded by', superseded_by && <TaskLinks ids={[superseded_by]} />],
      ]}
    />
  )
}

function TaskLinks({ ids }: { ids: string[] }): ReactNode {
  return (
    <span className="flex gap-3">
      {ids.map((id) => (
        <Link key={id} to={`/task/${id}`}>
          {shortId(id)}
        </Link>
      ))}
    </span>
  )
}
