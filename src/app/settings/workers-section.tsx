import type { ReactNode } from 'react'
import type { Config } from '../../protocol/config.ts'
import { describeWorkerAgents, type WorkersStatus, type WorkerView } from '../../protocol/workers.ts'
import { useStatus } from '../daemon/queries.ts'
import { itemPath } from '../state/route.ts'
import { Badge } from '../ui/badge.tsx'
import { Callout } from '../ui/callout.tsx'
import { Copyable } from '../ui/copyable.tsx'
import { Link } from '../ui/link.tsx'
import { OutcomeIcon } from '../ui/outcome-icon.tsx'
import { Row, Rows } from '../ui/rows.tsx'
import { Section } from '../ui/section.tsx'
import { Heading } from './heading.tsx'
import { SecretSetting } from './secret-setting.tsx'
import { configSetting } from './setting.ts'
import { NumberSetting, TextSetting } from './text-settings.tsx'

const START_COMMAND = "HELM_REDIS_URL='<the same address>' helm worker --concurrency 4"

export function WorkersSection({ config: { workers } }: { config: Config }): ReactNode {
  const status = useStatus().data?.queue.workers
  return (
    <>
      <Heading
        title="Workers"
        text="Other machines that run Items for this one. The work comes back here, for the same review and pull request."
      />
      {status && <Connected status={status} />}
      <Section title="Redis or Valkey" aside={status && !status.problem && `Connected to ${status.redis}`}>
        <Rows>
          <SecretSetting
            label="Address"
            hint="Whoever can log in there can read your code and run commands on the workers."
            placeholder="rediss://:password@host:6379"
            setting={configSetting('workers.redis', workers.redis)}
          />
          <TextSetting
            label="CA file"
            hint="For TLS, if the system doesn't know who signed the certificate."
            placeholder="None"
            setting={configSetting('workers.caFile', workers.caFile)}
          />
          <NumberSetting
            label="Wait for a silent worker"
            hint="After that, its Attempts are marked interrupted."
            unit="s"
            setting={configSetting('workers.lostAfterSeconds', workers.lostAfterSeconds)}
          />
        </Rows>
      </Section>
      <Section title="Add a worker" aside="On a machine with git, this version of Helm and an agent login">
        <Copyable name="the command" text={START_COMMAND} />
      </Section>
    </>
  )
}

function Connected({ status: { problem, list } }: { status: WorkersStatus }): ReactNode {
  if (problem) return <Callout tone="amber" text={problem} />
  if (list.length === 0)
    return <p className="text-muted">No worker is connected, so Items for one wait in Queue.</p>
  return (
    <Rows>
      {list.map((worker) => (
        <WorkerRow key={worker.id} worker={worker} />
      ))}
    </Rows>
  )
}

function WorkerRow({ worker }: { worker: WorkerView }): ReactNode {
  const { name, labels, agents, items, active, concurrency, problem } = worker
  const isReady = !problem && agents.some((agent) => agent !== 'command')
  return (
    <Row
      icon={<OutcomeIcon outcome={isReady ? 'passed' : 'flagged'} label={isReady ? 'Ready' : 'Not ready'} />}
      title={
        <span className="flex flex-wrap items-center gap-2">
          {name}
          {labels.map((label) => (
            <Badge key={label}>{label}</Badge>
          ))}
        </span>
      }
      detail={
        <span className="flex flex-wrap gap-x-2">
          {problem ?? describeWorkerAgents(agents)}
          {items.map((number) => (
            <Link key={number} to={itemPath(number)}>
              {number}
            </Link>
          ))}
        </span>
      }
    >
      <span className="text-muted tabular-nums">
        {active} of {concurrency} running
      </span>
    </Row>
  )
}
