import { roundCost } from '../../evidence/attempts.ts'
import { groupBy } from '../../platform/group-by.ts'
import type { Breakdown, Figure, Figures, Rate, Worker } from '../../protocol/insights.ts'
import { median, sum } from '../../protocol/numbers.ts'
import type { Verdict } from '../verdict.ts'
import type { History } from './histories.ts'

/** For an interval of 95%. */
const Z = 1.96

type FirstTry = NonNullable<History['firstTry']>

/** A first try stays with whoever made it, even when another took the Item over. */
export function breakDown(histories: History[]): Breakdown {
  const tries = histories.flatMap(({ firstTry }) => firstTry ?? [])
  const keyOf = ({ worker }: { worker: Worker }): string => `${worker.agent} ${worker.model ?? ''}`
  const historiesByWorker = groupBy(histories, keyOf)
  const triesByWorker = groupBy(tries, keyOf)
  const workers = new Map([...histories, ...tries].map((entry) => [keyOf(entry), entry.worker]))
  return {
    total: figuresOf(histories, tries),
    workers: [...workers]
      .map(([key, worker]) => ({
        ...worker,
        ...figuresOf(historiesByWorker.get(key) ?? [], triesByWorker.get(key) ?? []),
      }))
      .sort((one, other) => other.items - one.items),
  }
}

function figuresOf(histories: History[], tries: FirstTry[]): Figures {
  const withVerdict = (wanted: Verdict): History[] => histories.filter(({ verdict }) => verdict === wanted)
  const countTries = (wanted: FirstTry['result']): number =>
    tries.filter(({ result }) => result === wanted).length
  const merged = withVerdict('merged')
  const decided = [...merged, ...withVerdict('rejected')]
  const failed = withVerdict('open').filter(({ status }) => status === 'failed')
  // Siblings that were not kept are part of what a merge costs. Done with no merge may have been merged unseen.
  const paidFor = [...decided, ...withVerdict('set_aside').filter(({ status }) => status !== 'done')]
  const priced = paidFor.filter(({ costUsd }) => costUsd !== null)
  return {
    items: histories.length,
    open: withVerdict('open').length - failed.length,
    failed: failed.length,
    setAside: withVerdict('set_aside').length,
    unchecked: countTries('unchecked'),
    unpriced: paidFor.length - priced.length,
    firstPassRate: rateOf(countTries('passed'), countTries('passed') + countTries('missed')),
    mergeRate: rateOf(merged.length, decided.length),
    costPerMergeUsd: costPerMerge(priced),
    medianWorkMs: medianOf(histories.flatMap(({ workMs }) => workMs ?? [])),
    medianTimeToMergeMs: medianOf(merged.flatMap(({ timeToMergeMs }) => timeToMergeMs ?? [])),
  }
}

function costPerMerge(priced: History[]): Figure {
  const sample = sum(priced.map(({ merges }) => merges))
  const spent = sum(priced.map(({ costUsd }) => costUsd ?? 0))
  return { value: sample > 0 ? roundCost(spent / sample) : null, sample }
}

function rateOf(count: number, sample: number): Rate {
  if (sample === 0) return { value: null, count, sample, interval: null }
  const centre = (count + Z ** 2 / 2) / (sample + Z ** 2)
  const reach = (Z * Math.sqrt((count * (sample - count)) / sample + Z ** 2 / 4)) / (sample + Z ** 2)
  const low = count === 0 ? 0 : centre - reach
  const high = count === sample ? 1 : centre + reach
  return { value: count / sample, count, sample, interval: [low, high] }
}

function medianOf(values: number[]): Figure {
  return { value: values.length > 0 ? median(values) : null, sample: values.length }
}
