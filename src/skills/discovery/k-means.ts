import { mean, sum } from '../../protocol/numbers.ts'
import { pick, type Random, seededRandom } from '../tournaments/random.ts'

type Vector = number[]

const MOST_CLUSTERS = 8
const STARTS = 4
const MOST_STEPS = 30
/** Below this silhouette, the points have no groups worth the name. */
const LEAST_SILHOUETTE = 0.15

/** Groups the points, as lists of their indexes, into the number of clusters that separates them best. */
export function cluster(points: Vector[]): number[][] {
  const random = seededRandom('k-means')
  const distances = points.map((one) => points.map((other) => Math.sqrt(squaredDistance(one, other))))
  let best = { groups: [points.map((_, index) => index)], silhouette: LEAST_SILHOUETTE }
  for (let count = 2; count <= Math.min(MOST_CLUSTERS, points.length / 3); count++) {
    for (let start = 0; start < STARTS; start++) {
      const groups = kMeans(points, firstCentres(points, count, random))
      const silhouette = silhouetteOf(groups, distances)
      if (silhouette > best.silhouette) best = { groups, silhouette }
    }
  }
  return best.groups
}

function kMeans(points: Vector[], first: Vector[]): number[][] {
  let groups = groupAround(points, first)
  for (let step = 0; step < MOST_STEPS; step++) {
    const centres = groups.map((group) => centreOf(group.map((index) => points[index] ?? [])))
    const next = groupAround(points, centres)
    if (next.join(';') === groups.join(';')) break
    groups = next
  }
  return groups
}

/** K-means++: a point is the likelier to be the next centre, the further it is from those so far. */
function firstCentres(points: Vector[], count: number, random: Random): Vector[] {
  const centres = [pick(points, random)]
  while (centres.length < count) {
    const weights = points.map((point) =>
      Math.min(...centres.map((centre) => squaredDistance(point, centre))),
    )
    let left = random() * sum(weights)
    const next = points.find((_, index) => {
      left -= weights[index] ?? 0
      return left < 0
    })
    if (!next) break
    centres.push(next)
  }
  return centres
}

function groupAround(points: Vector[], centres: Vector[]): number[][] {
  const groups = centres.map((): number[] => [])
  for (const [index, point] of points.entries()) {
    const distances = centres.map((centre) => squaredDistance(point, centre))
    groups[distances.indexOf(Math.min(...distances))]?.push(index)
  }
  return groups.filter((group) => group.length > 0)
}

/** From -1 to 1: how much nearer a point is, on average, to its own group than to the next. */
function silhouetteOf(groups: number[][], distances: number[][]): number {
  if (groups.length < 2) return 0
  const widths = groups.flatMap((own) =>
    own.map((index) => {
      if (own.length === 1) return 0
      const totalTo = (group: number[]): number => sum(group.map((other) => distances[index]?.[other] ?? 0))
      const within = totalTo(own) / (own.length - 1)
      const between = Math.min(
        ...groups.filter((group) => group !== own).map((group) => totalTo(group) / group.length),
      )
      return (between - within) / (Math.max(between, within) || 1)
    }),
  )
  return mean(widths)
}

function centreOf(points: Vector[]): Vector {
  return (points[0] ?? []).map((_, axis) => mean(points.map((point) => point[axis] ?? 0)))
}

function squaredDistance(one: Vector, other: Vector): number {
  return one.reduce((total, value, axis) => total + (value - (other[axis] ?? 0)) ** 2, 0)
}
