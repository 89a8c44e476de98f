import type { ReactNode } from 'react'
import type { Attempt } from '../../protocol/attempts.ts'
import type { ItemDetail } from '../../protocol/items.ts'
import { describeSelection, KIND_LABELS, OUTCOME_NOTES } from '../../protocol/labels.ts'
import { formatCost, formatDuration, formatTime, shortCommit } from '../../protocol/text.ts'
import { CommandButton } from '../commands/command-button.tsx'
import { useAttempts } from '../daemon/queries.ts'
import { Badge } from '../ui/badge.tsx'
import { Disclosure } from '../ui/disclosure.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { Output } from '../ui/output.tsx'
import { Prose } from '../ui/prose.tsx'
import { Page, Section } from '../ui/section.tsx'
import { CheckRuns } from './check-runs.tsx'
import { RollbackButton } from './rollback-button.tsx'

export function NotRunYet(): ReactNode {
  return (
    <EmptyState title="It has not run yet">
      <CommandButton command="item.start" />
    </EmptyState>
  )
}

export function AttemptsTab({ item }: { item: ItemDetail }): ReactNode {
  return (
    <Loaded query={useAttempts(item.id)}>
      {(attempts) =>
        attempts.length === 0 ? (
          <NotRunYet />
        ) : (
          <Page>
            {attempts.toReversed().map((attempt) => (
              <AttemptView
                key={attempt.id}
                attempt={attempt}
                action={<RollbackButton item={item} attempt={attempt} attempts={attempts} />}
              />
            ))}
          </Page>
        )
      }
    </Loaded>
  )
}

function factsOf({ selection, startedAt, finishedAt, costUsd, usage, headCommit }: Attempt): string {
  const facts = [
    describeSelection(selection),
    formatTime(startedAt),
    finishedAt && formatDuration(Date.parse(finishedAt) - Date.parse(startedAt)),
    costUsd !== null && formatCost(costUsd),
    usage && `${usage.inputTokens.toLocaleString()} tokens in, ${usage.outputTokens.toLocaleString()} out`,
    headCommit && `ended at ${shortCommit(headCommit)}`,
  ]
  return facts.filter(Boolean).join(' · ')
}

function AttemptView({ attempt, action }: { attempt: Attempt; action: ReactNode }): ReactNode {
  const { number, kind, outcome, error, summary, checks, prompt, verification, rolledBackAt } = attempt
  const { text, tone } = outcome ? OUTCOME_NOTES[outcome] : ({ text: 'Running', tone: 'blue' } as const)
  const aside = (
    <>
      <Badge tone={rolledBackAt ? 'gray' : tone}>{text}</Badge>
      {attempt.sandboxed && <Badge tone="gray">Sandboxed</Badge>}
      {rolledBackAt && <Badge tone="amber">Rolled back</Badge>}
      {action}
    </>
  )
  return (
    <Section title={`${number}. ${KIND_LABELS[kind]}`} aside={aside}>
      <div className="-mt-1 flex flex-col gap-2">
        <p className="text-muted text-xs">{factsOf(attempt)}</p>
        {summary && <Markdown text={summary} />}
        {error && outcome !== 'checks_failed' && <Prose text={error} className="text-red" />}
        {verification.flags.map((flag) => (
          <Prose key={flag} text={flag} className="text-amber" />
        ))}
        <div>
          <CheckRuns checks={checks} />
          {prompt !== null && (
            <div className="-mx-1.5">
              <Disclosure summary="The exact prompt">
                <Output label={`Prompt of Attempt ${number}`} text={prompt} />
              </Disclosure>
            </div>
          )}
        </div>
      </div>
    </Section>
  )
}
