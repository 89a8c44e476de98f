import { messageOf } from '../protocol/errors.ts'
import { LOCAL } from '../protocol/shells.ts'
import type { FleetConfig } from './config/config.ts'

/** Looks at ssh keys only once ssh was turned away, and then fails with the `ssh-add` to run, if one would help. */
export async function withKeyAdvice<Result>(
  alias: string,
  config: FleetConfig,
  work: Promise<Result>,
): Promise<Result> {
  try {
    return await work
  } catch (error) {
    if (alias === LOCAL || !messageOf(error).includes('Permission denied')) throw error
    const { resolveHost } = await import('./config/hosts.ts')
    await (await import('./ssh-keys.ts')).requireKeys([resolveHost(alias, config)])
    throw error
  }
}
