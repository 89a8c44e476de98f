// The one way in for `npm start`, `npm test`, `npm run dev` and `prepare`. It runs before anything is
// installed, so it and its helpers import nothing but Node.
import { ensureAddon } from './bootstrap/addon.mjs'
import { ensureBuild } from './bootstrap/build.mjs'
import { ensureDependencies } from './bootstrap/dependencies.mjs'
import { checkNodeVersion, isCheckout, Stop } from './bootstrap/shell.mjs'
import { demo, start } from './bootstrap/start.mjs'

/** An installed package comes built, and npm has fetched what it needs. */
async function installAndBuild() {
  if (!isCheckout()) return
  await ensureDependencies()
  await ensureBuild()
}

async function getReady() {
  await installAndBuild()
  await ensureAddon()
}

/** @type {Record<string, (args: string[]) => Promise<number | void>>} */
const TASKS = {
  addon: ensureAddon,
  prepare: installAndBuild,
  ready: getReady,

  async start(args) {
    await getReady()
    return args.includes('--demo') ? demo(args.filter((arg) => arg !== '--demo')) : start(args)
  },

  async dev(args) {
    await getReady()
    return (await import('./dev.mjs')).develop(args)
  },

  async check() {
    await getReady()
    return (await import('./test/run.mjs')).runChecks()
  },

  async docs(args) {
    await getReady()
    return (await import('./reference/run.mjs')).runReferences(args)
  },

  async chaos(args) {
    await getReady()
    return (await import('./test/run.mjs')).runChaos(args)
  },

  async bench(args) {
    await getReady()
    return (await import('./test/run.mjs')).runBenchmarks(args)
  },

  async screenshots(args) {
    await getReady()
    return (await import('./test/run.mjs')).takeScreenshots(args)
  },

  async test(args) {
    await getReady()
    return (await import('./test/run.mjs')).runTests(args)
  },
}

try {
  checkNodeVersion()
  const [name = '', ...args] = process.argv.slice(2)
  const task = TASKS[name]
  if (!task) throw new Stop(`Name a task: ${Object.keys(TASKS).join(', ')}.`)
  process.exitCode = (await task(args)) ?? 0
} catch (error) {
  if (!(error instanceof Stop)) throw error
  console.error(`Error: ${error.message}`)
  process.exitCode = 1
}
