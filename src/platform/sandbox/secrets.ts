import { join } from 'node:path'
import { configHome, controlTokenPath, expandPath, userFolder, usualDataFolder } from '../paths.ts'

/** Logins that reach further than a run should, and the browsers that may hold the app's token. */
const IN_HOME = [
  '.ssh',
  '.gnupg',
  '.git-credentials',
  '.mozilla',
  '.var/app',
  'snap/chromium',
  'snap/firefox',
  'Library/Application Support/Google/Chrome',
  'Library/Application Support/Firefox',
  'Library/Application Support/helm',
  'Library/Logs/helm',
]
const IN_CONFIG_HOME = ['helm', 'gh', 'google-chrome', 'chromium', 'microsoft-edge', 'BraveSoftware']

let ofThisProcess: readonly string[] = []

/** No sandbox that this process starts can read these files and folders. */
export function hideFromSandboxes(paths: readonly string[]): void {
  ofThisProcess = paths
}

export function secretPaths(): string[] {
  return [
    ...ofThisProcess,
    userFolder(),
    usualDataFolder(),
    controlTokenPath(),
    ...(process.env.GH_CONFIG_DIR ? [expandPath(process.env.GH_CONFIG_DIR)] : []),
    ...IN_HOME.map((name) => expandPath(`~/${name}`)),
    ...IN_CONFIG_HOME.map((name) => join(configHome(), name)),
  ]
}
