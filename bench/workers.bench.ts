import { test } from 'vitest'
import { until } from '../test/support/wait.ts'
import { startHelmWithCrew } from '../test/support/workers.ts'
import { printFigure, printMachine, timed } from './figures.ts'

const ITEMS = 24
const AGENT_SECONDS = 10
const TARGET = 2.5

/** From resuming the queue until every Item is in Review with its checks passed. */
async function finishWith(names) {
  const { helm, crew } = await startHelmWithCrew({ project: { verify: ['test -e work.txt'] } })
  await Promise.all(names.map((name) => crew.startWorker(name, { args: ['--concurrency', '2'] })))
  await crew.seen(...names)
  helm.agent(`sleep ${AGENT_SECONDS}; work`)
  for (let count = 0; count < ITEMS; count++) await helm.add({ run: 'queue' })
  const time = await timed(async () => {
    await helm.post('/queue/resume')
    const isIdle = ({ queue }) => queue.active + queue.pending === 0
    await until(async () => isIdle(await helm.get('/status')), undefined, 600_000)
  })
  const passed = (await helm.get('/items')).filter(({ verification }) => verification.state === 'passed')
  if (passed.length !== ITEMS) throw new Error(`Only ${passed.length} of ${ITEMS} Items passed.`)
  await Promise.all([crew.stop(), helm.kill()])
  return time / 1000
}

test(`${ITEMS} Items whose agents wait ${AGENT_SECONDS} s, on workers with two slots each`, async () => {
  printMachine()
  const one = await finishWith(['a'])
  const three = await finishWith(['a', 'b', 'c'])
  printFigure('one worker', one, 's')
  printFigure('three workers', three, 's', one / TARGET)
  console.log(`Three workers are ${(one / three).toFixed(2)} times as fast as one.`)
})
