import { SECOND } from '../../platform/clock.ts'
import { findProgram } from '../../platform/environment.ts'
import { runProcess } from '../../platform/process.ts'
import { gitOrNull } from '../../workspaces/git.ts'
import { findRemote } from '../../workspaces/repository.ts'
import type { Forge } from '../forge.ts'
import { GH_ENVIRONMENT } from './api.ts'
import { GitHubForge } from './github-forge.ts'
import { parsePullUrl, parseRemoteUrl, type RemoteAddress } from './remote-url.ts'

/** The repository's remote, if it is on github.com or on a host that `gh` is logged in to. */
export async function findForge(repoPath: string): Promise<Forge | null> {
  const remote = await findRemote(repoPath)
  if (!remote) return null
  // As written first: `insteadOf` may point at a mirror. Expanded second: it may also be a shorthand.
  const written = await gitOrNull(repoPath, ['config', '--get', `remote.${remote}.url`])
  const expanded = await gitOrNull(repoPath, ['remote', 'get-url', remote])
  for (const url of new Set([written, expanded])) {
    const address = url && parseRemoteUrl(url)
    const host = address && (await findGitHubHost(address))
    if (address && host) return new GitHubForge(host, address.repository)
  }
  return null
}

/** The repository that holds a pull request, whatever has become of the remote since. */
export async function findForgeOfPull(url: string): Promise<Forge | null> {
  const address = parsePullUrl(url)
  const host = address && (await findGitHubHost({ ...address, isSsh: false }))
  return address && host ? new GitHubForge(host, address.repository) : null
}

export function describeMissingForge(pullUrl: string): string {
  const host = parsePullUrl(pullUrl)?.host
  if (!host) return `${pullUrl} is no pull request on GitHub.`
  return `gh is not logged in to ${host}. Run \`gh auth login --hostname ${host}\`.`
}

async function findGitHubHost(address: RemoteAddress): Promise<string | null> {
  const isPublicGitHub = (name: string): boolean => /^((ssh|www)\.)?github\.com$/.test(name)
  if (isPublicGitHub(address.host)) return 'github.com'
  const host = address.isSsh ? await resolveSshAlias(address.host) : address.host
  if (isPublicGitHub(host)) return 'github.com'
  if (host === process.env.GH_HOST) return host
  if (!findProgram('gh')) return null
  // With an enterprise token in the environment, gh would claim any host at all and send the token there.
  const env = {
    ...GH_ENVIRONMENT,
    GH_TOKEN: '',
    GITHUB_TOKEN: '',
    GH_ENTERPRISE_TOKEN: '',
    GITHUB_ENTERPRISE_TOKEN: '',
  }
  return (await runProcess('gh', ['auth', 'token', '--hostname', host], { env })).exitCode === 0 ? host : null
}

/** People with two accounts write `git@github-work:…`. `ssh -G` reads the config and connects to nothing. */
async function resolveSshAlias(alias: string): Promise<string> {
  if (!findProgram('ssh')) return alias
  const { stdout } = await runProcess('ssh', ['-G', alias], { timeoutMs: 5 * SECOND })
  return /^hostname (\S+)$/m.exec(stdout)?.[1] ?? alias
}
