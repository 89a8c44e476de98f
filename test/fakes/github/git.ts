import { spawnSync } from 'node:child_process'

export function branchSha(gitDir: string, branch: string): string | undefined {
  return git(gitDir, ['show-ref', '--verify', '--hash', `refs/heads/${branch}`])
}

export function mergeBase(gitDir: string, a: string, b: string): string | undefined {
  return git(gitDir, ['merge-base', a, b])
}

function git(gitDir: string, args: string[]): string | undefined {
  // Inherited GIT_* variables, as under a git hook, would point git at another repository.
  const env = { PATH: process.env.PATH }
  const result = spawnSync('git', ['--git-dir', gitDir, ...args], { env, encoding: 'utf8' })
  if (result.error) throw result.error
  return result.status === 0 ? result.stdout.trim() : undefined
}
