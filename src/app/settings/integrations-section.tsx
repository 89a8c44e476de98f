import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { PiIntegration } from '../../protocol/terminals.ts'
import { terminalClient } from '../daemon/terminals.ts'
import { RefreshButton } from '../ui/button.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { type Outcome, OutcomeIcon } from '../ui/outcome-icon.tsx'
import { Prose } from '../ui/prose.tsx'
import { Row, Rows } from '../ui/rows.tsx'
import { Heading } from './heading.tsx'

const PI_STATES: Record<PiIntegration['state'], [Outcome, string]> = {
  external: ['passed', 'pi-agent-status is installed'],
  'not-installed': ['skipped', 'pi-agent-status is not installed'],
  conflict: ['flagged', 'an old reporter is in the way'],
  unavailable: ['skipped', 'its folder was not found'],
}

export function IntegrationsSection(): ReactNode {
  const query = useQuery({
    queryKey: ['setup', 'integrations'],
    queryFn: () => terminalClient.integrations(),
    refetchOnMount: 'always',
  })
  return (
    <>
      <Heading
        title="Agent integrations"
        text="A terminal shows that its agent works, or waits for you, only when the agent says so. Helm changes none of their files."
      >
        <RefreshButton isBusy={query.isFetching} onClick={() => query.refetch()} />
      </Heading>
      <Loaded query={query}>
        {({ pi }) => (
          <Rows>
            <Row
              icon={<OutcomeIcon outcome={PI_STATES[pi.state][0]} />}
              title={`Pi: ${PI_STATES[pi.state][1]}`}
              detail={<Prose text={pi.advice ?? 'A tab shows its phase and its tool.'} />}
            />
            <Row
              icon={<OutcomeIcon outcome="skipped" label="Needs no set-up" />}
              title="Claude Code"
              detail="Needs no set-up: each terminal gives it the hooks through which it reports."
            />
            <Row
              icon={<OutcomeIcon outcome="skipped" label="Needs no set-up" />}
              title="Any other program"
              detail="Needs no set-up if it reports its progress with OSC 9;4."
            />
          </Rows>
        )}
      </Loaded>
    </>
  )
}
