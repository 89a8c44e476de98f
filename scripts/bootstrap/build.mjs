import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { readJson } from './dependencies.mjs'
import { ROOT, Stop, withProgress } from './shell.mjs'

const DIST = join(ROOT, 'dist')
const STAMP = join(DIST, 'build-id')

/** Bundled CommonJS packages call `require`, which an ES module lacks. */
const REQUIRE_SHIM =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);"

/** Bundles the CLI and the daemon, unless `dist/` already comes from these sources. */
export async function ensureBuild() {
  const id = hashSources()
  if (existsSync(STAMP) && readFileSync(STAMP, 'utf8') === id) return
  await withProgress('Building', () => bundle(id))
}

function hashSources() {
  const sources = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.ts') && !path.endsWith('.test.ts'))
    .map((path) => join('src', path))
  const hash = createHash('sha256')
  for (const path of [
    ...sources.sort(),
    'package.json',
    'package-lock.json',
    'scripts/bootstrap/build.mjs',
  ]) {
    hash.update(path).update(readFileSync(join(ROOT, path)))
  }
  return hash.digest('hex').slice(0, 12)
}

/** @param {string} id */
async function bundle(id) {
  const { build } = await import('esbuild')
  const result = await build({
    absWorkingDir: ROOT,
    entryPoints: { cli: 'src/cli/main.ts' },
    outdir: DIST,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    // ES builds first: they can be tree-shaken, and jsonc-parser's other build can't be bundled.
    mainFields: ['module', 'main'],
    external: ['better-sqlite3'],
    banner: { js: REQUIRE_SHIM },
    define: { BUILD: JSON.stringify({ version: readJson('package.json').version, id }) },
    minifySyntax: true,
    metafile: true,
    write: false,
  }).catch(() => {
    throw new Stop('The build failed; the lines above say why.')
  })

  rmSync(DIST, { recursive: true, force: true })
  mkdirSync(DIST)
  for (const file of result.outputFiles) writeFileSync(file.path, file.contents)
  writeFileSync(join(DIST, 'THIRD-PARTY-LICENSES.txt'), collectLicenses(Object.keys(result.metafile.inputs)))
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
