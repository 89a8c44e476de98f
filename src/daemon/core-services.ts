import { AgentAvailability } from '../agents/availability.ts'
import { Dispatcher } from '../delivery/dispatcher.ts'
import { PullRequestLinks } from '../delivery/links.ts'
import { PullMerger } from '../delivery/merge-pull.ts'
import { Looks } from '../delivery/watch/looks.ts'
import { PullProgress } from '../delivery/watch/progress.ts'
import { PullRepairs } from '../delivery/watch/repairs.ts'
import { PullWatcher } from '../delivery/watch/watcher.ts'
import { Attempts } from '../evidence/attempts.ts'
import { Checkpoints } from '../evidence/checkpoints/checkpoints.ts'
import { Timeline } from '../evidence/timeline.ts'
import { Inbox } from '../intake/inbox.ts'
import { Passes } from '../intake/passes/passes.ts'
import { Poller } from '../intake/poller.ts'
import { SourceComments } from '../intake/source-comments.ts'
import { TaskReader } from '../intake/task-reader.ts'
import { Trackers } from '../intake/trackers.ts'
import { ItemLocks } from '../items/locks.ts'
import { Items } from '../items/store.ts'
import { Knowledge } from '../knowledge/knowledge.ts'
import { skillsFor } from '../learning/skills/supply.ts'
import { createPlanImports, type PlanImports } from '../planning/import/plan-imports.ts'
import { Planner } from '../planning/planner.ts'
import { Questions } from '../planning/questions.ts'
import { Readiness } from '../planning/readiness.ts'
import { Releases } from '../planning/releases.ts'
import { Spawners } from '../planning/spawners/registry.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import type { Database } from '../platform/database.ts'
import type { Log } from '../platform/log.ts'
import { Outbox } from '../platform/outbox.ts'
import { Signal } from '../platform/signal.ts'
import { Timers } from '../platform/timers.ts'
import { Profiles } from '../profiles/profiles.ts'
import { Projects } from '../projects/projects.ts'
import type { DaemonInfo, FeatureEvent, PushedEvent } from '../protocol/daemon.ts'
import { SiblingKeeper } from '../review/keeper.ts'
import { Reviews } from '../review/reviews.ts'
import { ReviewStore } from '../review/store.ts'
import { Cleanup } from '../runs/cleanup.ts'
import { RunCommands } from '../runs/commands.ts'
import { Conclusions } from '../runs/conclusion.ts'
import { AgentHolds } from '../runs/holds.ts'
import { ItemPresenter } from '../runs/presenter.ts'
import { Queue } from '../runs/queue.ts'
import { Runner } from '../runs/runner.ts'
import { Placement } from '../runs/workers/placement.ts'
import { WorkerPool } from '../runs/workers/pool.ts'
import { Terminals } from '../terminals/terminals.ts'
import { Credentials } from './access/credentials.ts'
import { createGovernance, type Governance } from './governance.ts'
import { createSolver } from './solvers.ts'

/** What the process provides before any feature exists. */
export interface Foundation {
  dataFolder: string
  database: Database
  config: ConfigFile
  log: Log
  controlToken: string
  info(): DaemonInfo
  warnings(): string[]
  /** Runs go on. With `restart`, the service manager starts the daemon again. */
  exit(how: 'stop' | 'restart'): void
}

export interface CoreServices extends Foundation {
  /** Tells clients of a change, once the caller's transaction is committed. */
  announce(event: FeatureEvent): void
  announced: Signal<FeatureEvent>
  attempts: Attempts
  availability: AgentAvailability
  checkpoints: Checkpoints
  cleanup: Cleanup
  commands: RunCommands
  credentials: Credentials
  dispatcher: Dispatcher
  governance: Governance
  inbox: Inbox
  items: Items
  keeper: SiblingKeeper
  knowledge: Knowledge
  locks: ItemLocks
  merger: PullMerger
  outbox: Outbox
  passes: Passes
  planImports: PlanImports
  planner: Planner
  poller: Poller
  presenter: ItemPresenter
  profiles: Profiles
  projects: Projects
  questions: Questions
  queue: Queue
  reader: TaskReader
  readiness: Readiness
  releases: Releases
  repairs: PullRepairs
  reviews: Reviews
  reviewStore: ReviewStore
  runner: Runner
  spawners: Spawners
  terminals: Terminals
  timeline: Timeline
  timers: Timers
  /** Each open window of the app listens, whichever Profile it shows. */
  toWindows: Signal<PushedEvent>
  watcher: PullWatcher
  workers: WorkerPool
}

