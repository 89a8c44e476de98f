import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { findProgram, isExecutable } from '../../platform/environment.ts'
import { realPath } from '../../platform/files.ts'
import { dataHome, expandPath, userFolder } from '../../platform/paths.ts'
import { readPage } from '../../platform/text-pages.ts'

export interface Browser {
  name: string
  /** Starts it; its flags follow. */
  command: string[]
  /** Where it is allowed to keep a profile. */
  profilesFolder: string
}

/** In the order of preference. On Linux: the programs of packages and snaps, then the Flatpak. */
const KNOWN_BROWSERS = [
  { macOS: 'Google Chrome', linux: ['google-chrome', 'google-chrome-stable', 'com.google.Chrome'] },
  { macOS: 'Chromium', linux: ['chromium', 'chromium-browser', 'org.chromium.Chromium'] },
  { macOS: 'Microsoft Edge', linux: ['microsoft-edge', 'microsoft-edge-stable', 'com.microsoft.Edge'] },
  { macOS: 'Brave Browser', linux: ['brave-browser', 'brave', 'com.brave.Browser'] },
  { macOS: 'Vivaldi', linux: ['vivaldi', 'vivaldi-stable', 'vivaldi.vivaldi-stable', 'com.vivaldi.Vivaldi'] },
]

const FLATPAK_PROGRAMS = '/exports/bin'
const MAX_WRAPPER_BYTES = 8_192

export function detectBrowser(): Browser | null {
  const names = KNOWN_BROWSERS.flatMap(({ macOS, linux }) => (process.platform === 'darwin' ? macOS : linux))
  return names.map(findBrowser).find((browser) => browser !== null) ?? null
}

/** Takes a program's name or path, a Flatpak's id, or a macOS application's name or path. */
export function findBrowser(name: string): Browser | null {
  const application = process.platform === 'darwin' ? findApplication(name) : undefined
  if (application) {
    const command = ['open', '-n', '-a', application, '--args']
    return { name: basename(application, '.app'), command, profilesFolder: userFolder('windows') }
  }
  const program = findExecutable(name)
  return program
    ? { name: basename(program), command: [program], profilesFolder: profilesFolderOf(program) }
    : null
}

function findApplication(name: string): string | undefined {
  const bundle = `${name.replace(/\.app\/?$/, '')}.app`
  return ['/Applications', join(homedir(), 'Applications')]
    .map((folder) => expandPath(bundle, folder))
    .find((path) => existsSync(path))
}

function findExecutable(name: string): string | undefined {
  if (name.includes('/')) return [expandPath(name, homedir())].find(isExecutable)
  const installations = [join(dataHome(), 'flatpak'), process.env.FLATPAK_SYSTEM_DIR || '/var/lib/flatpak']
  const flatpaks = installations.map((root) => join(root, FLATPAK_PROGRAMS, name))
  return findProgram(name) ?? flatpaks.find(isExecutable)
}

/** A snap or a Flatpak is kept out of `~/.helm`, and has a folder of its own. */
function profilesFolderOf(program: string): string {
  if (dirname(program).endsWith(FLATPAK_PROGRAMS))
    return join(homedir(), '.var/app', basename(program), 'data')
  const snap = snapOf(program)
  return snap ? join(homedir(), 'snap', snap, 'common') : userFolder('windows')
}

/** A snap's program is a link to `snap` itself. Ubuntu's `chromium-browser` is a script that runs such a link. */
function snapOf(program: string): string | undefined {
  if (basename(realPath(program)) === 'snap') return basename(program).split('.')[0]
  return /\bexec \/snap\/bin\/([\w-]+)/.exec(readPage(program, 0, MAX_WRAPPER_BYTES).content)?.[1]
}
