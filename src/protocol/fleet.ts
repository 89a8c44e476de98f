export const HOST_SYSTEMS = ['openbsd', 'linux', 'macos'] as const
export type HostSystem = (typeof HOST_SYSTEMS)[number]

export const HOST_PROVIDERS = ['local', 'vultr', 'buyvm', 'unknown'] as const
export type HostProvider = (typeof HOST_PROVIDERS)[number]

export interface FleetHost {
  alias: string
  name: string
  os: HostSystem
  /** Only a badge. */
  provider: HostProvider
  hostname: string | null
  user: string | null
  notes: string | null
  /** The keys that the ssh config names for it, as absolute paths. */
  identityFiles: string[]
  /** The socket of an agent of its own, or `none`. Null for the usual one. */
  identityAgent: string | null
  /** On macOS, ssh then takes a passphrase from the keychain. */
  usesKeychain: boolean
}