/** Builds all that the automation rests on, from the bottom up. */
export function createCore(foundation: Foundation): CoreServices {
  const { dataFolder, database, config, log } = foundation
  const timers = new Timers(database, log)
  const outbox = new Outbox(database, timers)
  const announced = new Signal<FeatureEvent>()
  const announce = (event: FeatureEvent): void => database.afterCommit(() => announced.emit(event))
  const availability = new AgentAvailability()

  const profiles = new Profiles(database, config)
  const items = new Items(database)
  const locks = new ItemLocks()
  const attempts = new Attempts(database, dataFolder)
  const credentials = new Credentials({
    ...foundation,
    items,
    attempts,
    terminals: (): Terminals => terminals,
  })

  const timeline = new Timeline(database)
  const checkpoints = new Checkpoints({ ...foundation, items })

  const governance = createGovernance({ ...foundation, timers, items, attempts, timeline, checkpoints })

  const knowledge = new Knowledge({ database, config, outbox, profiles, items, attempts, announce })

  const trackers = new Trackers(config, database)
  const passes = new Passes({ items, config, timers, availability, dataFolder })
  const reader = new TaskReader({ items, trackers, passes, outbox, dataFolder })
  const inbox = new Inbox({ items, profiles, trackers, reader })
  const comments = new SourceComments({ items, trackers, config, outbox })
  const poller = new Poller({ ...foundation, profiles, timers, trackers, inbox, items, reader, comments })

  const links = new PullRequestLinks(items, (item, prUrl) => comments.announce(item, prUrl))
  const dispatcher = new Dispatcher({ items, attempts, config, outbox, links })

  const workers = new WorkerPool(foundation)
  const solver = createSolver({
    workers,
    agentVariables: (job) => ({
      HELM_URL: foundation.info().url,
      HELM_TOKEN: credentials.runToken(job.attemptId),
    }),
  })
  const holds = new AgentHolds({ database, timers, config, availability })
  const conclusions = new Conclusions({ items, attempts, holds, timers, dispatcher })
  const placement = new Placement({ pool: workers, config, holds, jobs: () => runner.jobs })
  const runner: Runner = new Runner({
    ...foundation,
    items,
    attempts,
    timeline,
    profiles,
    conclusions,
    knowledge,
    solver,
    placement,
    skillsFor,
    checkpoints,
  })
  const queue = new Queue({
    ...foundation,
    items,
    profiles,
    runner,
    holds,
    placement,
    locks,
    availability,
    knowledge,
    namer: passes,
  })
  const releases = new Releases({ items, timers, config, log })
  const commands = new RunCommands({
    releases,
    dataFolder,
    items,
    queue,
    runner,
    attempts,
    profiles,
    config,
    availability,
    namer: passes,
  })
  const repairs = new PullRepairs({ items, config, locks, runs: commands })
  const progress = new PullProgress({ items, attempts, runs: commands })
  const looks = new Looks({ items, config, links, progress, repairs })
  const watcher = new PullWatcher({ ...foundation, items, timers, looks })
  const merger = new PullMerger({ config, watcher, progress })
  const terminals = new Terminals({ ...foundation, profiles, items, timers, credentials })
  const spawners = new Spawners(dataFolder, config)
  const planner = new Planner({
    ...foundation,
    items,
    profiles,
    locks,
    namer: passes,
    knowledge,
    spawners,
    terminals,
  })
  const readiness = new Readiness(items, log)
  const questions = new Questions({ items, attempts, runner, terminals })
  const cleanup = new Cleanup({ items, locks, timers, config, dataFolder, knowledge, terminals })
  const presenter = new ItemPresenter({ items, attempts, timeline, queue, config, knowledge })
  const projects = new Projects(config, profiles, items)
  const planImports = createPlanImports({ ...foundation, items, profiles, projects })
  const reviewStore = new ReviewStore(database)
  const reviews = new Reviews({ reviewStore, commands })
  const keeper = new SiblingKeeper({ dispatcher, runner, locks, config })

  return {
    ...foundation,
    warnings: () => [
      ...foundation.warnings(),
      ...planImports.warnings(),
      ...terminals.warnings(),
      ...knowledge.warnings(),
    ],
    announce,
    announced,
    attempts,
    availability,
    checkpoints,
    cleanup,
    commands,
    credentials,
    dispatcher,
    governance,
    inbox,
    items,
    keeper,
    knowledge,
    locks,
    merger,
    outbox,
    passes,
    planImports,
    planner,
    poller,
    presenter,
    profiles,
    projects,
    questions,
    queue,
    reader,
    readiness,
    releases,
    repairs,
    reviews,
    reviewStore,
    runner,
    spawners,
    terminals,
    timeline,
    timers,
    toWindows: new Signal(),
    watcher,
    workers,
  }
}
