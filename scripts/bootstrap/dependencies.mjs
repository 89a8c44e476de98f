import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { npm, ROOT, withProgress } from './shell.mjs'

/** Installs exactly the lockfile, unless that is what is there. Scripts are left out: the addon has its own step. */
export async function ensureDependencies() {
  if (isInstalled()) return
  await withProgress('Installing dependencies', () => npm(['ci', '--ignore-scripts', '--include=dev']))
}

/** Reads the packages themselves, so that it is right whoever installed them. */
function isInstalled() {
  /** @type {{ packages: Record<string, { version: string, optional?: boolean }> }} */
  const lock = readJson('package-lock.json')
  return Object.entries(lock.packages).every(([path, { version, optional }]) => {
    if (path === '' || optional) return true
    const manifest = join(path, 'package.json')
    return existsSync(join(ROOT, manifest)) && readJson(manifest).version === version
  })
}

/** @param {string} path */
export function readJson(path) {
  return JSON.parse(readFileSync(join(ROOT, path), 'utf8'))
}
