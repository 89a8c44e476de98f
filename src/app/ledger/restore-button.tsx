import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { toast } from 'sonner'
import { checkpointClient, type RestorePreview } from '../../protocol/ledger/checkpoints.ts'
import { plural } from '../../protocol/text.ts'
import { client } from '../daemon/client.ts'
import { readAgain } from '../daemon/query-client.ts'
import { Button } from '../ui/button.tsx'
import { confirm } from '../ui/confirm.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { offerUndo } from '../ui/undo.ts'

export const checkpoints = checkpointClient(client.call)

const NAMED_PATHS = 3
const VERBS = [
  ['overwrite', 'Overwrites'],
  ['bring_back', 'Brings back'],
  ['remove', 'Removes'],
] as const

function describeChanges(preview: RestorePreview): string[] {
  return VERBS.flatMap(([change, verb]) => {
    const count = preview.counts[change]
    if (count === 0) return []
    const paths = preview[change].slice(0, NAMED_PATHS).join(', ')
    return `${verb} ${plural(count, 'path')}: ${paths}${count > NAMED_PATHS ? ', …' : ''}`
  })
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
  offerUndo('Restored', () => restore(replaced.checkpoint_id))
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
