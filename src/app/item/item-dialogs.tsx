import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { ItemDetail } from '../../protocol/items.ts'
import { type Handlers, useCommands } from '../commands/registry.ts'
import { client } from '../daemon/client.ts'
import { useProjectSlugs } from '../daemon/queries.ts'
import { ProjectMark } from '../frame/project-mark.tsx'
import { LoopDialog } from '../plan/loop-dialog.tsx'
import { PlanDialog } from '../plan/plan-dialog.tsx'
import { SplitDialog } from '../plan/split-dialog.tsx'
import { navigate } from '../state/route.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { offersFor } from './offers.ts'
import { SelectionPickers } from './selection-pickers.tsx'

interface Props {
  item: ItemDetail
  onClose(): void
}

const DIALOGS = {
  'item.assign': AssignDialog,
  'item.setup': SetupDialog,
  'item.planWith': PlanDialog,
  'item.loop': LoopDialog,
  'item.split': SplitDialog,
}
export type DialogId = keyof typeof DIALOGS

/** Binds the commands that ask something before they act. */
export function ItemDialogs({ item }: { item: ItemDetail }): ReactNode {
  const [open, setOpen] = useState<DialogId | null>(null)
  const offers = offersFor(item)
  const ids = Object.keys(DIALOGS) as DialogId[]
  useCommands(Object.fromEntries(ids.map((id) => [id, offers[id] && (() => setOpen(id))])) as Handlers)
  const Open = open && DIALOGS[open]
  return Open && <Open item={item} onClose={() => setOpen(null)} />
}

function AssignDialog({ item, onClose }: Props): ReactNode {
  const slugs = useProjectSlugs() ?? []
  const assign = useMutation({
    mutationFn: (projectSlug: string) => client.command(item.id, 'assign', { projectSlug }),
    onSuccess: onClose,
  })
  return (
    <Dialog title={`Choose a project for ${item.number}`} width="narrow" onClose={onClose}>
      <div className="flex flex-wrap gap-2">
        {slugs.map((slug) => (
          <Button key={slug} onClick={() => assign.mutate(slug)}>
            <ProjectMark slug={slug} /> {slug}
          </Button>
        ))}
        {slugs.length === 0 && (
          <Button onClick={() => navigate('/settings/projects')}>Add a project first</Button>
        )}
      </div>
      <Failure className="mt-3" error={assign.error} />
    </Dialog>
  )
}

function SetupDialog({ item, onClose }: Props): ReactNode {
  return (
    <Dialog title={`How ${item.number} runs next`} onClose={onClose}>
      <div className="flex flex-wrap gap-2">
        <SelectionPickers item={item} />
      </div>
      <div className="mt-5 flex items-center justify-between">
        <p className="text-muted">It applies from when you next start, queue, retry or follow up here.</p>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  )
}
