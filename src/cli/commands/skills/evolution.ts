import type { Command } from 'commander'
import { promoteVariant, rollBack, vetoVariant } from '../../../skills/tournaments/decisions.ts'
import { evolve } from '../../../skills/tournaments/evolve.ts'
import { promoteToGlobal, rollBackGlobal } from '../../../skills/tournaments/global.ts'
import { viewEvolution } from '../../../skills/tournaments/views.ts'
import { wholeNumber } from '../../input.ts'
import { present, safe } from '../../output.ts'
import { describeDecisions, describeEvolution } from '../../views/tournaments.ts'
import { describeVariants } from '../../views/variants.ts'
import { defineDiscover } from './discover.ts'
import { defineMutate } from './mutate.ts'
import { openHelix, reportFailures, type SkillsOptions, skillsCommand, splitReference } from './options.ts'

export function defineEvolution(skills: Command): void {
  skillsCommand(
    skills,
    'tournament <skill>',
    "Show a skill's tournaments, variants and earlier versions",
  ).action((skill: string, options: SkillsOptions) =>
    present(options, viewEvolution(openHelix(options), skill), describeEvolution),
  )

  skillsCommand(skills, 'evolve', 'Evaluate the tournaments, and archive the variants that have lost')
    .option('--auto', 'also promote those that have won')
    .action(async (options: SkillsOptions & { auto?: boolean }) => {
      const report = await evolve(openHelix(options), { promote: options.auto })
      present(options, report, ({ decisions, variants }) => [
        ...describeDecisions(decisions),
        ...(variants.length > 0 ? ['', ...describeVariants(variants)] : []),
      ])
      reportFailures(report.failures)
    })

  defineMutate(skills)

  const decisions = [
    ['promote', 'Make a variant that has won the baseline', promoteVariant],
    ['veto', 'Take a variant out of its tournament, even one that has won', vetoVariant],
  ] as const
  for (const [command, summary, decide] of decisions) {
    skillsCommand(skills, command, summary)
      .argument('<variant>', 'such as debugging/v1, or the skill alone for its winner or only variant')
      .action((reference: string, options: SkillsOptions) => {
        const decision = decide(openHelix(options), ...splitReference(reference))
        present(options, decision, () => describeDecisions([decision]))
      })
  }

  skillsCommand(skills, 'rollback <skill>', 'Undo the last promotion, and archive the present text')
    .option('--to <version>', 'restore this version, as `tournament` lists them', wholeNumber)
    .option('--global', 'of the skill that all projects share')
    .action((skill: string, options: SkillsOptions & { to?: number; global?: boolean }) => {
      const restored = (options.global ? rollBackGlobal : rollBack)(openHelix(options), skill, options.to)
      present(options, restored, ({ version }) => [
        `Restored version ${version} of ${safe(skill)}. The text that it replaced is archived.`,
      ])
    })

  skillsCommand(skills, 'global <skill>', 'Give a skill that has proved itself here to all projects').action(
    (skill: string, options: SkillsOptions) =>
      present(options, promoteToGlobal(openHelix(options), skill), ({ path, reason }) => [
        reason,
        `Wrote ${safe(path)}. Each project without a ${skill} of its own gets it.`,
      ]),
  )

  defineDiscover(skills)
}
