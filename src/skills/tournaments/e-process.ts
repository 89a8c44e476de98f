import { mean } from '../../protocol/numbers.ts'
import { TOURNAMENT_LIMITS } from '../../protocol/tournaments.ts'
import { activeEntrants, type Entrant, type Pair, type Tournament } from './tournament.ts'

/** A bettor with no edge ever multiplies their stake by 20 in at most 1 game of 20, however often they look. */
const THRESHOLD = 20
const BETS = [0.1, 0.3, 0.5, 0.7]
/** A larger difference counts as this one, so that no single pair decides. */
const LARGEST_DIFFERENCE = 0.3

export type Verdict = 'testing' | 'won' | 'worse' | 'gave_up'

export function differencesOf(pairs: Pair[]): number[] {
  return pairs.map(({ baseline, variant }) => variant - baseline)
}

/** The evidence that the differences lean above 0, after each of them. */
function eValues(differences: number[]): number[] {
  const bettors = BETS.map((bet) => ({ bet, wealth: 1 }))
  return differences.map((difference) => {
    const payoff = Math.max(-1, Math.min(1, difference / LARGEST_DIFFERENCE))
    let total = 0
    for (const bettor of bettors) {
      bettor.wealth *= 1 + bettor.bet * payoff
      total += bettor.wealth
    }
    return total / bettors.length
  })
}

export function eValueOf(differences: number[]): number {
  return eValues(differences).at(-1) ?? 1
}

/**
 * The variant's e-value after each pair: the lower of that by the scores as counted and that by the `present` ones.
 * Only the first is one game, which the 5% holds for. Each change of a score would be a fresh try at the second.
 */
export function historyOf({ pairs }: Entrant, present: Pair[]): number[] {
  const counted = eValues(differencesOf(pairs))
  return eValues(differencesOf(present)).map((eValue, index) => Math.min(eValue, counted[index] ?? 0))
}

/** A whole number, so that what is shown is what decides. */
export function thresholdOf({ share }: Entrant): number {
  // Thirds don't add up exactly, which would make 60 into 61.
  return Math.ceil(Number((THRESHOLD / share).toFixed(6)))
}

export function verdictOn(entrant: Entrant, present: Pair[], margin: number): Verdict {
  const differences = differencesOf(present)
  const eValue = historyOf(entrant, present).at(-1) ?? 1
  if (eValue >= thresholdOf(entrant) && mean(differences) >= margin) return 'won'
  if (eValueOf(differences.map((difference) => -difference)) >= THRESHOLD) return 'worse'
  return present.length >= TOURNAMENT_LIMITS.pairs ? 'gave_up' : 'testing'
}

/**
 * Enters a variant from the next round on. The tournament has one stake, so the newcomer's share comes from the
 * others. What they have already lost of it can't be staked again, which keeps the 5% for all of them together.
 */
export function admit(
  tournament: Tournament,
  newcomer: Pick<Entrant, 'variant' | 'rationale' | 'body' | 'joinedAt'>,
): Entrant {
  const others = activeEntrants(tournament)
  let share = others.length === 0 ? 1 : 0
  for (const other of others) {
    const given = other.share / (others.length + 1)
    other.share -= given
    share += given * Math.min(1, eValueOf(differencesOf(other.pairs)))
  }
  const entrant = {
    ...newcomer,
    firstRound: tournament.rounds + 1,
    share,
    pairs: [],
    countedTo: 0,
    exit: null,
  }
  tournament.entrants.push(entrant)
  return entrant
}
