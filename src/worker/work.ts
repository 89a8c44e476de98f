import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { AgentAvailability } from '../agents/availability.ts'
import { CHANNELS, Connections, type RedisSettings } from '../execution/remote/redis.ts'
import { type Call, type Card, cardSchema, HEARTBEAT } from '../execution/remote/wire.ts'
import { BUILD_ID, VERSION } from '../platform/build-info.ts'
import { DAY, SECOND } from '../platform/clock.ts'
import { describeMissingProgram, findProgram, hideFromChildren } from '../platform/environment.ts'
import { parseJson } from '../platform/json.ts'
import { createLog, type Log } from '../platform/log.ts'
import { hideFromSandboxes } from '../platform/sandbox/secrets.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import { AGENT_LABELS } from '../protocol/labels.ts'
import { plural, truncate } from '../protocol/text.ts'
import { AGENT_NAMES, type AgentName } from '../protocol/values.ts'
import { redisSecretsOf } from '../protocol/workers.ts'
import { createAnswerer } from './answers.ts'
import { RepositoryCache } from './cache.ts'
import { openWorkerFolder } from './folder.ts'
import { Jobs } from './jobs.ts'
import { Tasks } from './tasks.ts'
import { watchForTwins } from './twins.ts'

const LOGIN_INTERVAL = 30 * SECOND
/** How long a stopping worker waits for a silent daemon to fetch its results. They keep until it is started again. */
const FETCH_PATIENCE = 10 * SECOND
const DRAIN_STEP = SECOND / 10
const REFUSED_LOGIN = /WRONGPASS|NOAUTH|certificate/i

export interface WorkerOptions extends RedisSettings {
  name: string
  labels: string[]
  concurrency: number
  folder: string
}

/** Runs a worker in this process, until it is told to stop. */
export async function work(options: WorkerOptions): Promise<void> {
  hideFromChildren(redisSecretsOf(options.redis))
  if (!findProgram('git')) {
    throw new HelmError('unavailable', `${describeMissingProgram('git')} A worker needs it.`)
  }
  const folder = await openWorkerFolder(options.folder)
  hideFromSandboxes([folder.root])
  const log = createLog(join(folder.root, 'logs'), true)
  process.on('unhandledRejection', (error) => log.error('Background work failed.', error))
  const cache = new RepositoryCache(folder.cache)
  const tasks = new Tasks({ folder, cache, log })
  const { name, labels, concurrency } = options
  const identity = { id: folder.workerId, name, labels, concurrency, version: VERSION, buildId: BUILD_ID }
  const availability = new AgentAvailability('start the worker')
  let agents = await findReadyAgents(availability)
  let connection = randomUUID()
  let state: Card['state'] = 'working'
  let calls = 0

  function announce(): Promise<boolean> {
    void claimIdentity()
    const holds = tasks.all.map(({ attemptId }) => attemptId).slice(0, 1_000)
    return connections.publish(
      CHANNELS.cards,
      cardSchema.parse({ ...identity, connection, agents, state, holds }),
    )
  }

  const report = createConnectionReporter(log)
  const connections: Connections = new Connections(options, () => {
    report(connections)
    connection = randomUUID()
    void announce()
  })
  const claimIdentity = watchForTwins(connections, identity, (twin) => {
    log.error(`The worker ${twin} has this one's identity, from a copy of its folder. Use a new --folder.`)
    process.exit(1)
  })
  const jobs = new Jobs(connections, folder.workerId, concurrency, (order) => tasks.accept(order))
  const answer = createAnswerer({ tasks, cache, hasJob: (attemptId) => jobs.has(attemptId) })
  connections.listen(CHANNELS.rollCall, announce)
  connections.listen(CHANNELS.callsTo(folder.workerId), async (message) => {
    const call = parseJson(message) as Call
    calls++
    const reply = await Promise.resolve(call)
      .then(answer)
      .then(
        (answer) => ({ answer }),
        (error) => ({ answer: null, error: truncate(messageOf(error), 2_000) }),
      )
    await connections.publish(CHANNELS.repliesTo(call.from), { id: call.id, ...reply })
  })

  setInterval(() => {
    connections.probe()
    void announce()
  }, HEARTBEAT)
  setInterval(async () => {
    agents = await findReadyAgents(availability)
  }, LOGIN_INTERVAL)
  setInterval(() => tasks.sweep(), DAY)
  void tasks.sweep()

  async function stop(): Promise<void> {
    const isFirst = state === 'working'
    state = 'stopping'
    void announce()
    if (isFirst) await drain(tasks, log, () => calls)
    state = 'gone'
    await Promise.race([Promise.allSettled([announce(), jobs.close()]), delay(SECOND)])
    log.info('Stopped.')
    process.exit(0)
  }
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, stop)

  log.info(
    `Worker ${name} (Helm ${VERSION}, pid ${process.pid}) offers ${plural(concurrency, 'slot')}, in ${folder.root}`,
  )
  if (labels.length > 0) log.info(`Labels: ${labels.join(', ')}`)
  const ready = agents.filter((agent) => agent !== 'command').map((agent) => AGENT_LABELS[agent])
  if (ready.length > 0) log.info(`Agents: ${ready.join(', ')}`)
  else log.warn('No agent is installed and logged in here, so it takes only work for the "command" agent.')
}

async function findReadyAgents(availability: AgentAvailability): Promise<AgentName[]> {
  // The command agent's command comes with each job.
  const problems = await Promise.all(AGENT_NAMES.map((agent) => availability.findProblem(agent, null, 'any')))
  return AGENT_NAMES.filter((_, index) => problems[index] === null)
}

/** Tells of each change once. A login that has never worked will not begin to, so that ends the worker. */
function createConnectionReporter(log: Log): (connections: Connections) => void {
  let last: string | null | undefined
  let hasConnected = false
  return ({ problem, address, hasFailed }) => {
    if (problem === last || (problem && !hasFailed)) return
    last = problem
    if (problem === null) {
      hasConnected = true
      return log.info(`Connected to Redis at ${address}`)
    }
    if (hasConnected || !REFUSED_LOGIN.test(problem)) return log.warn(`${problem} Trying again.`)
    log.error(`${problem} Check the password in the address, and --ca-file for TLS.`)
    process.exit(1)
  }
}

async function drain(tasks: Tasks, log: Log, countCalls: () => number): Promise<void> {
  const countRuns = (): number => tasks.all.filter((task) => task.isRunning).length
  if (countRuns() > 0) {
    log.info(
      `Stopping after ${plural(countRuns(), 'run')}. Another signal stops at once, and leaves them going.`,
    )
  }
  let idle = 0
  while (tasks.all.length > 0 && idle < FETCH_PATIENCE) {
    const calls = countCalls()
    await delay(DRAIN_STEP)
    // A large pack may be on its way, in either direction.
    idle = countRuns() > 0 || countCalls() > calls ? 0 : idle + DRAIN_STEP
  }
}
