import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import type { Environment } from '../environment.ts'
import { sha256 } from '../hash.ts'

export const REGISTRIES = [
  'registry.npmjs.org',
  'registry.yarnpkg.com',
  'repo.yarnpkg.com',
  'nodejs.org',
  'pypi.org',
  'files.pythonhosted.org',
  'index.crates.io',
  'static.crates.io',
  'proxy.golang.org',
  'sum.golang.org',
  'rubygems.org',
  'index.rubygems.org',
  'repo.packagist.org',
  'repo.maven.apache.org',
  'repo1.maven.org',
]

const CACHE_VARIABLES = {
  XDG_CACHE_HOME: 'xdg',
  npm_config_cache: 'npm',
  npm_package_config_node_gyp_devdir: 'node-gyp',
  PNPM_HOME: 'pnpm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  BUN_INSTALL_CACHE_DIR: 'bun',
  COREPACK_HOME: 'corepack',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
  CARGO_HOME: 'cargo',
  GOCACHE: 'go-build',
  GOPATH: 'go',
  GOMODCACHE: 'go/pkg/mod',
  BUNDLE_USER_CACHE: 'bundler',
  COMPOSER_CACHE_DIR: 'composer',
  GRADLE_USER_HOME: 'gradle',
}

/** One for each repository, and never the user's own caches: what lies in those is later run outside the sandbox. */
export function cacheFolderOf(repoPath: string): string {
  const id = sha256(repoPath).slice(0, 12)
  const name = basename(repoPath).replace(/[^\w.-]/g, '_')
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'helm-sandbox', `${name}-${id}`)
}

export function cacheVariables(folder: string): Environment {
  return Object.fromEntries(Object.entries(CACHE_VARIABLES).map(([name, part]) => [name, join(folder, part)]))
}
