import { useQuery } from '@tanstack/react-query'
import { type ReactNode, useEffect } from 'react'
import type { FleetShells } from '../../protocol/shells.ts'
import { CommandButton } from '../commands/command-button.tsx'
import { client } from '../daemon/client.ts'
import { navigate } from '../state/route.ts'
import { Button } from '../ui/button.tsx'
import { Callout, Failure } from '../ui/callout.tsx'
import { PageBar } from '../ui/header.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Page } from '../ui/section.tsx'
import { askHostsAgain } from './actions.ts'
import { ActivityFeed } from './activity-feed.tsx'
import { CommandDialog } from './command-dialog.tsx'
import { NewShellDialog } from './new-shell-dialog.tsx'
import { RunDialog } from './run-dialog.tsx'
import { RunHistory } from './run-history.tsx'
import { ShellList } from './shell-list.tsx'

export default function ShellsPage({ dialog, runId }: { dialog: string; runId: string }): ReactNode {
  const query = useQuery({
    queryKey: ['shells'],
    queryFn: () => client.call<FleetShells>('GET', '/shells'),
    refetchOnMount: 'always',
  })
  // What fails this fails the query too, which shows it.
  useEffect(() => void askHostsAgain().catch(() => {}), [])
  const dialogProps = {
    hosts: query.data?.hosts ?? [],
    onClose: () => navigate('/shells', { replace: true }),
  }
  return (
    <>
      <PageBar title="Shells">
        <Button variant="quiet" onClick={() => askHostsAgain().catch(reportFailure)}>
          Refresh
        </Button>
        <CommandButton command="app.runOnHost">Run a command…</CommandButton>
        <CommandButton command="app.newShell" />
      </PageBar>
      <Page>
        {query.data && <Failure error={query.error} />}
        {query.data?.warnings.map((warning) => (
          <Callout key={warning} tone="amber" text={warning} />
        ))}
        <Loaded query={query}>{({ hosts }) => <ShellList hosts={hosts} />}</Loaded>
        <RunHistory />
        <ActivityFeed />
      </Page>
      {dialog === 'new' && query.data && <NewShellDialog {...dialogProps} />}
      {dialog === 'run' && query.data && <CommandDialog {...dialogProps} />}
      {dialog === 'runs' && /^\d+$/.test(runId) && (
        <RunDialog key={runId} id={Number(runId)} {...dialogProps} />
      )}
    </>
  )
}
