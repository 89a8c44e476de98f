import { keepPreviousData, useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { DEFAULT_PERIOD, type Insights, readInsights, SMALL_SAMPLE } from '../../protocol/insights.ts'
import { client } from '../daemon/client.ts'
import { ProjectMark } from '../frame/project-mark.tsx'
import { navigate } from '../state/route.ts'
import { Failure } from '../ui/callout.tsx'
import { Disclosure } from '../ui/disclosure.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { Facts } from '../ui/facts.tsx'
import { PageBar } from '../ui/header.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Picker } from '../ui/picker.tsx'
import { Page, Section } from '../ui/section.tsx'
import { FigureTable } from './figure-table.tsx'

const PERIODS = [
  ...[7, 30, 90, 365].map((days) => ({ value: `${days}d`, label: `Last ${days} days` })),
  { value: 'all', label: 'All time' },
]

const DEFINITIONS = {
  Items:
    'Those on which an agent began in the period. One that several agents or models worked on has its own row, but its first try stays with whoever made it.',
  'First pass':
    "First tries that passed Helm's checks with no repair and no flag. Work that no check judged is left out.",
  Merged:
    'Of the Items that were merged or rejected. Open and failed ones are left out, and so are those set aside: siblings that were not kept, and Done with no merge.',
  'Cost per merge':
    'What merged, rejected and cancelled Items cost, with siblings that were not kept, divided by the merges. An Item with a run of unknown cost is left out.',
  'Work time': "The median of an Item's Attempts added up, with their set-up and checks.",
  'Time to merge': 'The median from the first Attempt to the merge.',
}

export default function InsightsPage({ period: asked }: { period: string }): ReactNode {
  const period = asked || DEFAULT_PERIOD
  const query = useQuery({
    queryKey: ['insights', period],
    queryFn: () => readInsights(client.call, { period }),
    placeholderData: keepPreviousData,
    refetchOnMount: 'always',
  })
  return (
    <>
      <PageBar
        title="Insights"
        scope={
          <Picker
            label="Period"
            value={period}
            choices={PERIODS}
            onChange={(next) => navigate(`/insights/${next}`)}
          />
        }
      />
      {query.data && <Failure error={query.error} className="mx-8 mt-6" />}
      <Loaded query={query}>{(insights) => <Tables insights={insights} />}</Loaded>
    </>
  )
}

function Tables({ insights }: { insights: Insights }): ReactNode {
  if (insights.total.items === 0) {
    return (
      <EmptyState
        title={insights.since ? 'No figures for this period' : 'No figures yet'}
        text="Once a run has ended, this page shows how often each agent's work passes and is merged, and what that costs."
      />
    )
  }
  return (
    <Page>
      {insights.projects.length > 1 && (
        <Section title="All projects">
          <FigureTable breakdown={insights} />
        </Section>
      )}
      {insights.projects.map((breakdown) => (
        <Section
          key={breakdown.project}
          title={breakdown.project}
          aside={<ProjectMark slug={breakdown.project} />}
        >
          <FigureTable breakdown={breakdown} />
        </Section>
      ))}
      <div>
        <p className="text-muted text-xs">
          ~ marks a figure from a sample of fewer than {SMALL_SAMPLE}. The line under a rate is its 95%
          interval.
        </p>
        <div className="-mx-1.5 mt-2">
          <Disclosure summary="How the figures are made">
            <div className="max-w-3xl">
              <Facts facts={Object.entries(DEFINITIONS)} />
            </div>
          </Disclosure>
        </div>
      </div>
    </Page>
  )
}
