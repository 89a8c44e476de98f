// Loads the bundles in dist/ with V8's code cache, so that a start compiles next to nothing. Node has this built in
// only from version 22.
const fs = require('node:fs')
const { join } = require('node:path')
const { Script } = require('node:vm')

const DIST = join(__dirname, '../dist')
const CACHE = join(__dirname, '../node_modules/.cache/helm')

/** By then a daemon has compiled all that its start needs. */
const SAVE_AFTER_MS = 1000

const modules = new Map()
const unsaved = new Map()

/** @param {string} name a CommonJS file in dist/ */
function loadBundle(name) {
  if (modules.has(name)) return modules.get(name).exports
  const path = join(DIST, name)
  const module = { exports: {} }
  modules.set(name, module)
  try {
    compile(name, path).runInThisContext()(module.exports, requireFromBundle, module, path, DIST)
  } catch (error) {
    modules.delete(name)
    throw error
  }
  return module.exports
}

/** @param {string} request */
function requireFromBundle(request) {
  return request.startsWith('./') ? loadBundle(request.slice(2)) : require(request)
}

/**
 * @param {string} name
 * @param {string} path
 */
function compile(name, path) {
  // V8 compares only the length of the source, so the name has to tell one build from another.
  const cachePath = join(CACHE, `${name}-${fs.statSync(path).mtimeMs}-${process.arch}-${process.version}`)
  const cachedData = readCache(cachePath)
  const source = `(function (exports, require, module, __filename, __dirname) {${fs.readFileSync(path, 'utf8')}\n})`
  const script = new Script(source, { filename: path, cachedData })
  if (!cachedData || script.cachedDataRejected) saveLater(cachePath, script)
  return script
}

/** @param {string} path */
function readCache(path) {
  try {
    return fs.readFileSync(path)
  } catch {
    return undefined
  }
}

/**
 * @param {string} path
 * @param {Script} script
 */
function saveLater(path, script) {
  if (unsaved.size === 0) {
    setTimeout(saveCaches, SAVE_AFTER_MS).unref()
    process.once('exit', saveCaches)
  }
  unsaved.set(path, script)
}

function saveCaches() {
  process.off('exit', saveCaches)
  try {
    // Under sudo, the folder would become one that its owner can't clear.
    if (fs.statSync(DIST).uid !== process.getuid()) return
    fs.mkdirSync(CACHE, { recursive: true })
    for (const [path, script] of unsaved) {
      // V8 trusts the bytes, so a file gets its name only when it is whole on disk.
      const draft = `${path}.${process.pid}`
      fs.writeFileSync(draft, script.createCachedData(), { flush: true })
      fs.renameSync(draft, path)
    }
  } catch {
    // Without a cache Helm only starts more slowly.
  } finally {
    unsaved.clear()
  }
}

/**
 * Cached code has no `import()`, so the build puts this in place of src/platform/import-module.ts.
 * @param {string} url
 */
function importModule(url) {
  return import(url)
}

module.exports = { loadBundle, importModule }
