import { mean } from '../protocol/numbers.ts'
import {
  type SignalName,
  SKILL_LIMITS,
  type Skill,
  type SkillProblem,
  type SkillSummary,
  type SkillsStatus,
} from '../protocol/skills.ts'
import { listSome } from '../protocol/text.ts'
import type { SkillStanding } from '../protocol/tournaments.ts'
import { lastFailure } from './hooks/failure.ts'
import { assembleContext } from './pipeline/context.ts'
import { buildPipeline } from './pipeline/graph.ts'
import { damagedRecords, openSessions } from './sessions/records.ts'
import { latest, type Usage, usageOf } from './sessions/usage.ts'
import { checkHooks } from './setup/health.ts'
import { skillsFolder } from './store/helix.ts'
import type { Project } from './tournaments/project.ts'
import { listStandings } from './tournaments/views.ts'

/** A caller that needs the standings too passes them, since listing them takes the lock for each skill. */
export async function readStatus(
  project: Project,
  { standings, problems: historyProblems } = listStandings(project),
): Promise<SkillsStatus> {
  const { helix } = project
  const hooks = await checkHooks(helix)
  const context = assembleContext(project.skills, null)
  const scored = project.records.filter(({ score }) => score !== null)
  const failure = lastFailure(helix)
  const failed =
    failure &&
    `The ${failure.event} hook failed at ${failure.at}, and no whole session has run since: ${failure.message}`

  const errors = [
    hooks.problem,
    context.given.length === 0 && `No skill can be given. Add one to ${skillsFolder(helix, 'project')}.`,
    !failure?.wasBusy && failed,
  ].filter((message) => typeof message === 'string')
  // One cause, such as a read-only folder, may fail the hooks and every skill's history.
  const historyErrors = new Set(historyProblems.map(({ message }) => message))
  const otherHistoryErrors = [...historyErrors].filter((message) => !errors.includes(message))
  const warnings = buildPipeline(project.skills).notes
  if (failed && failure.wasBusy) warnings.push(failed)
  const damaged = damagedRecords(helix, project.records)
  if (damaged.length > 0) {
    warnings.push(
      `These records are damaged, and count for nothing. Restore or remove them: ${listSome(damaged)}`,
    )
  }
  if (context.leftOut.length > 0) {
    const names = listSome(context.leftOut.map(({ name }) => name))
    warnings.push(
      `No room for ${names} in a session's ${SKILL_LIMITS.contextCharacters} characters. Shorten or remove a skill.`,
    )
  }
  return {
    root: helix.root,
    working: errors.length === 0,
    hooks: hooks.state,
    contextCharacters: context.text.length,
    sessions: { scored: scored.length, open: openSessions(helix).length, lastAt: latest(scored) },
    skills: [...context.given, ...context.leftOut].map((skill) => ({
      ...summaryOf(
        skill,
        usageOf(skill.name, scored, project.config),
        standings.find((standing) => standing.skill === skill.name),
      ),
      given: context.given.includes(skill),
    })),
    problems: [
      ...asProblems('error', errors),
      ...project.problems,
      ...asProblems('error', otherHistoryErrors),
      ...asProblems('warning', warnings),
    ],
  }
}

/** A session's whole score goes to each skill that applied to it. */
function summaryOf(
  skill: Skill,
  { sessions: own, lastUsedAt, isDormant }: Usage,
  standing?: SkillStanding,
): Omit<SkillSummary, 'given'> {
  const { name, scope, path, description, contract } = skill
  const meanOf = (metric: SignalName): number => mean(own.map(({ signals }) => signals?.[metric] ?? 0))
  return {
    name,
    scope,
    path,
    description,
    sessions: own.length,
    meanScore: own.length > 0 ? mean(own.map(({ score }) => score ?? 0)) : null,
    metrics: Object.fromEntries(
      own.length > 0 ? contract.metrics.map((metric) => [metric, meanOf(metric)]) : [],
    ),
    lastUsedAt,
    dormant: isDormant,
    weakness: standing?.weakness ?? null,
    pending: standing?.pending ?? [],
    testing: standing?.testing ?? [],
    winner: standing?.winner ?? null,
    isPromotionInDoubt: standing?.isPromotionInDoubt ?? false,
  }
}

function asProblems(severity: SkillProblem['severity'], messages: string[]): SkillProblem[] {
  return messages.map((message) => ({ severity, message }))
}
