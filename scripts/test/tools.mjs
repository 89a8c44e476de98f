import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

/** @typedef {(line: string) => void} Log */

// Pi does not start on Node 20, so it gets a Node of its own.
const PINS = { claude: '2.1.358', codex: '0.177.3', pi: '1.10.0', node: '24.21.0' }

const PACKAGES = {
  '@anthropic-ai/claude-code': PINS.claude,
  '@openai/codex': PINS.codex,
  '@earendil-works/pi-coding-agent': PINS.pi,
  node: PINS.node,
}

const CLAUDE = 'node_modules/@anthropic-ai/claude-code/bin/claude.exe'
const CODEX = 'node_modules/@openai/codex/bin/codex.js'
const PI = 'node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js'
const NODE = 'node_modules/node/bin/node'

// PATH is left alone, so the commands Pi runs still see the machine's own Node.
const PI_SHIM = `#!/bin/sh
root=$(dirname "$(readlink -f "$0")")/..
exec "$root/${NODE}" "$root/${PI}" "$@"
`

const STAGING_PREFIX = 'installing-'
const COMMAND_TIMEOUT_MS = 15 * 60_000
const ABANDONED_AFTER_MS = 4 * COMMAND_TIMEOUT_MS
const MIN_BINARY_BYTES = 1_000_000

/** By the variable that tells the tests where it is: the program, and the Debian package that has it. */
const PROGRAMS = {
  HELM_TEST_GH: ['gh', 'gh'],
  HELM_TEST_CHROMIUM: ['chromium', 'chromium'],
  HELM_TEST_HEADLESS_SHELL: ['chromium-headless-shell', 'chromium-headless-shell'],
  HELM_TEST_XDG_OPEN: ['xdg-open', 'xdg-utils'],
  HELM_TEST_VIM: ['vim', 'vim'],
  HELM_TEST_ZSH: ['zsh', 'zsh'],
  HELM_TEST_FISH: ['fish', 'fish'],
  HELM_TEST_TMUX: ['tmux', 'tmux'],
  HELM_TEST_SSHD: ['sshd', 'openssh-server'],
  HELM_TEST_DIG: ['dig', 'bind9-dnsutils'],
  HELM_TEST_NETSTAT: ['netstat', 'net-tools'],
  HELM_TEST_OPENSSL: ['openssl', 'openssl'],
  HELM_TEST_REDIS: ['redis-server', 'redis-server'],
  HELM_TEST_BWRAP: ['bwrap', 'bubblewrap'],
  HELM_TEST_SOCAT: ['socat', 'socat'],
  HELM_TEST_RG: ['rg', 'ripgrep'],
}

export const NO_TOOLS = Object.fromEntries(
  ['HELM_TEST_AGENTS', ...Object.keys(PROGRAMS)].map((variable) => [variable, '']),
)

/**
 * Finds or installs the real programs that the tests drive, and returns the variables that name them. One that can't be
 * had is empty. The parent folder of `HELM_TEST_AGENTS` holds everything the agents need and can be copied elsewhere.
 *
 * @param {{ cacheDir: string, log: Log }} options
 * @returns {Promise<Record<string, string>>}
 */
export async function ensureTestTools({ cacheDir, log }) {
  const [agentsBin] = await Promise.all([
    nullOnFailure(ensureAgents(path.resolve(cacheDir), log), 'the agent CLIs', log),
    nullOnFailure(installMissingPrograms(log), 'every program that the tests use', log),
  ])
  const paths = Object.entries(PROGRAMS).map(([variable, [name = '']]) => [variable, findOnPath(name) ?? ''])
  return { HELM_TEST_AGENTS: agentsBin ?? '', ...Object.fromEntries(paths) }
}

/**
 * @template T
 * @param {Promise<T>} install
 * @param {string} name
 * @param {Log} log
 */
async function nullOnFailure(install, name, log) {
  try {
    return await install
  } catch (error) {
    log(`Could not install ${name}: ${error instanceof Error ? error.message : error}`)
    return null
  }
}

/**
 * @param {string} cacheDir
 * @param {Log} log
 */
async function ensureAgents(cacheDir, log) {
  const pins = Object.entries(PINS).map(([name, version]) => `${name}-${version}`)
  const root = path.join(cacheDir, pins.join('_'))
  const bin = path.join(root, 'bin')
  if (missingPart(root) === undefined) return bin

  log(`Installing the agent CLIs into ${root} (about 1 GB, a few minutes)`)
  fs.mkdirSync(cacheDir, { recursive: true })
  removeAbandonedInstalls(cacheDir)

  // The folder gets its real name only when it is whole, so an interrupted install is never used.
  const staging = fs.mkdtempSync(path.join(cacheDir, STAGING_PREFIX))
  try {
    await installAgents(staging)
    publish(staging, root)
  } finally {
    fs.rmSync(staging, { recursive: true, force: true })
  }
  return bin
}

