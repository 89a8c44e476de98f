import { type Environment, hideFromChildren } from '../../platform/environment.ts'

const CREDENTIALS = ['VULTR_API_KEY', 'STRIPE_SECRET_KEY', 'MERCURY_BEARER_AUTH'] as const
export type Credential = (typeof CREDENTIALS)[number]

/** Only the probes use these. A daemon or a tmux server would hand them on to every agent. */
export function hideCredentials(): void {
  hideFromChildren(CREDENTIALS.flatMap((name) => process.env[name] || []))
}

/** For the one program that it belongs to. */
export function revealCredential(name: Credential): Environment {
  const value = process.env[name]
  return value ? { [name]: value } : {}
}
