import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { Redis } from 'ioredis'
import { onTestFinished } from 'vitest'
import { freePort } from '../fakes/http.ts'
import { afterFile } from './after-file.ts'
import { NO_GIT_UPKEEP, ROOT, read, Sandbox, write } from './sandbox.ts'
import { startHelm } from './setup.ts'
import { until } from './wait.ts'

export const REDIS_PASSWORD = 'p@ss/word-of-the-test-redis'

async function end(process, signal = 'SIGKILL') {
  process?.child.kill(signal)
  return process?.done
}

/** A copy of Helm with no packages in its node_modules, and so with no SQLite. */
function copyHelm(folder) {
  const filter = (path) => !/\/dist\/(app|extension)$/.test(path)
  for (const part of ['bin', 'dist'])
    cpSync(join(ROOT, part), join(folder, part), { recursive: true, filter })
  return folder
}

let installed = null

/** One copy for a file's tests, so that only the first worker has to fill its code cache. */
function sharedInstall() {
  if (installed) return installed
  const box = new Sandbox()
  afterFile(() => {
    installed = null
    box.remove()
  })
  installed = copyHelm(box.path('helm'))
  return installed
}

/** A real redis-server on loopback that saves nothing unasked, and real workers, all in the sandbox of a Helm. */
export class Crew {
  workers = []
  #helm
  #redis

  constructor(helm) {
    this.#helm = helm
  }

  get url() {
    return `redis://:${encodeURIComponent(REDIS_PASSWORD)}@127.0.0.1:${this.port}`
  }

  /** Again on the same port, after a kill. `settings` gives its own way to listen. */
  async startRedis(settings = (port) => ['--port', port]) {
    const { box } = this.#helm
    this.port ??= await freePort()
    const args = ['--bind', '127.0.0.1', '--save', '', '--dir', box.root, '--requirepass', REDIS_PASSWORD]
    const redis = box.spawn(process.env.HELM_TEST_REDIS, [...args, ...settings(String(this.port))])
    this.#redis = redis
    await until(
      () => redis.output.stdout.includes('Ready to accept connections'),
      () => redis.output.stdout + redis.output.stderr,
    )
    return this
  }

  killRedis() {
    return end(this.#redis)
  }

  /** Runs `use` with a connection of the test's own. */
  async withRedis(use) {
    const redis = new Redis(this.url)
    try {
      return await use(redis)
    } finally {
      redis.disconnect()
    }
  }

  /** An install in which each key of `changes` reads as its value. */
  alteredInstall(changes) {
    const install = copyHelm(this.#helm.box.path('altered-install'))
    const bundles = readdirSync(join(install, 'dist')).filter((name) => /\.c?js$/.test(name))
    for (const [from, to] of Object.entries(changes)) {
      const paths = bundles
        .map((name) => join(install, 'dist', name))
        .filter((path) => read(path).includes(from))
      if (paths.length === 0) throw new Error(`No bundle has ${from}`)
      for (const path of paths) write(path, read(path).replaceAll(from, to))
    }
    return install
  }

  /** Its home is its own, but for the scripted agent's scripts, gates and records, which the test shares. */
  homeOf(name) {
    const { box } = this.#helm
    const home = box.path(`home-of-${name}`)
    if (existsSync(home)) return home
    write(join(home, '.gitconfig'), NO_GIT_UPKEEP)
    for (const shared of ['agent', 'gates', 'runs']) {
      mkdirSync(join(box.home, shared), { recursive: true })
      symlinkSync(join(box.home, shared), join(home, shared))
    }
    return home
  }

  /** With a name that was used before, it is that worker started again. */
  spawnWorker(name, { args = [], env = {}, url = this.url, install = sharedInstall() } = {}) {
    const home = this.homeOf(name)
    const command = [join(install, 'bin/helm.js'), 'worker', '--redis', url, '--name', name, ...args]
    const running = this.#helm.box.spawn(process.execPath, command, {
      cwd: home,
      env: { HOME: home, ...env },
    })
    const worker = {
      ...running,
      name,
      home,
      kill: (signal) => end(running, signal),
      /** What it keeps in one of its folders. */
      files: (folder) => readdirSync(join(home, '.helm-worker', folder)),
    }
    this.workers.push(worker)
    return worker
  }

  async startWorker(name, options) {
    const worker = this.spawnWorker(name, options)
    await until(
      () => worker.output.stdout.includes('Connected to Redis'),
      () => worker.output.stdout + worker.output.stderr,
    )
    return worker
  }

  /** As the daemon sees them. */
  async list() {
    return (await this.#helm.get('/status')).queue.workers.list
  }

  /** Waits until the daemon sees exactly these. */
  seen(...names) {
    const present = async () => (await this.list()).map(({ name }) => name).join()
    return until(async () => (await present()) === names.join(), present)
  }

  async stop() {
    await Promise.all([...this.workers.map((worker) => worker.kill()), this.killRedis()])
  }
}

/** A Helm whose Items go to workers, with Redis running and no worker yet. */
export async function startHelmWithCrew({ prepare, solver, lostAfterSeconds = 60, ...options } = {}) {
  let crew
  const helm = await startHelm({
    ...options,
    async prepare(helm) {
      crew = await new Crew(helm).startRedis()
      onTestFinished(() => crew.stop())
      helm.configure({
        ...JSON.parse(read(helm.configPath)),
        solver: { type: 'worker', displayName: { enabled: false }, ...solver },
        workers: { redis: crew.url, lostAfterSeconds },
      })
      await prepare?.(helm)
    },
  })
  return { helm, crew }
}