/** @param {string} root */
async function installAgents(root) {
  // mkdtemp makes a private folder, but tests also run the agents as another user.
  fs.chmodSync(root, 0o755)
  const manifest = { private: true, dependencies: PACKAGES }
  fs.writeFileSync(path.join(root, 'package.json'), JSON.stringify(manifest, null, 2))

  // `npm run` exports the calling project's settings, so the prefix has to be explicit.
  await run('npm', ['install', '--prefix', root, '--ignore-scripts', '--no-audit', '--no-fund'], root)
  // Only these two need their install scripts, which put the native binary in place.
  await run('npm', ['rebuild', '--prefix', root, '@anthropic-ai/claude-code', 'node'], root)

  const bin = path.join(root, 'bin')
  fs.mkdirSync(bin)
  fs.symlinkSync(`../${CLAUDE}`, path.join(bin, 'claude'))
  fs.symlinkSync(`../${CODEX}`, path.join(bin, 'codex'))
  fs.writeFileSync(path.join(bin, 'pi'), PI_SHIM, { mode: 0o755 })

  const missing = missingPart(root)
  if (missing) throw new Error(`npm finished, but ${missing} is missing`)
}

/**
 * npm skips a platform package it can't fetch and still exits 0, leaving at most a placeholder script.
 *
 * @param {string} root
 * @returns {string | undefined}
 */
function missingPart(root) {
  const codexBinaries = `node_modules/@openai/codex-${process.platform}-${process.arch}`
  const files = ['bin/claude', 'bin/codex', 'bin/pi', PI, NODE, codexBinaries]
  const absent = files.find((file) => !fs.existsSync(path.join(root, file)))
  return absent ?? [CLAUDE, NODE].find((file) => fs.statSync(path.join(root, file)).size < MIN_BINARY_BYTES)
}

/**
 * @param {string} staging
 * @param {string} root
 */
function publish(staging, root) {
  // Another test run may have finished first and be using its copy.
  if (missingPart(root) === undefined) return
  fs.rmSync(root, { recursive: true, force: true })
  fs.renameSync(staging, root)
}

/** @param {string} cacheDir */
function removeAbandonedInstalls(cacheDir) {
  for (const name of fs.readdirSync(cacheDir)) {
    if (!name.startsWith(STAGING_PREFIX)) continue
    const folder = path.join(cacheDir, name)
    const stat = fs.statSync(folder, { throwIfNoEntry: false })
    if (stat && Date.now() - stat.mtimeMs > ABANDONED_AFTER_MS) {
      fs.rmSync(folder, { recursive: true, force: true })
    }
  }
}

/** @param {Log} log */
async function installMissingPrograms(log) {
  const missing = Object.values(PROGRAMS).filter(([name = '']) => !findOnPath(name))
  if (missing.length === 0) return

  if (process.getuid?.() !== 0 || !fs.existsSync('/etc/debian_version')) {
    const names = missing.map(([name]) => name).join(', ')
    throw new Error(`PATH lacks ${names}, and installing automatically needs root on Debian`)
  }
  const packages = missing.map(([, debianPackage = '']) => debianPackage)
  log(`Installing ${packages.join(', ')} with apt-get`)
  await run('apt-get', ['update'])
  await run('apt-get', ['install', '--yes', '--no-install-recommends', ...packages])
}

/** @param {string} name */
function findOnPath(name) {
  // sshd is in a folder that an ordinary user's PATH leaves out.
  const folders = [...(process.env.PATH ?? '').split(path.delimiter).filter(Boolean), '/usr/sbin']
  return folders.map((folder) => path.resolve(folder, name)).find(isExecutableFile)
}

/** @param {string} file */
function isExecutableFile(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK)
    return fs.statSync(file).isFile()
  } catch {
    return false
  }
}

/**
 * @param {string} command
 * @param {string[]} args
 * @param {string} [cwd]
 * @returns {Promise<void>}
 */
function run(command, args, cwd) {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }
  const options = { cwd, env, timeout: COMMAND_TIMEOUT_MS, maxBuffer: 64 * 1024 * 1024 }
  return new Promise((resolve, reject) => {
    execFile(command, args, options, (error, _stdout, stderr) => {
      if (!error) return resolve()
      const reason = error.killed ? 'timed out' : summarize(stderr || error.message)
      reject(new Error(`${command} ${args[0]} failed: ${reason}`))
    })
  })
}

/** @param {string} output */
function summarize(output) {
  const lines = output.split('\n').filter((line) => line.trim() !== '' && !line.startsWith('npm warn'))
  return lines.slice(0, 3).join('; ')
}
