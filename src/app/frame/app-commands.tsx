import { type ReactNode, useState } from 'react'
import { toast } from 'sonner'
import { messageOf } from '../../protocol/errors.ts'
import { Palette } from '../commands/palette.tsx'
import { type Handlers, useCommands } from '../commands/registry.ts'
import { ShortcutsSheet } from '../commands/shortcuts-sheet.tsx'
import { COMMAND_IDS, type CommandId } from '../commands/table.ts'
import { useBoard } from '../daemon/board.ts'
import { client } from '../daemon/client.ts'
import { useStatus } from '../daemon/queries.ts'
import { ImportDialog } from '../import/import-dialog.tsx'
import { NewItemDialog } from '../new-item/new-item-dialog.tsx'
import { draftLoop } from '../new-item/new-item-draft.ts'
import { toggleTheme } from '../state/preferences.ts'
import { currentRoute, graphPath, navigate } from '../state/route.ts'
import { reportFailure } from '../ui/report-failure.ts'

const PAGE_PATHS: [CommandId, string][] = [
  ['app.ledger', '/ledger'],
  ['app.schedules', '/schedules'],
  ['app.newSchedule', '/schedules/new'],
  ['app.shells', '/shells'],
  ['app.newShell', '/shells/new'],
  ['app.runOnHost', '/shells/run'],
  ['app.skills', '/skills'],
  ['app.insights', '/insights'],
  ['app.settings', '/settings'],
]
/** `settings.agents` leads to `/settings/agents`. */
const SETTINGS_PATHS = COMMAND_IDS.filter((id) => id.startsWith('settings.')).map(
  (id) => [id, `/${id.replace('.', '/')}`] as const,
)
const GOING_COMMANDS: Handlers = Object.fromEntries(
  [...PAGE_PATHS, ...SETTINGS_PATHS].map(([id, path]) => [id, () => navigate(path)]),
)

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
  const queue = useStatus().data?.queue
  const isPaused = queue?.paused
  const hasHeldAgent = queue?.holds.some(({ reason }) => reason === 'unavailable')
  const resume = () => client.setQueue('resume').catch(reportFailure)
  const close = (): void => setDialog(null)

  useCommands({
    ...GOING_COMMANDS,
    'app.palette': () => setDialog('palette'),
    'terminal.palette': () => setDialog('palette'),
    'app.shortcuts': () => setDialog('shortcuts'),
    'app.newItem': () => setDialog('new-item'),
    'app.newLoop'() {
      draftLoop()
      setDialog('new-item')
    },
    'app.import': () => setDialog('import'),
    'app.pause': isPaused === false && (() => client.setQueue('pause').catch(reportFailure)),
    'app.resume': isPaused && resume,
    'app.retryAgents': isPaused === false && hasHeldAgent && resume,
    'app.poll': () =>
      toast.promise(poll(), { loading: 'Checking…', success: 'Up to date', error: messageOf }),
    'app.graph': goToGraph,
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
