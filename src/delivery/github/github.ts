import { SECOND } from '../../platform/clock.ts'
import { findProgram } from '../../platform/environment.ts'
import { runProcess } from '../../platform/process.ts'
import type { Forge, ForgeKind } from '../forge.ts'
import { GH_ENVIRONMENT } from './api.ts'
import { GitHubForge } from './github-forge.ts'
import { parsePullUrl, parseRemoteUrl, type RemoteAddress } from './remote-url.ts'

/** github.com, and any host that `gh` is logged in to. */
export const github: ForgeKind = {
  atRemote: (url) => open(parseRemoteUrl(url)),
  atPull: (address) => open({ ...address, isSsh: false }),
  parsePullUrl,
  describeMissingLogin: (host) => `gh is not logged in to ${host}. Run \`gh auth login --hostname ${host}\`.`,
}

async function open(address: RemoteAddress | null): Promise<Forge | null> {
  const host = address && (await findGitHubHost(address))
  return host ? new GitHubForge(host, address.repository) : null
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
