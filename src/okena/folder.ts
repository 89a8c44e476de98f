import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { isAbsolute, join } from 'node:path'

/** Where Okena keeps its profiles. */
export function okenaFolder(platform = process.platform, env = process.env, home = homedir()): string {
  if (platform === 'darwin') return join(home, 'Library/Application Support/okena')
  const { XDG_CONFIG_HOME = '' } = env
  return join(isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : join(home, '.config'), 'okena')
}

export function isOkenaInstalled(): boolean {
  return existsSync(join(okenaFolder(), 'profiles.json'))
}
