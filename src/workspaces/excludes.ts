import { appendFileSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { readIfExists } from '../platform/files.ts'
import { gitFolders } from './git.ts'

const HELM_PATTERNS = ['.helm-*', '.vigil-*', '.mcp.json', '/docs/plans/*/solver-result.json']

export function excludeHelmFiles(repoPath: string): Promise<void> {
  return addExcludes(repoPath, HELM_PATTERNS)
}

export function excludeAlmanacFiles(repoPath: string): Promise<void> {
  const logs = ['agent-reports.log', 'overseer.log', 'loop-codex-*.log'].map(
    (name) => `/docs/plans/*/${name}`,
  )
  return addExcludes(repoPath, ['/.almanac/', '/.loop-*', ...logs])
}

/** Keeps exactly these files out of an agent's `git add -A`. */
export function excludeFiles(repoPath: string, paths: readonly string[]): Promise<void> {
  return addExcludes(
    repoPath,
    paths.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/\n/g, '?')}`),
  )
}

/** Uses `info/exclude`, which is not versioned, so the user's `.gitignore` stays theirs. */
async function addExcludes(repoPath: string, patterns: readonly string[]): Promise<void> {
  if (patterns.length === 0) return
  const path = join((await gitFolders(repoPath)).shared, 'info/exclude')
  const existing = readIfExists(path) ?? ''
  const missing = patterns.filter((pattern) => !existing.split(/\r?\n/).includes(pattern))
  if (missing.length === 0) return
  mkdirSync(dirname(path), { recursive: true })
  const separator = existing === '' || existing.endsWith('\n') ? '' : '\n'
  appendFileSync(path, `${separator}# Added by Helm\n${missing.join('\n')}\n`)
}
