import { join, relative } from 'node:path'
import { readJson } from './dependencies.mjs'
import { ROOT, Stop } from './shell.mjs'

/**
 * @typedef {import('rolldown').BuildOptions} BuildOptions
 * @typedef {Record<string, string>} Define
 * @typedef {{ files: [name: string, code: string][], inputs: string[] }} Bundle
 */

/** Each stands alone in one file, named as in dist/. A `.js` is an ES module. */
const SINGLE_FILES = {
  'terminal-host.js': 'src/terminals/host/main.ts',
  'exec-relay.js': 'src/fleet/exec/relay-main.ts',
  'terminal-hook.js': 'src/terminals/hook-main.ts',
  'pi-extension.js': 'src/agents/pi-extension.ts',
  'sandbox.js': 'src/platform/sandbox/main.ts',
  'skill-catalog.cjs': 'src/skills/contracts/load.ts',
  'wide-text.cjs': 'src/cli/wide-text.ts',
}

/** Packages that stay outside: the addon, and those that a library uses only if they happen to be installed. */
const NOT_BUNDLED = ['better-sqlite3', 'bufferutil', 'utf-8-validate']

/**
 * All but the app, with each file's name in dist/.
 * @param {{ version: string, id: string }} build
 * @returns {Promise<Bundle>}
 */
export async function bundleSources(build) {
  const define = { BUILD: JSON.stringify(build) }
  const bundles = await Promise.all([
    bundleCli(define),
    bundleShellRead(define),
    bundleSkillHook(define),
    bundleTui(define),
    ...Object.entries(SINGLE_FILES).map(([name, input]) => bundleSingleFile(name, input, define)),
    ...['worker', 'panel', 'popup'].map(bundleExtensionPart),
  ])
  return { files: bundles.flatMap(({ files }) => files), inputs: bundles.flatMap(({ inputs }) => inputs) }
}

/**
 * The commands and the daemon, for bin/load.js. Each `import()` is a file of its own that loads on first use.
 * @param {Define} define
 */
function bundleCli(define) {
  return compile({
    ...forNode(define),
    input: { cli: 'src/cli/main.ts' },
    plugins: [replaceModule(/\/import-module\.ts$/, '../bin/load.js')],
    output: {
      format: 'cjs',
      entryFileNames: '[name].cjs',
      chunkFileNames: '[name]-[hash].cjs',
      dynamicImportInCjs: false,
    },
  })
}

/**
 * `helm shell read`, which agents call in a loop, in one small file. The config's parsers load on first use.
 * @param {Define} define
 */
function bundleShellRead(define) {
  return compile({
    ...forNode(define),
    input: { 'shell-read': 'src/cli/shell/quick-read.ts' },
    preserveEntrySignatures: 'allow-extension',
    output: {
      format: 'cjs',
      entryFileNames: '[name].cjs',
      chunkFileNames: 'shell-read-[name].cjs',
      dynamicImportInCjs: false,
    },
  })
}

/**
 * One CommonJS file, which Node starts sooner than a module. The parsers stay outside, for when some YAML has changed.
 * @param {Define} define
 */
async function bundleSkillHook(define) {
  const bundle = await compile({
    ...forNode(define),
    input: 'src/skills/hooks/main.ts',
    plugins: [replaceModule(/\/contracts\/load\.ts$/, './skill-catalog-cached.cjs')],
    output: {
      format: 'cjs',
      entryFileNames: 'skill-hook.cjs',
      codeSplitting: false,
      dynamicImportInCjs: false,
    },
  })
  const library = bundle.inputs.find((path) => path.includes('node_modules/'))
  if (library) {
    throw new Stop(`The skill hook would load ${library}, which slows every tool call of a session.`)
  }
  const withCodeCache = "module.exports = require('../bin/load.js').loadBundle('skill-catalog.cjs')\n"
  bundle.files.push(['skill-catalog-cached.cjs', withCodeCache])
  return bundle
}

/**
 * An ES module, since Ink awaits at its top level. Ink would load React's developer tools for `DEV=true`.
 * @param {Define} define
 */
function bundleTui(define) {
  return compile({
    ...forNode({ ...define, 'process.env.NODE_ENV': '"production"' }),
    input: 'src/tui/main.ts',
    plugins: [replaceModule(/^\.\/devtools\.js$/, 'data:text/javascript,')],
    output: { format: 'esm', entryFileNames: 'fleet-tui.js', codeSplitting: false },
  })
}

/**
 * @param {string} name
 * @param {string} input
 * @param {Define} define
 */
function bundleSingleFile(name, input, define) {
  return compile({
    ...forNode(define),
    input,
    output: { format: name.endsWith('.cjs') ? 'cjs' : 'esm', entryFileNames: name, codeSplitting: false },
  })
}

/** @param {string} part */
async function bundleExtensionPart(part) {
  const bundle = await compile({
    input: join('src/extension', part, 'main.ts'),
    platform: 'browser',
    moduleTypes: { '.css': 'text' },
    transform: { target: `chrome${readJson('src/extension/manifest.json').minimum_chrome_version}` },
    output: { format: 'iife', entryFileNames: `extension/${part}.js` },
  })
  // dependency-cruiser can't hold this: it follows imports of types too.
  if (bundle.inputs.some((path) => path.includes('node_modules/zod/'))) {
    throw new Stop("The extension would load zod. Import only types from the protocol's schemas.")
  }
  return bundle
}

/**
 * @param {Define} define
 * @returns {BuildOptions}
 */
function forNode(define) {
  return {
    platform: 'node',
    external: NOT_BUNDLED,
    // ES builds first: they can be tree-shaken, and jsonc-parser's other build can't be bundled.
    resolve: { mainFields: ['module', 'main'] },
    transform: { target: 'node20', define },
  }
}

/**
 * Leaves a source file out of the bundle, which loads `replacement` in its place.
 * @param {RegExp} source
 * @param {string} replacement relative to dist/
 * @returns {import('rolldown').Plugin}
 */
function replaceModule(source, replacement) {
  return {
    name: 'replace-module',
    resolveId: { filter: { id: source }, handler: () => ({ id: replacement, external: 'absolute' }) },
  }
}

/**
 * @param {BuildOptions} options
 * @returns {Promise<Bundle>}
 */
async function compile(options) {
  const { build } = await import('rolldown')
  const { output } = await build({
    ...options,
    cwd: ROOT,
    write: false,
    checks: { pluginTimings: false, ineffectiveDynamicImport: false },
    // V8 keeps the source in memory, and at twice the size if a single character is not Latin-1.
    output: { ...options.output, strict: true, charset: 'ascii', comments: false },
    // An import that is not found is only a warning, and would fail on a user's machine.
    onLog: (level, log, report) => report(log.code === 'UNRESOLVED_IMPORT' ? 'error' : level, log),
  }).catch((error) => {
    throw new Stop(`The build failed: ${error.message}`)
  })
  const chunks = output.filter((file) => file.type === 'chunk')
  return {
    files: chunks.map(({ fileName, code }) => [fileName, code]),
    inputs: chunks.flatMap(({ moduleIds }) => moduleIds).map((path) => relative(ROOT, path)),
  }
}
