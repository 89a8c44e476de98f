import { copyFileSync, existsSync, mkdirSync, renameSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { CACHE, npm, run, Stop, say, withProgress } from './shell.mjs'

const NEEDS = 'Compiling it needs python3, make and a C++ compiler.'

/** Gives better-sqlite3 its native addon. Compiling takes minutes, so the result is kept outside node_modules. */
export async function ensureAddon() {
  const require = createRequire(import.meta.url)
  const manifestPath = require.resolve('better-sqlite3/package.json')
  const folder = dirname(manifestPath)
  const addon = join(folder, 'build/Release/better_sqlite3.node')
  const key = [require(manifestPath).version, process.platform, process.arch, process.versions.modules].join(
    '-',
  )
  const cached = join(CACHE, 'addons', `better-sqlite3-${key}.node`)

  if (await loads(addon)) return existsSync(cached) ? undefined : keep(addon, cached)
  if (await loads(cached)) {
    say('Using the SQLite addon that was built earlier.')
    return copyAtomically(cached, addon)
  }
  // `npm run` is not subject to the blocking of install scripts.
  const build = () =>
    npm(['run', 'install', '--ignore-scripts=false'], folder).catch((error) => {
      throw new Stop(`${error.message}\n${NEEDS}`)
    })
  await withProgress('Getting the SQLite addon (a few minutes if it has to be compiled; only once)', build)
  if (!(await loads(addon))) throw new Stop(`The SQLite addon does not load. ${NEEDS}`)
  keep(addon, cached)
}

/**
 * In a process of its own, since an addon for another Node can crash the one that loads it.
 * @param {string} addon
 */
async function loads(addon) {
  if (!existsSync(addon)) return false
  return (await run(process.execPath, ['-e', 'require(process.argv[1])', addon], { stdio: 'ignore' })) === 0
}

/**
 * @param {string} addon
 * @param {string} cached
 */
function keep(addon, cached) {
  try {
    copyAtomically(addon, cached)
  } catch {
    say(`The addon could not be kept in ${dirname(cached)}, so a new checkout will build it again.`)
  }
}

/**
 * @param {string} from
 * @param {string} to
 */
function copyAtomically(from, to) {
  mkdirSync(dirname(to), { recursive: true })
  copyFileSync(from, `${to}.${process.pid}`)
  renameSync(`${to}.${process.pid}`, to)
}
