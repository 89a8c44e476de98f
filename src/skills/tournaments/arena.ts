import { now } from '../../platform/clock.ts'
import { mean } from '../../protocol/numbers.ts'
import type { Skill } from '../../protocol/skills.ts'
import { type Decision, type Evidence, type Exit, TOURNAMENT_LIMITS } from '../../protocol/tournaments.ts'
import { loadCatalog } from '../contracts/load.ts'
import { readEditedFile } from '../store/files.ts'
import { withLock } from '../store/lock.ts'
import {
  admit,
  differencesOf,
  eValueOf,
  historyOf,
  thresholdOf,
  type Verdict,
  verdictOn,
} from './e-process.ts'
import { countPairs, type Observation, observe, presentPairs, uncountedPairs } from './pairs.ts'
import { type Project, requireSkill } from './project.ts'
import {
  archiveIfEnded,
  readArchive,
  readState,
  type SkillState,
  type Variant,
  variantPath,
  writeState,
} from './state.ts'
import { tiersOf } from './tiers.ts'
import {
  activeEntrants,
  type Entrant,
  isBaselineOf,
  leave,
  newTournament,
  type Pair,
  type Tournament,
} from './tournament.ts'

/** Runs short work on one skill's tournament under the lock, with scores and edits taken in, and saves changes. */
export function withArena<Value>(project: Project, name: string, work: (arena: Arena) => Value): Value {
  const { helix } = project
  return withLock(helix, () => {
    // Read again under the lock, or another process's promotion would look like a hand edit.
    const skill = requireSkill(loadCatalog(helix), name)
    const state = readState(helix, name)
    const before = JSON.stringify(state)
    const arena = new Arena(project, skill, state)
    arena.takeInScores()
    arena.takeInEdits()
    const value = work(arena)
    if (JSON.stringify(state) !== before) writeState(helix, name, state)
    return value
  })
}

/** One skill with its variants, and what the project's sessions say of them. */
export class Arena {
  readonly project: Project
  readonly skill: Skill
  readonly state: SkillState
  /** Each exit since it was opened. */
  readonly decisions: Decision[] = []

  constructor(project: Project, skill: Skill, state: SkillState) {
    this.project = project
    this.skill = skill
    this.state = state
  }

  get entrants(): Entrant[] {
    return activeEntrants(this.state.running)
  }

  get pending(): Variant[] {
    return this.state.variants.filter(({ state }) => state === 'pending')
  }

  /** Of those that have won, the one furthest above its threshold. */
  get winner(): Entrant | null {
    const lead = (entrant: Entrant): number =>
      (historyOf(entrant, this.#presentPairs(entrant)).at(-1) ?? 1) / thresholdOf(entrant)
    const winners = this.entrants.filter((entrant) => this.verdictOn(entrant) === 'won')
    return winners.sort((one, other) => lead(other) - lead(one))[0] ?? null
  }

  archive(limit: number): Tournament[] {
    return readArchive(this.project.helix, this.skill.name, this.state, limit)
  }

  /** As its file has it now. Empty when that is gone. */
  bodyOf(variant: string): string {
    const text = readEditedFile(variantPath(this.project.helix, this.skill.name, variant))
    return (text ?? '').trim()
  }

  verdictOn(entrant: Entrant): Verdict {
    return verdictOn(entrant, this.#presentPairs(entrant), this.project.config.evolution.margin_delta)
  }

  evidenceOn(entrant: Entrant): Evidence {
    if (entrant.exit) return entrant.exit.evidence
    const pairs = this.#presentPairs(entrant)
    const history = historyOf(entrant, pairs)
    const isFull = pairs.length === TOURNAMENT_LIMITS.pairs
    const tiers = tiersOf(differencesOf(pairs), this.project.config)
    const meanOf = (arm: 'baseline' | 'variant'): number | null =>
      pairs.length > 0 ? mean(pairs.map((pair) => pair[arm])) : null
    return {
      pairs: pairs.length,
      waitingPairs: isFull ? 0 : uncountedPairs(entrant, this.#observe(this.state.running)).length,
      baselineMean: meanOf('baseline'),
      variantMean: meanOf('variant'),
      eValue: history.at(-1) ?? 1,
      threshold: thresholdOf(entrant),
      history,
      tiers,
      tier: tiers.findLast(({ result }) => result === 'better')?.tier ?? 0,
    }
  }

  /** For a promoted variant, the e-value of the pairs that decided it, if their scores no longer bear it out. */
  revisedEValue(tournament: Tournament, entrant: Entrant): number | null {
    if (entrant.exit?.reason !== 'promoted') return null
    const eValue = eValueOf(differencesOf(presentPairs(entrant, this.#observe(tournament))))
    return eValue < thresholdOf(entrant) ? eValue : null
  }

  enter(variant: Variant): Entrant {
    const { state, skill } = this
    const joinedAt = now()
    state.running ??= newTournament(`${skill.name}#${state.archived + 1}`, skill, joinedAt)
    const newcomer = {
      variant: variant.name,
      rationale: variant.rationale,
      body: this.bodyOf(variant.name),
      joinedAt,
    }
    variant.state = 'entered'
    return admit(state.running, newcomer)
  }

  retire(entrant: Entrant, reason: Exit): Decision {
    const { state, skill } = this
    const evidence = this.evidenceOn(entrant)
    if (state.running) leave(state.running, entrant, { reason, at: now(), evidence })
    archiveIfEnded(this.project.helix, skill.name, state)
    const variant = state.variants.find(({ name }) => name === entrant.variant)
    if (variant && (reason === 'edited' || reason === 'baseline_changed')) variant.state = 'pending'
    const decision = { skill: skill.name, variant: entrant.variant, state: reason, evidence }
    this.decisions.push(decision)
    return decision
  }

  takeInScores(): void {
    const observations = this.#observe(this.state.running)
    for (const entrant of this.entrants) countPairs(entrant, observations)
  }

  /** Evidence is about two texts, and does not pass to an edit of either. */
  takeInEdits(): void {
    const { running } = this.state
    for (const entrant of this.entrants) {
      if (running && !isBaselineOf(running, this.skill)) this.retire(entrant, 'baseline_changed')
      else if (this.bodyOf(entrant.variant) !== entrant.body) this.retire(entrant, 'edited')
    }
  }

  #presentPairs(entrant: Entrant): Pair[] {
    return presentPairs(entrant, this.#observe(this.state.running))
  }

  /** A history that was moved away leaves sessions whose tournament had the same id, so the time counts too. */
  #observe(tournament: Tournament | null): Observation[] {
    if (!tournament) return []
    const records = this.project.records.filter(({ startedAt }) => startedAt >= tournament.startedAt)
    return observe(records, this.skill.name, tournament.id, Date.now())
  }
}
