import { listSome, truncate } from '../../protocol/text.ts'
import { isFolder, isInside } from '../files.ts'
import type { Policy } from './policy.ts'

/** For one command. */
export const MAX_BLOCKED = 100
const MAX_SHOWN = 5
const SYSTEM_FOLDERS = ['/dev', '/proc', '/sys']

/** A host with its port, or a path. Null for a line of the runtime's that tells of nothing refused, or of nothing new. */
export function readViolation(line: string, policy: Policy): string | null {
  const host = /^deny network-outbound (\S+:\d+) \(/.exec(line)?.[1]
  if (host) return truncate(host, 200)
  // Linux names the system call, and macOS the operation.
  const [, call = '', path] = /(?:^deny|deny\(\d+\)(?= file-write)) (\S+) (\/.*)$/.exec(line) ?? []
  if (!path) return null
  const isRefusal = call.startsWith('file-write') || wasRefused(call, path, policy)
  return isRefusal && !isRoutine(path, policy) ? truncate(path, 200) : null
}

/** Linux reports what was tried, also where it was done or there was nothing to do. */
function wasRefused(call: string, path: string, { overlays, hidden, readOnly }: Policy): boolean {
  if (call.startsWith('mkdir') && isFolder(path)) return false
  const shown = overlays.flatMap((overlay) => overlay.shown)
  // The sandbox's own first lines make these links.
  if (call.startsWith('symlink') && shown.includes(path)) return false
  const isThrownAway = isWithin(path, [...hidden, ...overlays.map(({ folder }) => folder)])
  return !isThrownAway || isWithin(path, [...shown, ...readOnly])
}

function isRoutine(path: string, { unreported }: Policy): boolean {
  const isExpected = unreported.some((start) => path.startsWith(start))
  return isExpected || path.includes('/__pycache__') || isWithin(path, SYSTEM_FOLDERS)
}

function isWithin(path: string, folders: string[]): boolean {
  return folders.some((folder) => isInside(path, folder))
}

/** A sentence for the hosts and one for the paths, each naming the setting that would allow them. */
export function describeBlocked(blocked: readonly string[]): string[] {
  const paths = blocked.filter((entry) => entry.startsWith('/'))
  const hosts = blocked.filter((entry) => !entry.startsWith('/'))
  const sentence = (what: string, entries: string[], key: string): string[] =>
    entries.length > 0
      ? [
          `The sandbox refused ${what} ${listSome(entries, MAX_SHOWN)}. The setting sandbox.${key} allows more.`,
        ]
      : []
  return [
    ...sentence('a connection to', hosts, 'allowedDomains'),
    ...sentence('a write to', paths, 'writablePaths'),
  ]
}
