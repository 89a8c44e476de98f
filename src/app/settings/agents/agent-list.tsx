import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { AgentView } from '../../../protocol/daemon.ts'
import type { AgentName } from '../../../protocol/values.ts'
import { reread, useAgents } from '../../daemon/queries.ts'
import { Badge } from '../../ui/badge.tsx'
import { Button, RefreshButton } from '../../ui/button.tsx'
import { Failure } from '../../ui/callout.tsx'
import { Loaded } from '../../ui/loaded.tsx'
import { type Outcome, OutcomeIcon } from '../../ui/outcome-icon.tsx'
import { Prose } from '../../ui/prose.tsx'
import { Row, Rows } from '../../ui/rows.tsx'
import { changeConfig } from '../setting.ts'

/** The model and the effort belonged to the agent before it. */
async function makeDefault(name: AgentName): Promise<void> {
  await changeConfig(
    { path: ['solver', 'agent'], value: name },
    { path: ['solver', 'model'] },
    { path: ['solver', 'effort'] },
  )
  await reread('agents')
}

/** Only an agent that a person seems to want is worth a warning. */
function outcomeOf({ problem, isInstalled, isDefault }: AgentView): Outcome {
  if (!problem) return 'passed'
  return isInstalled || isDefault ? 'flagged' : 'skipped'
}

/** For a missing program the daemon's own words list its whole PATH. */
function describe({ problem, isInstalled, installHint }: AgentView): string {
  if (!problem) return 'Ready'
  return isInstalled ? problem : `Not installed. Run \`${installHint}\``
}

/** Which agents are ready, and the next step for each that is not. */
export function AgentList(): ReactNode {
  const choose = useMutation({ mutationFn: makeDefault })
  return (
    <Loaded query={useAgents()}>
      {(agents) => (
        <>
          <Rows>
            {agents.map((agent) => (
              <Row
                key={agent.name}
                icon={
                  <OutcomeIcon outcome={outcomeOf(agent)} label={agent.problem ? 'Not ready' : 'Ready'} />
                }
                title={agent.label}
                detail={<Prose text={describe(agent)} />}
              >
                {agent.isDefault && <Badge>Default</Badge>}
                {!agent.isDefault && !agent.problem && (
                  <Button
                    aria-label={`Make default: ${agent.label}`}
                    isBusy={choose.isPending && choose.variables === agent.name}
                    onClick={() => choose.mutate(agent.name)}
                  >
                    Make default
                  </Button>
                )}
              </Row>
            ))}
          </Rows>
          {agents.some(({ isInstalled }) => !isInstalled) && (
            <Prose
              text="Installed, but not found? Run `helm start` from a shell that finds it."
              className="mt-2 text-muted text-xs"
            />
          )}
          <Failure error={choose.error} className="mt-2" />
        </>
      )}
    </Loaded>
  )
}

export function CheckAgentsButton(): ReactNode {
  const { refetch, isFetching } = useAgents()
  return <RefreshButton isBusy={isFetching} onClick={() => refetch()} />
}
