import type { Meta } from '@storybook/react-vite'
import { type ReactNode, useState } from 'react'
import { Button } from '../button.tsx'
import { ConfirmHost, confirm } from '../confirm.tsx'
import { Dialog } from '../dialog.tsx'
import { FormDialog } from '../form-dialog.tsx'
import { Menu, MenuChoice, MenuItem, MenuLabel, MenuSeparator } from '../menu.tsx'
import { TextInput } from '../text-input.tsx'
import { Tooltip } from '../tooltip.tsx'

export default { title: 'Overlays' } satisfies Meta

export function DialogWithHeading(): ReactNode {
  const [isOpen, setOpen] = useState(false)
  return (
    <>
      <Button onClick={() => setOpen(true)}>Open</Button>
      {isOpen && (
        <Dialog title="Plan it with the agent" onClose={() => setOpen(false)}>
          The workspace is ready.
        </Dialog>
      )}
    </>
  )
}

export function DialogWithForm(): ReactNode {
  const [isOpen, setOpen] = useState(false)
  const close = (): void => setOpen(false)
  return (
    <>
      <Button onClick={() => setOpen(true)}>Open</Button>
      {isOpen && (
        <FormDialog title="Add a chip" isSaving={false} onSave={close} onClose={close}>
          <TextInput aria-label="Label" placeholder="Label" />
        </FormDialog>
      )}
    </>
  )
}

export function Confirmation(): ReactNode {
  const question = {
    title: 'Merge anyway?',
    text: 'CI is red: `e2e`.',
    action: 'Merge anyway',
    isDangerous: true,
  }
  return (
    <>
      <Button onClick={() => confirm(question)}>Merge</Button>
      <ConfirmHost />
    </>
  )
}

export function MenuWithChoices(): ReactNode {
  const [project, setProject] = useState<string | null>('app')
  return (
    <Menu trigger={<Button>Filter</Button>}>
      <MenuLabel>Project</MenuLabel>
      {['app', 'billing'].map((slug) => (
        <MenuChoice key={slug} isChosen={slug === project} onSelect={() => setProject(slug)}>
          {slug}
        </MenuChoice>
      ))}
      <MenuSeparator />
      <MenuItem keys="escape" onSelect={() => setProject(null)}>
        Clear
      </MenuItem>
    </Menu>
  )
}

export function TooltipWithKeys(): ReactNode {
  return (
    <Tooltip label="Start now, even while the queue is paused" keys="mod+enter">
      <Button>Start</Button>
    </Tooltip>
  )
}
