import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod'
import { decodeText } from '../platform/decode.ts'
import { ifExists, isSamePlace } from '../platform/files.ts'
import { parseJson } from '../platform/json.ts'
import { sendSignal } from '../platform/process.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import { okenaFolder } from './folder.ts'

const profilesFile = z.object({
  profiles: z.array(z.object({ id: z.string() })),
  last_used: z.string().nullish(),
  default_profile: z.string().nullish(),
})
const remoteFile = z.object({
  port: z.int().min(0).max(65_535).nullish(),
  pid: z.int().nonnegative().nullish(),
  local_host: z.string().nullish(),
  local_endpoint: z.object({ kind: z.string(), path: z.string().optional() }).nullish(),
})
const cliFile = z.object({ token: z.string().regex(/^[\x21-\x7e]+$/) })
const workspaceFile = z.object({ projects: z.array(z.object({ path: z.string() })) })

export interface Endpoint {
  profile: string
  address: { socketPath: string } | { host: string; port: number }
  /** The socket needs none. */
  token: string | null
}

export function unavailable(message: string): HelmError {
  return new HelmError('unavailable', message)
}

/**
 * Finds the running profile that has the repository open, or else the likeliest one. Every start of Okena
 * may change its port and socket, so nothing is remembered. `only` names the profile that holds a known pane.
 */
export function discover(repoPath: string, only?: string): Endpoint {
  const listed = readFile('profiles.json', profilesFile)
  if (!listed) throw unavailable(`Okena was not found: ${okenaFolder()} has no profiles.json. Start Okena.`)
  const ids = [listed.last_used, listed.default_profile, ...listed.profiles.map(({ id }) => id)]
  const candidates = only ? [only] : [...new Set(ids)].filter((id) => typeof id === 'string')

  const problems: unknown[] = []
  const running = candidates.flatMap((profile) => {
    try {
      const remote = readFile(join('profiles', profile, 'remote.json'), remoteFile)
      // The file outlives a crash. A pid of 0 means that Okena does not know its own.
      return remote && (!remote.pid || sendSignal(remote.pid, 0)) ? [{ profile, remote }] : []
    } catch (error) {
      problems.push(error)
      return []
    }
  })
  const chosen = running.find(({ profile }) => hasOpen(profile, repoPath)) ?? running[0]
  if (!chosen) throw problems[0] ?? unavailable('Okena is not running. Start it.')
  return endpointOf(chosen.profile, chosen.remote)
}

function endpointOf(profile: string, remote: z.output<typeof remoteFile>): Endpoint {
  const { local_endpoint: endpoint, local_host: host, port } = remote
  if (endpoint?.kind === 'unix_socket' && endpoint.path) {
    return { profile, address: { socketPath: endpoint.path }, token: null }
  }
  if (!port) {
    throw unavailable(`Okena's profile "${profile}" names neither a socket nor a port. Restart Okena.`)
  }
  const token = readFile(join('profiles', profile, 'cli.json'), cliFile)?.token ?? null
  return { profile, address: { host: host?.replace(/^\[(.*)\]$/, '$1') || '127.0.0.1', port }, token }
}

function hasOpen(profile: string, repoPath: string): boolean {
  try {
    const workspace = readFile(join('profiles', profile, 'workspace.json'), workspaceFile)
    return workspace?.projects.some(({ path }) => isSamePlace(path, repoPath)) ?? false
  } catch {
    // It only breaks a tie between profiles, and Okena may be writing it.
    return false
  }
}

function readFile<Schema extends z.ZodType>(name: string, schema: Schema): z.output<Schema> | null {
  const path = join(okenaFolder(), name)
  let bytes: Buffer | null
  try {
    bytes = ifExists(() => readFileSync(path))
  } catch (error) {
    throw unavailable(`Okena's ${path} can't be read: ${messageOf(error)}`)
  }
  if (!bytes) return null
  const { success, data } = schema.safeParse(parseJson(decodeText(bytes)))
  if (!success) throw unavailable(`${path} is not as Okena writes it. Restart Okena.`)
  return data
}
