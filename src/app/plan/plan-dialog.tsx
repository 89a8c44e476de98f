import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { ItemDetail } from '../../protocol/items.ts'
import { client } from '../daemon/client.ts'
import { useSpawners } from '../daemon/plans.ts'
import { useConfig } from '../daemon/queries.ts'
import { useSelection } from '../item/selection-draft.ts'
import { SelectionPickers } from '../item/selection-pickers.tsx'
import { Button } from '../ui/button.tsx'
import { Callout, Failure } from '../ui/callout.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Picker } from '../ui/picker.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { showSession } from './planning-session.tsx'

/** Plan, for when the Item's own selection is not the one that is wanted. */
export function PlanDialog({ item, onClose }: { item: ItemDetail; onClose(): void }): ReactNode {
  const [selection] = useSelection(item)
  const spawners = useSpawners().data ?? []
  const usual = useConfig().data?.spawner.name ?? 'default'
  const [chosen, setChosen] = useState<string>()
  const spawner = chosen ?? item.spawner ?? usual
  const problem = spawners.find(({ name }) => name === spawner)?.problem
  const plan = useMutation({
    mutationFn: () => client.plan(item.id, { ...selection, spawner: chosen }),
    onSuccess(reply) {
      onClose()
      showSession(reply).catch(reportFailure)
    },
  })

  return (
    <Dialog title={`Plan ${item.number} with an agent`} onClose={onClose}>
      <div className="flex flex-wrap gap-2">
        <SelectionPickers item={item} />
      </div>
      {spawners.length > 1 && (
        <div className="mt-3 flex items-center gap-2">
          <span className="text-muted">Opens in</span>
          <Picker<string>
            label="Opens in"
            value={spawner}
            choices={spawners.map(({ name, label, problem }) => ({
              value: name,
              label,
              hint: problem ? 'not available' : undefined,
            }))}
            onChange={setChosen}
          />
        </div>
      )}
      {problem && !plan.error && <Callout tone="amber" text={problem} className="mt-3" />}
      <Failure className="mt-3" error={plan.error} />
      <div className="mt-5 flex items-center justify-between gap-4">
        <p className="text-muted">You agree on a spec and tickets. Nothing is built until you start it.</p>
        <Button variant="primary" autoFocus isBusy={plan.isPending} onClick={() => plan.mutate()}>
          Plan
        </Button>
      </div>
    </Dialog>
  )
}
