import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime'
import { ifExists, isInside } from '../files.ts'
import type { Launch, Policy } from './policy.ts'

const LOOPBACK = /^(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)$/i

export function commandTemporaryFolder({ temporaryFolder }: Launch): string {
  return join(temporaryFolder, 'tmp')
}

/** The ports of this machine that the command may reach. */
export function loopbackPorts({ hosts }: Policy): number[] {
  return [...new Set(hosts.flatMap((host) => LOOPBACK.exec(host)?.[1] ?? []).map(Number))]
}

export function isLink(path: string): boolean {
  return ifExists(() => lstatSync(path))?.isSymbolicLink() ?? false
}

/** The policy in the runtime's terms. */
export function toRuntimeConfig(launch: Launch, platform: NodeJS.Platform): SandboxRuntimeConfig {
  const { policy } = launch
  const { overlays, hidden, readable } = policy
  const writable = [...policy.writable, commandTemporaryFolder(launch)]
  const network = {
    allowedDomains: [...policy.hosts, ...loopbackPorts(policy).map((port) => `localhost:${port}`)],
    deniedDomains: [],
    // For checks that start a server. Only macOS needs it, as Linux gives the command a loopback of its own.
    allowLocalBinding: true,
  }
  const folders = overlays.map(({ folder }) => folder)
  if (platform === 'darwin') {
    const filesystem = {
      allowWrite: [...writable, ...overlays.flatMap(({ scratch }) => scratch)],
      denyWrite: policy.readOnly,
      denyRead: hidden,
      allowRead: [...readable, ...writable, ...folders],
    }
    return { network, filesystem, allowPty: true }
  }
  // Bound read-only, a folder would cover what is writable within it.
  const shown = overlays
    .flatMap((overlay) => overlay.shown)
    .filter(
      (path) => !isLink(path) && !hidden.includes(path) && !writable.some((other) => isInside(other, path)),
    )
  const filesystem = {
    allowWrite: writable,
    denyWrite: policy.readOnly,
    denyRead: [...hidden, ...folders],
    allowRead: [...readable, ...shown],
  }
  return { network, filesystem }
}
