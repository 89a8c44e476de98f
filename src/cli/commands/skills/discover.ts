import type { Command } from 'commander'
import { HelmError, messageOf } from '../../../protocol/errors.ts'
import type { Candidate } from '../../../protocol/tournaments.ts'
import { approveCandidate, listCandidates, rejectCandidate } from '../../../skills/discovery/candidates.ts'
import { discoverLocally, discoverWithModel } from '../../../skills/discovery/discover.ts'
import type { Helix } from '../../../skills/store/helix.ts'
import { present, safe } from '../../output.ts'
import { describeCandidates, describeDiscovery } from '../../views/candidates.ts'
import { type ApprovalOptions, assertOneOf, withWriterOptions, writerOf } from './approval.ts'
import { openHelix, reportFailures, skillsCommand } from './options.ts'

export function defineDiscover(skills: Command): void {
  const command = skillsCommand(skills, 'discover', 'Suggest new skills from the sessions, without a model')
    .option('--llm', 'have a model find and write them')
    .option('--auto', 'as --llm, and approve what it finds')
    .option('--list', 'show the candidates that wait for approval')
    .option('--approve <name>', 'make one a skill')
    .option('--reject <name>', 'archive one, and never suggest it again')
  withWriterOptions(command).action(discover)
}

async function discover(options: ApprovalOptions & { llm?: boolean }): Promise<void> {
  const { list, approve, reject, auto, llm, agent, model } = options
  const search = { [auto ? '--auto' : '--llm']: auto ?? llm }
  assertOneOf({ ...search, '--list': list, '--approve': approve, '--reject': reject })
  if ((agent || model) && !(llm || auto)) {
    throw new HelmError('invalid_input', '--agent and --model need --llm or --auto.')
  }
  const helix = openHelix(options)
  if (list) {
    present(options, listCandidates(helix), describeCandidates)
  } else if (approve !== undefined) {
    const { path } = approveCandidate(helix, approve)
    present(options, { name: approve, state: 'approved', path }, () => [
      `Wrote ${safe(path)}. New sessions get it.`,
    ])
  } else if (reject !== undefined) {
    rejectCandidate(helix, reject)
    present(options, { name: reject, state: 'rejected' }, () => [
      `Rejected ${reject}. It is not suggested again.`,
    ])
  } else {
    const report = llm || auto ? await discoverWithModel(helix, writerOf(options)) : discoverLocally(helix)
    const approved = auto ? approveAll(helix, report.candidates) : []
    present(options, { ...report, approved }, () => describeDiscovery(report, approved))
  }
}

/** Gives the names of those that became skills. The others go on waiting. */
function approveAll(helix: Helix, candidates: Candidate[]): string[] {
  return candidates.flatMap(({ name }) => {
    try {
      approveCandidate(helix, name)
      return [name]
    } catch (error) {
      reportFailures([messageOf(error)])
      return []
    }
  })
}
