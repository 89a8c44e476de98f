import { useMutation } from '@tanstack/react-query'
import { Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { toast } from 'sonner'
import type { Attempt } from '../../protocol/attempts.ts'
import type { ItemDetail } from '../../protocol/items.ts'
import { describeRemains, rollBack } from '../../protocol/rollback.ts'
import { plural } from '../../protocol/text.ts'
import { client } from '../daemon/client.ts'
import { Button } from '../ui/button.tsx'
import { confirm } from '../ui/confirm.tsx'
import { reportFailure } from '../ui/report-failure.ts'

interface Props {
  item: ItemDetail
  attempt: Attempt
  attempts: Attempt[]
}

/** Nothing where the daemon is sure to refuse. */
export function RollbackButton({ item, attempt, attempts }: Props): ReactNode {
  const later = attempts.slice(attempt.number).filter(({ rolledBackAt }) => !rolledBackAt)
  const mutation = useMutation({
    mutationFn: () => rollBack(client.call, item.id, attempt.number),
    onSuccess: ({ rollback: { remains } }) =>
      toast(`${item.number} rolled back to before Attempt ${attempt.number}`, {
        ...(remains.length > 0 && {
          description: `Not undone: ${describeRemains(remains)}`,
          duration: Infinity,
          closeButton: true,
        }),
      }),
    onError: reportFailure,
  })
  async function ask(): Promise<void> {
    const title = `Roll back to before Attempt ${attempt.number}?`
    if (await confirm({ title, text: explain(item, later.length), action: 'Roll back' })) mutation.mutate()
  }

  const isAtRest = !['inbox', 'ready', 'running'].includes(item.status) && item.delivery?.state !== 'pending'
  const isInWorkspace =
    item.workspace?.mode === 'main' ? later.length === 0 : attempt.branchName === item.branchName
  const canBeUndone = attempt.checkpointId && !attempt.rolledBackAt && !item.deployState?.merged
  if (!isAtRest || !isInWorkspace || !canBeUndone) return null
  return (
    <Button variant="quiet" className="-my-1 ml-auto" isBusy={mutation.isPending} onClick={ask}>
      {!mutation.isPending && <Undo2 aria-hidden />} Roll back to before this Attempt
    </Button>
  )
}

function explain({ workspace, links }: ItemDetail, laterCount: number): string {
  const undone = laterCount > 0 ? `its work, that of ${plural(laterCount, 'later Attempt')},` : 'its work'
  return [
    workspace?.mode === 'main'
      ? 'The files that it changed in your checkout go back. What you have changed since stays.'
      : `The worktree goes back to how the Attempt found it. That undoes ${undone} and any edits of yours since.`,
    'Nothing is lost: the commits are kept, and a checkpoint saves the files as they are now.',
    links.pr && `${links.pr.label} stays as it is until you push.`,
  ]
    .filter(Boolean)
    .join(' ')
}
