import { useMutation } from '@tanstack/react-query'
import { type FormEvent, type ReactNode, useState } from 'react'
import type { TaskRecord } from '../../protocol/ledger/tasks.ts'
import { memory, useLedgerQuery } from '../daemon/ledger.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { Section } from '../ui/section.tsx'
import { TextInput } from '../ui/text-input.tsx'
import { OperationList } from './memory-operations.tsx'

/** The memory operations that come from a finished task, and the way to save it as an episode. */
export function EpisodeSection({ task: { task_id } }: { task: TaskRecord }): ReactNode {
  const operations =
    useLedgerQuery(['memory', 'task', task_id], () => memory.history({ task: task_id })).data?.operations ??
    []
  const [lesson, setLesson] = useState('')
  const crystallize = useMutation({
    mutationFn: () => memory.crystallize(task_id, { lesson: lesson.trim() || undefined }),
    onSuccess: () => setLesson(''),
  })

  function submit(event: FormEvent): void {
    event.preventDefault()
    crystallize.mutate()
  }

  return (
    <Section title="Memory">
      <div className="flex flex-col gap-2">
        {operations.length > 0 && <OperationList operations={operations} />}
        <form className="flex gap-2" onSubmit={submit}>
          <TextInput
            aria-label="The lesson"
            placeholder="The lesson to keep, when you save this task as an episode"
            value={lesson}
            onChange={(event) => setLesson(event.target.value)}
          />
          <Button type="submit" isBusy={crystallize.isPending}>
            Crystallize
          </Button>
        </form>
        <Failure error={crystallize.error} />
      </div>
    </Section>
  )
}
