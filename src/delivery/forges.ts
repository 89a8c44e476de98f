import { HelmError } from '../protocol/errors.ts'
import { gitOrNull } from '../workspaces/git.ts'
import { findRemote } from '../workspaces/repository.ts'
import type { Forge, ForgeKind, PullAddress } from './forge.ts'
import { github } from './github/github.ts'

const KINDS: ForgeKind[] = [github]

/** The forge that the repository's remote is on. */
export async function findForge(repoPath: string): Promise<Forge | null> {
  const remote = await findRemote(repoPath)
  if (!remote) return null
  // As written first: `insteadOf` may point at a mirror. Expanded second: it may also be a shorthand.
  const written = await gitOrNull(repoPath, ['config', '--get', `remote.${remote}.url`])
  const forge = await findForgeAt(written)
  if (forge) return forge
  const expanded = await gitOrNull(repoPath, ['remote', 'get-url', remote])
  return expanded === written ? null : findForgeAt(expanded)
}

async function findForgeAt(remoteUrl: string | null): Promise<Forge | null> {
  if (!remoteUrl) return null
  for (const kind of KINDS) {
    const forge = await kind.atRemote(remoteUrl)
    if (forge) return forge
  }
  return null
}

export function parsePullUrl(url: string | null): (PullAddress & { kind: ForgeKind }) | null {
  for (const kind of KINDS) {
    const address = url && kind.parsePullUrl(url)
    if (address) return { ...address, kind }
  }
  return null
}

/** The repository that holds a pull request, whatever has become of the remote since. */
export async function requireForgeOfPull(url: string | null): Promise<Forge> {
  const address = parsePullUrl(url)
  if (!address) throw new HelmError('forge_failed', `${url} is no pull request on a forge that Helm knows.`)
  const forge = await address.kind.atPull(address)
  if (!forge) throw new HelmError('forge_failed', address.kind.describeMissingLogin(address.host))
  return forge
}
