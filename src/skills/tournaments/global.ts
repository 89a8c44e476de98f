import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { isFolder } from '../../platform/files.ts'
import { HelmError } from '../../protocol/errors.ts'
import { mean } from '../../protocol/numbers.ts'
import { plural } from '../../protocol/text.ts'
import type { SkillEvolution, SkillVersion } from '../../protocol/tournaments.ts'
import { isSkillName, NAME_RULE } from '../contracts/contract.ts'
import { readEditedFile } from '../store/files.ts'
import { type Helix, skillPath } from '../store/helix.ts'
import { type Arena, withArena } from './arena.ts'
import { openProject } from './project.ts'
import { baselineSessions, presentPromotion } from './standing.ts'
import { copyOwnFiles, replaceSkill, restoreVersion, withVersions } from './versions.ts'

/** A text goes to all projects once it has won here, and has then held up in everyday use. */
export function globalEligibility(arena: Arena): SkillEvolution['global'] {
  const { skill, project } = arena
  const refuse = (reason: string): SkillEvolution['global'] => ({ isEligible: false, reason })
  if (readEditedFile(skillPath(project.helix, 'global', skill.name)) === readEditedFile(skill.path)) {
    return refuse('It is the global text already.')
  }
  const promotion = presentPromotion(arena)
  if (!promotion) return refuse('Its present text has not won a tournament here.')
  if (promotion.isInDoubt) return refuse('Revised scores no longer bear out its promotion.')

  const scores = baselineSessions(arena).flatMap(({ score }) => score ?? [])
  const needed = project.config.gates.tier3_min_sessions
  if (scores.length < needed) {
    return refuse(
      `It has had ${scores.length} of the ${plural(needed, 'session')} that it needs after its promotion.`,
    )
  }
  const { baselineMean, eValue, pairs } = arena.evidenceOn(promotion.entrant)
  const before = baselineMean ?? 0
  const since = `${plural(scores.length, 'session')} since scored ${mean(scores).toFixed(2)}, against ${before.toFixed(2)} for the text that it replaced.`
  if (mean(scores) < before + project.config.evolution.margin_delta)
    return refuse(`It has not held up: ${since}`)
  const win = `It won with an e-value of ${eValue.toFixed(1)} over ${plural(pairs, 'pair')}`
  return { isEligible: true, reason: `${win}, and ${since}` }
}

/** Copies the skill to the global folder, and archives what was there. Gives the new file and the evidence. */
export function promoteToGlobal(helix: Helix, skill: string): { path: string; reason: string } {
  return withArena(openProject(helix), skill, (arena) => {
    const { isEligible, reason } = globalEligibility(arena)
    if (!isEligible) throw new HelmError('wrong_state', `${skill} can't go to all projects. ${reason}`)
    const path = skillPath(helix, 'global', skill)
    const content = readFileSync(arena.skill.path)
    const note = `Replaced from ${helix.root}`
    const shared = sharedBy(helix)
    withVersions(shared, skill, (state) => {
      copyOwnFiles(arena.skill.path, path)
      replaceSkill(shared, skill, state, { from: path, content, replacedBy: 'promotion', note })
    })
    return { path, reason }
  })
}

export function rollBackGlobal(helix: Helix, skill: string, version?: number): SkillVersion {
  if (!isSkillName(skill)) throw new HelmError('invalid_input', `A skill's name is ${NAME_RULE}.`)
  const shared = sharedBy(helix)
  const folder = dirname(skillPath(helix, 'global', skill))
  return withVersions(shared, skill, (state) => {
    if (state.versions.length > 0) return restoreVersion(shared, skill, state, version)
    if (!isFolder(folder)) throw new HelmError('not_found', `There is no global skill "${skill}".`)
    const cause = `The global ${skill} has no earlier version.`
    throw new HelmError('wrong_state', `${cause} To take it from all projects, move ${folder} away.`)
  })
}

/** The global folder is laid out like a project's, with a lock and versions of its own. */
function sharedBy(helix: Helix): Helix {
  return { ...helix, folder: helix.globalFolder }
}
