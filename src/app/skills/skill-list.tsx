import type { ReactNode } from 'react'
import { formatScore } from '../../protocol/skill-wording.ts'
import type { SkillSummary } from '../../protocol/skills.ts'
import { plural } from '../../protocol/text.ts'
import { ENTRANT_LABELS, type EvolveReport, type SkillStanding } from '../../protocol/tournaments.ts'
import { skillsPath } from '../state/route.ts'
import { Badge } from '../ui/badge.tsx'
import { Row, Rows } from '../ui/rows.tsx'
import { Section } from '../ui/section.tsx'
import { ActionButton } from './action-button.tsx'
import { skillsOf } from './queries.ts'

export function SkillList({ project, skills }: { project: string; skills: SkillSummary[] }): ReactNode {
  const actions = (
    <div className="ml-auto flex gap-2">
      {skills.some(wantsVariant) && (
        <ActionButton
          variant="quiet"
          act={() => skillsOf(project).mutateWeakSkills()}
          tell={(report) => describeEvolution({ decisions: [], ...report })}
        >
          Ask a model to improve the weak ones
        </ActionButton>
      )}
      {skills.some(({ testing }) => testing.length > 0) && (
        <ActionButton variant="quiet" act={() => skillsOf(project).evolve()} tell={describeEvolution}>
          Evaluate tournaments
        </ActionButton>
      )}
    </div>
  )
  if (skills.length === 0) return null
  return (
    <Section title="Given to agents" aside={actions}>
      <Rows>
        {skills.map((skill) => {
          const { name, description, given, meanScore, sessions, dormant } = skill
          const title = (
            <>
              {name}
              {!given && <Badge tone="amber">No room</Badge>}
              <StandingBadges {...skill} isDormant={dormant} />
            </>
          )
          return (
            <a
              key={name}
              href={`#${skillsPath(project, name)}`}
              className="block first:rounded-t-lg last:rounded-b-lg hover:bg-hover"
            >
              <Row title={title} detail={description}>
                {meanScore === null ? (
                  <span className="text-muted text-xs">No score yet</span>
                ) : (
                  <span className="text-right tabular-nums">
                    {formatScore(meanScore)}
                    <span className="block text-muted text-xs">
                      mean score of {plural(sessions, 'session')}
                    </span>
                  </span>
                )}
              </Row>
            </a>
          )
        })}
      </Rows>
    </Section>
  )
}

function wantsVariant({ weakness, dormant, pending, winner }: SkillSummary): boolean {
  return weakness !== null && !dormant && pending.length === 0 && winner === null
}

type Badged = Omit<SkillStanding, 'skill' | 'lastSessionAt' | 'recentScore' | 'mutationFailure'>

export function StandingBadges(standing: Badged): ReactNode {
  const { scope, sessions, isDormant, weakness, pending, winner, isPromotionInDoubt } = standing
  const testing = standing.testing.filter((variant) => variant !== winner)
  return (
    <>
      {winner && <Badge tone="green">{winner} has won</Badge>}
      {pending.length > 0 && <Badge tone="amber">{plural(pending.length, 'variant')} to review</Badge>}
      {testing.length > 0 && <Badge tone="blue">Testing {testing.join(', ')}</Badge>}
      {isPromotionInDoubt && <Badge tone="amber">Promotion in doubt</Badge>}
      {weakness && !winner && <Badge>Could improve</Badge>}
      {isDormant && <Badge>{sessions > 0 ? 'Dormant' : 'Not used yet'}</Badge>}
      {scope === 'global' && <Badge>Global</Badge>}
    </>
  )
}

function describeEvolution({ decisions, variants, failures }: EvolveReport): string {
  const sentences = [
    ...decisions.map(({ skill, variant, state }) => `${skill}/${variant}: ${ENTRANT_LABELS[state]}.`),
    ...variants.map(({ skill, variant }) => `${skill}/${variant} waits for your approval.`),
    ...failures,
  ]
  return sentences.join(' ') || 'There is nothing to decide.'
}
