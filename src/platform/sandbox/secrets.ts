import { join } from 'node:path'
import { realPath } from '../files.ts'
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
  'Library/Application Support/okena',
  'Library/Logs/helm',
  '.local/state/helm',
]
const IN_CONFIG_HOME = ['helm', 'okena', 'gh', 'google-chrome', 'chromium', 'microsoft-edge', 'BraveSoftware']

let ofThisProcess: readonly string[] = []

/** No sandbox that this process starts can read these files and folders. */
export function hideFromSandboxes(paths: readonly string[]): void {
  ofThisProcess = paths
}

/** Real paths. */
export function secretPaths(): string[] {
  const { GH_CONFIG_DIR, XDG_STATE_HOME } = process.env
  const paths = [
    ...ofThisProcess,
    userFolder(),
    usualDataFolder(),
    controlTokenPath(),
    ...(GH_CONFIG_DIR ? [expandPath(GH_CONFIG_DIR)] : []),
    ...(XDG_STATE_HOME ? [join(XDG_STATE_HOME, 'helm')] : []),
    ...IN_HOME.map((name) => expandPath(`~/${name}`)),
    ...IN_CONFIG_HOME.map((name) => join(configHome(), name)),
  ]
  return [...new Set(paths.map(realPath))]
}
