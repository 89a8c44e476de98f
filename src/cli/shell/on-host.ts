import { mayHaveFleetConfig } from '../../fleet/config/locate.ts'
import type { Reach } from '../../fleet/hosts/invocation.ts'
import { withKeyAdvice } from '../../fleet/key-advice.ts'
import { LOCAL } from '../../protocol/shells.ts'
import { printWarning } from '../output.ts'

/** Loads the config's parser only if there may be a config. */
export async function onHost<Result>(
  alias: string,
  work: (reach: Reach) => Promise<Result>,
): Promise<Result> {
  if (alias === LOCAL && !mayHaveFleetConfig()) return work({ cwd: process.cwd() })
  const { loadFleetConfig, reachOf } = await import('../../fleet/config/config.ts')
  const config = loadFleetConfig()
  for (const warning of config.warnings) printWarning(warning)
  return withKeyAdvice(alias, config, work({ ...reachOf(config), cwd: process.cwd() }))
}
