import { clsx } from 'clsx'
import type { ReactNode } from 'react'
import type { ItemDetail } from '../../../protocol/items.ts'
import type { CiCheck, PullRequestStatus } from '../../../protocol/pull-requests.ts'
import { shortCommit } from '../../../protocol/text.ts'
import { ExternalLink } from '../../ui/external-link.tsx'
import { type Outcome, OutcomeIcon } from '../../ui/outcome-icon.tsx'
import { Age } from '../../ui/time.tsx'
import { type Step, stepsOf } from './path-steps.ts'

const FILLS: Record<Outcome, string> = {
  passed: 'bg-green/15',
  failed: 'bg-red/15',
  flagged: 'bg-amber/15',
  pending: 'bg-hover',
  skipped: 'bg-hover',
}
const NOT_GREEN: Partial<Record<CiCheck['state'], Outcome>> = {
  failed: 'failed',
  stopped: 'flagged',
  pending: 'pending',
}

export function DeliveryPath({ item }: { item: ItemDetail }): ReactNode {
  const { pullRequest: pull } = item
  return (
    <section aria-label="From branch to deployment" className="rounded-lg border">
      {/* Beside a terminal there is no room for a row of six, so each step gets a line. */}
      <ol className="grid @2xl:auto-cols-fr @2xl:grid-flow-col gap-y-1.5 px-4 py-3.5">
        {stepsOf(item).map((step) => (
          <StepView key={step.name} {...step} />
        ))}
      </ol>
      {pull?.state === 'open' && <ForgeChecks pull={pull} />}
    </section>
  )
}

function StepView({ name, outcome, detail, url }: Step): ReactNode {
  return (
    <li className="group @2xl:block flex min-w-0 items-center gap-2">
      <div className="@2xl:mb-1.5 flex items-center">
        <span
          className={clsx(
            'flex size-5 items-center justify-center rounded-full text-[11px]',
            outcome ? FILLS[outcome] : 'border border-muted/60 border-dashed',
          )}
        >
          {outcome && <OutcomeIcon outcome={outcome} />}
        </span>
        <span className="mx-2 @max-2xl:hidden h-px grow bg-outline group-last:hidden" />
      </div>
      <p className={clsx('@max-2xl:w-24 truncate pr-2 font-medium', !outcome && 'text-muted')}>{name}</p>
      <p className="truncate pr-2 text-muted text-xs">
        <ExternalLink href={url}>{detail}</ExternalLink>
      </p>
    </li>
  )
}

function ForgeChecks({ pull }: { pull: PullRequestStatus }): ReactNode {
  const checks = pull.checks.flatMap((check) => {
    const outcome = NOT_GREEN[check.state]
    return outcome ? [{ ...check, outcome }] : []
  })
  return (
    <div className="flex items-start gap-4 border-t px-4 py-2 text-xs">
      <ul className="flex min-w-0 grow flex-wrap gap-x-4 gap-y-1">
        {checks.length === 0 && (
          <li className="text-muted">{`${pull.isDraft ? 'A draft' : 'Open'} against ${pull.baseBranch}, at ${shortCommit(pull.headCommit)}`}</li>
        )}
        {checks.map(({ name, url, outcome, state }) => (
          <li key={`${name} ${url}`} className="flex min-w-0 items-center gap-1.5">
            <OutcomeIcon outcome={outcome} label={state} />
            <ExternalLink href={url} className="truncate">
              {name}
            </ExternalLink>
          </li>
        ))}
      </ul>
      <span className="shrink-0 text-muted">
        GitHub as of <Age iso={pull.checkedAt} suffix=" ago" />
      </span>
    </div>
  )
}
