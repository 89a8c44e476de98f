import { availableParallelism, cpus, loadavg } from 'node:os'

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1]
}

/** Runs `measure` this many times, one after another, and gives what each returned. */
export async function sample(times, measure) {
  const values = []
  for (let index = 0; index < times; index++) values.push(await measure(index))
  return values
}

export function printMachine() {
  const load = loadavg()[0].toFixed(1)
  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}, load ${load}`)
}

export function median(values) {
  return percentile(values, 0.5)
}

export async function timed(work) {
  const startedAt = performance.now()
  await work()
  return performance.now() - startedAt
}

const rounded = (value) => value.toFixed(value < 1 ? 2 : Number(value < 20))

/** A miss is printed, and fails nothing. */
function verdictOn(value, unit, target) {
  return target ? `  target ${rounded(target)} ${unit}: ${value <= target ? 'met' : 'MISSED'}` : ''
}

export function printFigure(name, value, unit, target) {
  console.log(`${name.padEnd(52)} ${rounded(value)} ${unit}${verdictOn(value, unit, target)}`)
}

/** `target` is for the median. */
export function printTimes(name, times, target) {
  const [middle, p95, worst] = [0.5, 0.95, 1].map((share) => rounded(percentile(times, share)))
  const figures = `median ${middle} ms, p95 ${p95}, worst ${worst} (n = ${times.length})`
  console.log(`${name.padEnd(52)} ${figures}${verdictOn(median(times), 'ms', target)}`)
}

export function printTime(name, time) {
  console.log(`${name.padEnd(52)} ${time.toFixed(0)} ms (once)`)
}
