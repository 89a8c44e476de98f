import { createHash } from 'node:crypto'
import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { basename, join } from 'node:path'
import { bundleSources } from './bundles.mjs'
import { readJson } from './dependencies.mjs'
import { ROOT, Stop, withProgress } from './shell.mjs'

const DIST = join(ROOT, 'dist')
const STAMP = join(DIST, 'build-id')
const APP_STAMP = join(DIST, 'app/build-id')
/** bin/load.js fills it. */
const CODE_CACHE = join(ROOT, 'node_modules/.cache/helm')

const SOURCE_FILE = /(?<!\.test|\.stories)\.(tsx?|css|html|json|png|svg)$/
const EXTENSION = join(ROOT, 'src/extension')
const EXTENSION_DIST = join(DIST, 'extension')
const EXTENSION_ASSETS = [
  'popup/popup.html',
  'popup/popup.css',
  'ui/base.css',
  'icons/icon-32.png',
  'icons/icon-128.png',
]

/** What the sandbox's runtime runs as files of their own. Copying them spares every install its Windows binaries. */
const SANDBOX_VENDOR = join(ROOT, 'node_modules/@anthropic-ai/sandbox-runtime/vendor')
const SANDBOX_BINARIES = [
  'seccomp/x64/apply-seccomp',
  'seccomp/arm64/apply-seccomp',
  'java-proxy-agent/srt-proxy-agent.jar',
]

/** Bundles the CLI, the daemon, the extension and the app, unless `dist/` already comes from these sources. */
export async function ensureBuild() {
  // The app takes longest, and most changes don't touch it.
  const appId = hashSources(/^(app|protocol)\//)
  if (readStamp(APP_STAMP) !== appId) await withProgress('Building the app', () => bundleApp(appId))
  const id = hashSources(/^/)
  if (readStamp(STAMP) !== id) await withProgress('Building', () => bundle(id))
}

/** @param {string} path */
function readStamp(path) {
  return existsSync(path) ? readFileSync(path, 'utf8') : null
}

/** @param {string} id */
async function bundleApp(id) {
  const { build } = await import('vite')
  const options = { configFile: join(ROOT, 'vite.config.mjs'), root: join(ROOT, 'src/app') }
  // Under a test runner or in a shell that sets it, React would be built for development.
  const { NODE_ENV } = process.env
  process.env.NODE_ENV = 'production'
  try {
    await build({ ...options, logLevel: 'warn' })
  } catch (error) {
    throw new Stop(`The app could not be built: ${error instanceof Error ? error.message : error}`)
  } finally {
    if (NODE_ENV === undefined) delete process.env.NODE_ENV
    else process.env.NODE_ENV = NODE_ENV
  }
  writeFileSync(APP_STAMP, id)
}

/** @param {RegExp} within */
function hashSources(within) {
  const sources = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((path) => within.test(path) && SOURCE_FILE.test(path))
    .map((path) => join('src', path))
  const hash = createHash('sha256')
  for (const path of [
    ...sources.sort(),
    'package.json',
    'package-lock.json',
    'vite.config.mjs',
    'scripts/bootstrap/build.mjs',
    'scripts/bootstrap/bundles.mjs',
  ]) {
    hash.update(path).update(readFileSync(join(ROOT, path)))
  }
  return hash.digest('hex').slice(0, 12)
}

/** @param {string} id */
async function bundle(id) {
  const { version } = readJson('package.json')
  const { files, inputs } = await bundleSources({ version, id })

  for (const name of readdirSync(DIST)) {
    if (name !== 'app') rmSync(join(DIST, name), { recursive: true, force: true })
  }
  rmSync(CODE_CACHE, { recursive: true, force: true })
  mkdirSync(EXTENSION_DIST, { recursive: true })
  for (const [name, code] of files) writeFileSync(join(DIST, name), code)
  for (const asset of EXTENSION_ASSETS)
    copyFileSync(join(EXTENSION, asset), join(EXTENSION_DIST, basename(asset)))
  for (const name of SANDBOX_BINARIES) cpSync(join(SANDBOX_VENDOR, name), join(DIST, 'vendor', name))
  // Chrome takes only numbers as a version.
  const versions = { version: version.replace(/[-+].*/, ''), version_name: `${version} (${id})` }
  const manifest = { ...readJson('src/extension/manifest.json'), ...versions }
  writeFileSync(join(EXTENSION_DIST, 'manifest.json'), JSON.stringify(manifest, null, 2))
  writeFileSync(join(DIST, 'THIRD-PARTY-LICENSES.txt'), collectLicenses(inputs))
  writeFileSync(STAMP, id)
}

/** @param {string[]} inputs */
function collectLicenses(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []))
  const notices = [...folders].sort().map((folder) => {
    const { name, license } = readJson(join(folder, 'package.json'))
    const file = readdirSync(join(ROOT, folder)).find((entry) => /^licen[sc]e/i.test(entry))
    return `${name} (${license})\n\n${file ? readFileSync(join(ROOT, folder, file), 'utf8') : ''}`
  })
  return notices.join(`\n${'-'.repeat(78)}\n`)
}
