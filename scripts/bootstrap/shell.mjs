import { execFile, spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'helm')

const TICK_SECONDS = 20

/** A failure that needs no stack trace. */
export class Stop extends Error {}

export function isCheckout() {
  return existsSync(join(ROOT, 'src'))
}

export function checkNodeVersion() {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number)
  if (major > 20 || (major === 20 && minor >= 19)) return
  throw new Stop(`Helm needs Node 20.19 or later, and this is ${process.versions.node}.`)
}

/**
 * Progress goes to stderr, since `npm pack` prints its result on stdout.
 * @param {string} text
 */
export function say(text) {
  console.error(`helm: ${text}`)
}

/**
 * Announces slow work, and shows that it is still going.
 * @param {string} label
 * @param {() => Promise<unknown>} work
 */
export async function withProgress(label, work) {
  const started = Date.now()
  const elapsed = () => `${Math.round((Date.now() - started) / 1000)} s`
  say(`${label}…`)
  const ticker = setInterval(() => say(`  still working (${elapsed()})`), TICK_SECONDS * 1000)
  try {
    await work()
    say(`  done (${elapsed()})`)
  } finally {
    clearInterval(ticker)
  }
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnOptions} [options]
 * @returns {Promise<number>} the exit code
 */
export function run(program, args, options = {}) {
  return new Promise((resolve) => {
    const child = spawn(program, args, { cwd: ROOT, stdio: 'inherit', ...options })
    child.on('error', () => resolve(127))
    child.on('close', (code) => resolve(code ?? 1))
  })
}

/**
 * Runs npm for this package alone, whatever flags the npm around it was given, such as --global or --dry-run.
 * @param {string[]} args
 * @param {string} [cwd]
 */
export async function npm(args, cwd = ROOT) {
  const flags = ['--global=false', '--dry-run=false', '--no-audit', '--no-fund', '--loglevel=error']
  const env = { ...process.env, npm_config_jobs: 'max', JOBS: 'max' }
  try {
    await promisify(execFile)('npm', [...args, ...flags], { cwd, env, maxBuffer: Number.POSITIVE_INFINITY })
  } catch (error) {
    // A compiler's chatter is worth reading only when it fails.
    const { stdout = '', message } = /** @type {Error & { stdout?: string }} */ (error)
    throw new Stop(`${stdout}${message}`)
  }
}

/**
 * Runs Helm from the folder in which npm was called, which is where it looks for a config.
 * @param {string[]} args
 */
export function runHelm(args) {
  return run(process.execPath, [join(ROOT, 'bin/helm.js'), ...args], {
    cwd: process.env.INIT_CWD ?? process.cwd(),
  })
}
