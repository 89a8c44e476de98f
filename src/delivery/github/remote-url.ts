import type { PullAddress } from '../forge.ts'

export interface RemoteAddress {
  host: string
  /** `owner/name` */
  repository: string
  isSsh: boolean
}

/** Reads the URL and the scp-like forms of a git remote. Null for a local path. */
export function parseRemoteUrl(url: string): RemoteAddress | null {
  const withScheme = /^(https?|ssh|git|git\+ssh):\/\/(?:[^@/]+@)?([\w.-]+)(?::\d+)?\/(.+)$/.exec(url)
  const scpLike = /^(?:[^@/]+@)?([\w.-]+):(?!\/\/)\/?(.+)$/.exec(url)
  const [scheme, host, path] = withScheme?.slice(1) ?? ['ssh', ...(scpLike?.slice(1) ?? [])]
  const repository = path?.replace(/(?<!\/)\/+$/, '').replace(/\.git$/, '')
  if (!host || host.startsWith('-') || !repository || !/^[\w.-]+\/[\w.-]+$/.test(repository)) return null
  return { host: host.toLowerCase(), repository, isSsh: scheme?.endsWith('ssh') ?? false }
}

export function parsePullUrl(url: string): PullAddress | null {
  const [, host, repository, number] =
    /^https?:\/\/(\w[\w.-]*)\/([\w.-]+\/[\w.-]+)\/pull\/(\d{1,9})\/?$/.exec(url) ?? []
  return host && repository ? { host: host.toLowerCase(), repository, number: Number(number) } : null
}
