import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'

export const FLEET_CONFIG_FILE = 'config.toml'

/** The user's own places for the file, in the order in which they are tried. */
export function ownConfigPaths(platform = process.platform): string[] {
  const usual = join(homedir(), platform === 'darwin' ? 'Library/Application Support' : '.config')
  const folders = [usual, process.env.XDG_CONFIG_HOME || []].flat()
  return folders.map((folder) => join(folder, 'helm', FLEET_CONFIG_FILE))
}

/** False spares a command the loading of a parser. */
export function mayHaveFleetConfig(): boolean {
  return Boolean(process.env.HELM_FLEET_CONFIG) || [FLEET_CONFIG_FILE, ...ownConfigPaths()].some(existsSync)
}
