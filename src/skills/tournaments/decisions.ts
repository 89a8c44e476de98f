import { HelmError } from '../../protocol/errors.ts'
import { plural } from '../../protocol/text.ts'
import type { Decision, SkillVersion } from '../../protocol/tournaments.ts'
import { isSkillName } from '../contracts/contract.ts'
import { loadCatalog } from '../contracts/load.ts'
import { withBody } from '../contracts/skill-text.ts'
import { readEditedFile } from '../store/files.ts'
import { type Helix, skillPath } from '../store/helix.ts'
import { type Arena, withArena } from './arena.ts'
import { openProject, requireSkill } from './project.ts'
import { readState } from './state.ts'
import type { Entrant } from './tournament.ts'
import { copyOwnFiles, replaceSkill, restoreVersion, withVersions } from './versions.ts'

/** Archives the losers and, if asked, promotes a winner. Tells of every variant that was under test. */
export function evaluate(arena: Arena, promotes: boolean): Decision[] {
  for (const entrant of arena.entrants) {
    const verdict = arena.verdictOn(entrant)
    if (verdict === 'worse' || verdict === 'gave_up') arena.retire(entrant, verdict)
  }
  const { winner } = arena
  if (winner && promotes) crown(arena, winner)
  const staying = arena.entrants.map((entrant) => ({
    skill: arena.skill.name,
    variant: entrant.variant,
    state: arena.verdictOn(entrant),
    evidence: arena.evidenceOn(entrant),
  }))
  return [...arena.decisions, ...staying]
}

/** Makes a variant that has won the baseline. Without a name, the one with the strongest evidence. */
export function promoteVariant(helix: Helix, skill: string, variant?: string): Decision {
  return withArena(openProject(helix), skill, (arena) => {
    const entrant = findEntrant(arena, variant)
    if (arena.verdictOn(entrant) === 'won') return crown(arena, entrant)
    const { eValue, threshold, pairs } = arena.evidenceOn(entrant)
    const cause =
      eValue >= threshold
        ? 'its gain is below evolution.margin_delta'
        : `after ${plural(pairs, 'pair')} its e-value is ${eValue.toFixed(1)}, and it needs ${threshold}`
    throw new HelmError('wrong_state', `${skill}/${entrant.variant} has not won: ${cause}.`)
  })
}

/** Takes a variant out of its tournament, whatever its evidence. Without a name, the winner or the only one. */
export function vetoVariant(helix: Helix, skill: string, variant?: string): Decision {
  return withArena(openProject(helix), skill, (arena) => arena.retire(findEntrant(arena, variant), 'vetoed'))
}

/** Restores an earlier file, and archives the present one, which need not be a sound skill. */
export function rollBack(helix: Helix, skill: string, version?: number): SkillVersion {
  const hasVersions = isSkillName(skill) && readState(helix, skill).versions.length > 0
  if (!hasVersions) requireSkill(loadCatalog(helix), skill)
  return withVersions(helix, skill, (state) => restoreVersion(helix, skill, state, version))
}

function crown(arena: Arena, winner: Entrant): Decision {
  const { skill, state, project } = arena
  const content = withBody(readEditedFile(skill.path) ?? '', winner.body)
  const note = `Replaced by ${winner.variant}`
  copyOwnFiles(skill.path, skillPath(project.helix, 'project', skill.name))
  replaceSkill(project.helix, skill.name, state, { from: skill.path, content, replacedBy: 'promotion', note })
  const decision = arena.retire(winner, 'promoted')
  for (const entrant of arena.entrants) arena.retire(entrant, 'outrun')
  return decision
}

function findEntrant({ skill, entrants, winner, pending }: Arena, name: string | undefined): Entrant {
  const obvious = winner ?? (entrants.length === 1 ? entrants[0] : undefined)
  const entrant = name === undefined ? obvious : entrants.find(({ variant }) => variant === name)
  if (entrant) return entrant
  if (pending.some((variant) => variant.name === name)) {
    throw new HelmError('wrong_state', `${skill.name}/${name} is not under test: it waits for approval.`)
  }
  if (entrants.length === 0) throw new HelmError('wrong_state', `${skill.name} has no variant under test.`)
  const cause =
    name === undefined ? `No variant of ${skill.name} has won` : `${skill.name}/${name} is not under test`
  const names = entrants.map(({ variant }) => `${skill.name}/${variant}`).join(', ')
  throw new HelmError('wrong_state', `${cause}. Under test: ${names}.`)
}
