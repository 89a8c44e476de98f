import type { Command } from 'commander'
import { HelmError } from '../../../protocol/errors.ts'
import { couldImprove, mutateSkill, mutateWeakSkills } from '../../../skills/mutation/mutate.ts'
import { approveVariant, listPendingVariants, rejectVariant } from '../../../skills/mutation/variants.ts'
import { openProject } from '../../../skills/tournaments/project.ts'
import { listStandings } from '../../../skills/tournaments/views.ts'
import { present } from '../../output.ts'
import { describeApproval, describeVariants, describeWeakSkills } from '../../views/variants.ts'
import { type ApprovalOptions, assertOneOf, withWriterOptions, writerOf } from './approval.ts'
import { openHelix, reportFailures, skillsCommand, splitReference } from './options.ts'

export function defineMutate(skills: Command): void {
  const command = skillsCommand(
    skills,
    'mutate [skill]',
    'List the skills that could improve, or write a variant of one',
  )
    .option('--list', 'show the variants that wait for approval, with their diffs')
    .option('--approve <variant>', 'put one under test, such as debugging/v1')
    .option('--reject <variant>', 'archive one untested')
    .option('--auto', 'write a variant of each skill that could improve')
  withWriterOptions(command).action(mutate)
}

async function mutate(skill: string | undefined, options: ApprovalOptions): Promise<void> {
  const { list, approve, reject, auto } = options
  assertOneOf({ 'a skill': skill, '--list': list, '--approve': approve, '--reject': reject, '--auto': auto })
  const helix = openHelix(options)
  if (list) {
    present(options, listPendingVariants(helix), describeVariants)
  } else if (approve !== undefined) {
    present(options, approveVariant(helix, ...requireVariant(approve)), describeApproval)
  } else if (reject !== undefined) {
    const [name, variant] = requireVariant(reject)
    rejectVariant(helix, name, variant)
    present(options, { skill: name, variant, state: 'rejected' }, () => [
      `Rejected ${reject}. Its text is kept.`,
    ])
  } else if (auto) {
    const report = await mutateWeakSkills(helix, writerOf(options))
    present(options, report, ({ variants }) =>
      variants.length > 0
        ? describeVariants(variants)
        : ['No variant was written. `helm skills mutate` shows which skills need one.'],
    )
    reportFailures(report.failures)
  } else if (skill !== undefined) {
    present(options, await mutateSkill(helix, skill, writerOf(options)), (variant) =>
      describeVariants([variant]),
    )
  } else {
    const { standings, problems } = listStandings(openProject(helix))
    present(options, standings.filter(couldImprove), describeWeakSkills)
    reportFailures(problems.map(({ message }) => message))
  }
}

function requireVariant(reference: string): [skill: string, variant: string] {
  const [skill, variant] = splitReference(reference)
  if (variant) return [skill, variant]
  throw new HelmError(
    'invalid_input',
    `Name a skill and its variant, such as debugging/v1, not "${reference}".`,
  )
}
