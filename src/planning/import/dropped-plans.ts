import { labelOf } from '../../items/item.ts'
import { now } from '../../platform/clock.ts'
import { groupBy } from '../../platform/group-by.ts'
import type { FileProblem } from '../../protocol/plan-import.ts'
import { findByPlanId } from './identity.ts'
import type { ImportDependencies } from './importer.ts'
import type { Placement } from './placement.ts'
import type { Plan, PlanLink } from './plan.ts'
import { type Arrival, addPlanItem } from './plan-items.ts'
import { PlanLinker, type PlanWithItem } from './plan-links.ts'
import { keepIf } from './trial.ts'

/** A file from the inbox folder that has been read and has a project. */
export interface DroppedPlan {
  plan: Plan
  links: PlanLink[]
  placement: Placement
}

/**
 * Makes an Item of each plan that can have all of its links, and says why the others can't.
 * An Item that lacked a link would look free to start, so its file waits instead.
 */
export function addDroppedPlans(dropped: DroppedPlan[], dependencies: ImportDependencies): FileProblem[] {
  const { database, items } = dependencies
  const problems = new Map<string, string>()
  for (const [profileId, ofProfile] of groupBy(dropped, ({ placement }) => placement.profileId)) {
    const arrival: Arrival = { database, store: items.of(profileId), origin: 'inbox', time: now() }
    let left = ofProfile
    while (left.length > 0) {
      const found = keepIf(
        database,
        () => tryAll(left, arrival),
        ({ size }) => size === 0,
      )
      if (found.size === 0) break
      spreadToLinkedFiles(found, left, arrival)
      for (const [file, reason] of found) problems.set(file, reason)
      left = left.filter(({ plan }) => !found.has(plan.file))
    }
  }
  return [...problems].map(([file, reason]) => ({ file, message: `${file}: ${reason}` }))
}

/** Gives the problem of each file that has one. */
function tryAll(dropped: DroppedPlan[], arrival: Arrival): Map<string, string> {
  const problems = new Map<string, string>()
  const added: (PlanWithItem & DroppedPlan)[] = []
  for (const entry of dropped) {
    const { plan, placement } = entry
    const known = findByPlanId(arrival.store, plan.id)
    if (known) {
      const holder = added.find(({ item }) => item.id === known.id)?.plan.file ?? labelOf(known)
      problems.set(
        plan.file,
        `${holder} has the id ${plan.id} already. Give this plan another, or delete the file.`,
      )
    } else {
      added.push({ ...entry, item: addPlanItem(plan, placement, arrival), isNew: true })
    }
  }
  const linker = new PlanLinker(added, arrival)
  linker.linkAll(added.flatMap(({ links }) => links))
  for (const { file, reason } of linker.dropped) if (!problems.has(file)) problems.set(file, reason)
  return problems
}

/** Without this, a chain of files would take one trial for each. */
function spreadToLinkedFiles(
  problems: Map<string, string>,
  dropped: DroppedPlan[],
  { store }: Arrival,
): void {
  const ends = dropped.flatMap(({ links }) =>
    links.flatMap(({ file, fromId, toId }) => [fromId, toId].map((name) => ({ file, name }))),
  )
  const mentions = groupBy(ends, ({ name }) => name.toLowerCase())
  const byId = groupBy(dropped, ({ plan }) => plan.id.toLowerCase())
  const plans = new Map(dropped.map(({ plan }) => [plan.file, plan]))
  // The loop also visits the files that it adds.
  for (const stuck of problems.keys()) {
    const id = plans.get(stuck)?.id.toLowerCase() ?? ''
    const isStillToBeHad =
      findByPlanId(store, id) || byId.get(id)?.some(({ plan }) => !problems.has(plan.file))
    for (const { file } of isStillToBeHad ? [] : (mentions.get(id) ?? [])) {
      if (!problems.has(file)) {
        problems.set(file, `it is linked with ${stuck}, and waits until that is imported.`)
      }
    }
  }
}
