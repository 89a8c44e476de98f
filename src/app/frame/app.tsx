import { type CSSProperties, lazy, type ReactNode, Suspense } from 'react'
import { Toaster } from 'sonner'
import { useShortcuts } from '../commands/keys.ts'
import { useBoard } from '../daemon/board.ts'
import { useConnection } from '../daemon/connection.ts'
import { QuickSpawnHost } from '../desk/quick-spawn.tsx'
import { GamepadHost } from '../gamepad/gamepad-host.tsx'
import { ItemPage } from '../item/item-page.tsx'
import { PlanningHint } from '../plan/planning-session.tsx'
import { Rail, Sidebar } from '../sidebar/sidebar.tsx'
import { usePreferences } from '../state/preferences.ts'
import { useRoute } from '../state/route.ts'
import { useIsMainCovered } from '../terminals/pane-state.ts'
import { TerminalSide } from '../terminals/terminal-side.tsx'
import { Boundary } from '../ui/boundary.tsx'
import { ConfirmHost } from '../ui/confirm.tsx'
import { Loading } from '../ui/loaded.tsx'
import { TooltipProvider } from '../ui/tooltip.tsx'
import { AppCommands } from './app-commands.tsx'
import { CallCount } from './call-count.ts'
import { OfflineBanner, Unpaired, Unreachable } from './connection-views.tsx'
import { Home } from './home.tsx'
import { InProfile } from './in-profile.tsx'

const ApprovalPage = lazy(() => import('../ledger/approval-page.tsx'))
const GraphPage = lazy(() => import('../graph/graph-page.tsx'))
const InsightsPage = lazy(() => import('../insights/insights-page.tsx'))
const LedgerPage = lazy(() => import('../ledger/ledger-page.tsx'))
const SchedulesPage = lazy(() => import('../schedules/schedules-page.tsx'))
const ShellsPage = lazy(() => import('../shells/shells-page.tsx'))
const SkillsPage = lazy(() => import('../skills/skills-page.tsx'))
const TaskPage = lazy(() => import('../ledger/task-page.tsx'))
const TerminalWindow = lazy(() => import('../terminals/terminal-window.tsx'))
const SettingsPage = lazy(() => import('../settings/settings-page.tsx'))

const TOAST_LOOK = {
  fontFamily: 'inherit',
  // An open dialog turns the pointer off for all else.
  pointerEvents: 'auto',
  '--normal-bg': 'var(--color-raised)',
  '--normal-border': 'var(--color-outline)',
  '--normal-text': 'var(--color-ink)',
} as CSSProperties

export function App({ poppedOutId }: { poppedOutId: string | null }): ReactNode {
  const theme = usePreferences((preferences) => preferences.theme)
  return (
    <TooltipProvider>
      <div className="flex h-dvh flex-col overflow-hidden">
        <Boundary>
          <Suspense fallback={<Loading />}>
            {poppedOutId ? <TerminalWindow id={poppedOutId} /> : <Screen />}
          </Suspense>
          <GamepadHost poppedOutId={poppedOutId} />
        </Boundary>
      </div>
      <QuickSpawnHost />
      <ConfirmHost />
      <PlanningHint />
      <Toaster theme={theme} style={TOAST_LOOK} position="bottom-right" offset={{ bottom: 72, right: 24 }} />
    </TooltipProvider>
  )
}

function Screen(): ReactNode {
  const state = useConnection((connection) => connection.state)
  const hasBoard = useBoard(({ profileId }) => profileId !== null)
  if (state === 'unpaired') return <Unpaired />
  if (hasBoard) return <Workbench />
  return state === 'offline' ? <Unreachable /> : <Loading />
}

function Workbench(): ReactNode {
  useShortcuts()
  const route = useRoute()
  const isCovered = useIsMainCovered()
  return (
    <>
      <AppCommands />
      <CallCount />
      <OfflineBanner />
      <div className="flex min-h-0 grow">
        <Sidebar />
        <Rail />
        <main className={isCovered ? 'hidden' : '@container flex min-w-0 grow basis-0 flex-col'}>
          <Boundary resetKey={route}>
            <Suspense fallback={<Loading />}>
              {route.page === 'home' && <Home />}
              {route.page === 'settings' && <SettingsPage section={route.section} entry={route.entry} />}
              {route.page === 'graph' && <GraphPage project={route.project} itemId={route.itemId} />}
              {route.page === 'ledger' && <LedgerPage view={route.view} />}
              {route.page === 'shells' && <ShellsPage dialog={route.dialog} runId={route.runId} />}
              {route.page === 'schedules' && <SchedulesPage id={route.id} runId={route.runId} />}
              {route.page === 'skills' && <SkillsPage project={route.project} skill={route.skill} />}
              {route.page === 'insights' && <InsightsPage period={route.period} />}
              {route.page === 'task' && <TaskPage key={route.id} id={route.id} />}
              {route.page === 'approval' && <ApprovalPage key={route.id} id={route.id} />}
              {route.page === 'item' && (
                <InProfile profileId={route.profileId}>
                  <ItemPage key={route.reference} reference={route.reference} tab={route.tab} />
                </InProfile>
              )}
            </Suspense>
          </Boundary>
        </main>
        <TerminalSide />
      </div>
    </>
  )
}
