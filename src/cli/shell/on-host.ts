import { mayHaveFleetConfig } from '../../fleet/config/locate.ts'
import type { Reach } from '../../fleet/hosts/invocation.ts'
import { messageOf } from '../../protocol/errors.ts'
import { LOCAL } from '../../protocol/shells.ts'
import { printWarning } from '../output.ts'

/** Loads the config's parser only if there may be a config, and looks at ssh keys only once ssh was turned away. */
export async function onHost<Result>(
  alias: string,
  work: (reach: Reach) => Promise<Result>,
): Promise<Result> {
  if (alias === LOCAL && !mayHaveFleetConfig()) return work({ cwd: process.cwd() })
  const { loadFleetConfig, reachOf } = await import('../../fleet/config/config.ts')
  const config = loadFleetConfig()
  for (const warning of config.warnings) printWarning(warning)
  try {
    return await work({ ...reachOf(config), cwd: process.cwd() })
  } catch (error) {
    if (alias === LOCAL || !messageOf(error).includes('Permission denied')) throw error
    const { resolveHost } = await import('../../fleet/config/hosts.ts')
    await (await import('../../fleet/ssh-keys.ts')).requireKeys([resolveHost(alias, config)])
    throw error
  }
}
