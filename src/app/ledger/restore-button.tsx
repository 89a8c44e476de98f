import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { toast } from 'sonner'
import { checkpointClient, type RestorePreview } from '../../protocol/ledger/checkpoints.ts'
import { listSome, plural } from '../../protocol/text.ts'
import { client } from '../daemon/client.ts'
import { readAgain } from '../daemon/query-client.ts'
import { Button } from '../ui/button.tsx'
import { confirm } from '../ui/confirm.tsx'
import { reportFailure } from '../ui/report-failure.ts'

export const checkpoints = checkpointClient(client.call)

function describeChanges(preview: RestorePreview): string[] {
  const verbs = { overwrite: 'Overwrites', bring_back: 'Brings back', remove: 'Removes' }
  return (['overwrite', 'bring_back', 'remove'] as const)
    .filter((change) => preview.counts[change] > 0)
    .map(
      (change) =>
        `${verbs[change]} ${plural(preview.counts[change], 'path')}: ${listSome(preview[change].slice(0, 3))}${preview.counts[change] > 3 ? ', …' : ''}`,
    )
}

async function restore(id: string): Promise<void> {
  const preview = await checkpoints.preview(id, true)
  const changes = describeChanges(preview)
  if (changes.length === 0) return void toast('The files are as this checkpoint has them.')
  const isSure = await confirm({
    title: 'Put the files back as they were?',
    text: [
      `In \`${preview.checkpoint.workspace}\`:`,
      ...changes,
      '',
      'What is there now gets a checkpoint first.',
    ].join('\n'),
    action: 'Restore',
  })
  if (!isSure) return
  const { replaced } = await checkpoints.restore(id, true)
  readAgain({ queryKey: ['ledger'] })
  toast.success('Restored', {
    action: { label: 'Undo', onClick: () => restore(replaced.checkpoint_id).catch(reportFailure) },
  })
}

/** Shows what would change, and asks, before it changes anything. */
export function RestoreButton({ checkpointId }: { checkpointId: string }): ReactNode {
  const { mutate, isPending } = useMutation({
    mutationFn: () => restore(checkpointId),
    onError: reportFailure,
  })
  return (
    <Button isBusy={isPending} onClick={() => mutate()}>
      Restore…
    </Button>
  )
}
