import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { CACHE, ROOT, run, say } from '../bootstrap/shell.mjs'
import { runReferences } from '../reference/run.mjs'
import { ensureTestTools, NO_TOOLS } from './tools.mjs'

const CHECKS = [
  ['biome', 'ci', '--error-on-warnings'],
  ['tsc'],
  ['tsc', '--project', 'src/extension'],
  ['tsc', '--project', 'src/app'],
  ['depcruise', 'src'],
  ['knip'],
]

const QUICK_PROJECTS = ['unit', 'daily']
const ISOLATED_PROJECTS = [...QUICK_PROJECTS, 'full']

/** @param {string} name */
const tool = (name) => join(ROOT, 'node_modules/.bin', name)

/** Every check runs, so that one pass shows all that is wrong. Each keeps only one core busy, so they run together. */
export async function runChecks() {
  const codes = await Promise.all([
    ...CHECKS.map(([name = '', ...args]) => report([name, ...args].join(' '), run(tool(name), args))),
    report('docs/reference', runReferences(['--check'])),
  ])
  return codes.every((code) => code === 0) ? 0 : 1
}

/**
 * @param {string} name
 * @param {Promise<number>} check
 */
async function report(name, check) {
  const code = await check
  say(`${name}: ${code === 0 ? 'passed' : 'failed'}`)
  return code
}

/**
 * With no arguments: the checks, then every suite. `--quick` leaves out the checks and the slow suites, and
 * anything else goes to Vitest.
 * @param {string[]} args
 */
export async function runTests(args) {
  if (args.length === 0) return runEverything()
  const isQuick = args.includes('--quick')
  const env = isQuick ? environmentWith(NO_TOOLS) : await equippedEnvironment()
  const filters = args.filter((arg) => arg !== '--quick')
  if (filters.some((filter) => filter.includes('test/package'))) return runVitest(['package'], filters, env)
  return runVitest(isQuick ? QUICK_PROJECTS : ISOLATED_PROJECTS, filters, env, await findIsolation())
}

/** What mostly waits for the registry goes on beside what keeps the processor busy. */
async function runEverything() {
  const [failed, env] = await Promise.all([runChecks(), equippedEnvironment()])
  if (failed) return 1
  const folder = mkdtempSync(join(tmpdir(), 'helm-package-'))
  const log = join(folder, 'log')
  const output = openSync(log, 'w')
  try {
    const codes = await Promise.all([
      runVitest(ISOLATED_PROJECTS, [], env, await findIsolation()),
      // Installing the package needs the registry, so this suite runs outside the namespace. It starts no real agent.
      runVitest(['package'], [], env, [], ['ignore', output, output]),
    ])
    process.stdout.write(readFileSync(log))
    return Math.max(...codes)
  } finally {
    closeSync(output)
    rmSync(folder, { recursive: true })
  }
}

/**
 * One at a time, so that no benchmark slows another.
 * @param {string[]} args for Vitest
 */
export async function runBenchmarks(args) {
  const options = [...args, '--no-file-parallelism', '--disable-console-intercept']
  // The app is measured in the browser that people use.
  const env = { ...(await equippedEnvironment()), HELM_TEST_HEADLESS_SHELL: '' }
  return runVitest(['bench'], options, env, await findIsolation())
}

/**
 * The chaos test at full size.
 * @param {string[]} args
 */
export function runChaos(args) {
  const { values } = parseArgs({
    args,
    options: {
      seed: { type: 'string', default: '1' },
      items: { type: 'string', default: '200' },
      kills: { type: 'string', default: '120' },
    },
  })
  process.env.HELM_CHAOS = JSON.stringify({
    seed: Number(values.seed),
    items: Number(values.items),
    kills: Number(values.kills),
  })
  return runTests(['test/full/chaos.test.ts'])
}

/**
 * Saves every screen in both themes to .dev/screens, and renews the README's pictures.
 * @param {string[]} args a pattern for the screens to take
 */
export function takeScreenshots([pattern = '']) {
  Object.assign(process.env, { HELM_SCREENSHOTS: join(ROOT, '.dev/screens'), HELM_SCREENS: pattern })
  return runTests(['test/screens'])
}

/**
 * @param {string[]} projects
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} env
 * @param {string[]} prefix
 * @param {import('node:child_process').StdioOptions} stdio
 */
function runVitest(projects, args, env, prefix = [], stdio = 'inherit') {
  const chosen = projects.flatMap((name) => ['--project', name])
  const [program = '', ...rest] = [...prefix, tool('vitest'), 'run', ...chosen, ...args]
  return run(program, rest, { env, stdio })
}

async function equippedEnvironment() {
  return environmentWith(await ensureTestTools({ cacheDir: CACHE, log: say }))
}

/** @param {Record<string, string>} tools */
function environmentWith(tools) {
  return {
    ...process.env,
    ...tools,
    // Inside the namespace an ordinary user looks like root, without root's powers.
    HELM_TEST_ROOT: process.getuid?.() === 0 ? 'true' : '',
  }
}

/** A command prefix that leaves the tests no network but loopback, where the system can make one. */
async function findIsolation() {
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user']
  const prefix = [
    'unshare',
    '--net',
    ...asRoot,
    'sh',
    '-c',
    'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"',
    'isolated',
  ]
  const [program = '', ...args] = prefix
  if ((await run(program, [...args, 'true'], { stdio: 'ignore' })) === 0) return prefix
  say(
    'No network namespace can be made here, so the tests share the network. They still call only their own fakes.',
  )
  return []
}
