import { type ReactNode, useState } from 'react'
import { toast } from 'sonner'
import { messageOf } from '../../protocol/errors.ts'
import { Palette } from '../commands/palette.tsx'
import { useCommands } from '../commands/registry.ts'
import { ShortcutsSheet } from '../commands/shortcuts-sheet.tsx'
import { useBoard } from '../daemon/board.ts'
import { client } from '../daemon/client.ts'
import { useStatus } from '../daemon/queries.ts'
import { ImportDialog } from '../import/import-dialog.tsx'
import { NewItemDialog } from '../new-item/new-item-dialog.tsx'
import { draftLoop } from '../new-item/new-item-draft.ts'
import { toggleTheme } from '../state/preferences.ts'
import { currentRoute, graphPath, navigate } from '../state/route.ts'
import { reportFailure } from '../ui/report-failure.ts'

async function poll(): Promise<void> {
  const { sources, watches } = await client.poll()
  const failed = [...sources, ...watches].find(({ error }) => error)
  if (failed) throw new Error(failed.error ?? '')
}

/** At the open Item, if there is one. */
function goToGraph(): void {
  const route = currentRoute()
  const card = route.page === 'item' ? useBoard.getState().cards.get(route.reference) : undefined
  navigate(card?.projectSlug ? graphPath(card.projectSlug, card.id) : '/graph')
}

/** The commands that are available on every screen, and the dialogs that they open. */
export function AppCommands(): ReactNode {
  const [dialog, setDialog] = useState<'palette' | 'shortcuts' | 'new-item' | 'import' | null>(null)
  const isPaused = useStatus().data?.queue.paused
  const close = (): void => setDialog(null)

  useCommands({
    'app.palette': () => setDialog('palette'),
    'terminal.palette': () => setDialog('palette'),
    'app.shortcuts': () => setDialog('shortcuts'),
    'app.newItem': () => setDialog('new-item'),
    'app.newLoop'() {
      draftLoop()
      setDialog('new-item')
    },
    'app.newSchedule': () => navigate('/schedules/new'),
    'app.import': () => setDialog('import'),
    'app.pause': isPaused === false && (() => client.setQueue('pause').catch(reportFailure)),
    'app.resume': isPaused && (() => client.setQueue('resume').catch(reportFailure)),
    'app.poll': () =>
      toast.promise(poll(), { loading: 'Checking…', success: 'Up to date', error: messageOf }),
    'app.graph': goToGraph,
    'app.ledger': () => navigate('/ledger'),
    'app.schedules': () => navigate('/schedules'),
    'app.shells': () => navigate('/shells'),
    'app.newShell': () => navigate('/shells/new'),
    'app.runOnHost': () => navigate('/shells/run'),
    'app.skills': () => navigate('/skills'),
    'app.insights': () => navigate('/insights'),
    'app.settings': () => navigate('/settings'),
    'settings.projects': () => navigate('/settings/projects'),
    'settings.agents': () => navigate('/settings/agents'),
    'settings.terminals': () => navigate('/settings/terminals'),
    'settings.gamepad': () => navigate('/settings/gamepad'),
    'settings.notifications': () => navigate('/settings/notifications'),
    'settings.integrations': () => navigate('/settings/integrations'),
    'settings.workers': () => navigate('/settings/workers'),
    'settings.mcp': () => navigate('/settings/mcp'),
    'settings.knowledge': () => navigate('/settings/knowledge'),
    'settings.providers': () => navigate('/settings/providers'),
    'settings.profiles': () => navigate('/settings/profiles'),
    'settings.general': () => navigate('/settings/general'),
    'app.theme': toggleTheme,
  })

  return (
    <>
      {dialog === 'palette' && <Palette onClose={close} />}
      {dialog === 'shortcuts' && <ShortcutsSheet onClose={close} />}
      {dialog === 'new-item' && <NewItemDialog onClose={close} />}
      {dialog === 'import' && <ImportDialog onClose={close} />}
    </>
  )
}
