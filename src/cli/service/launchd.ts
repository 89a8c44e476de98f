import { rmSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { writePrivateFile } from '../../platform/files.ts'
import { runProcess } from '../../platform/process.ts'
import { runManager, type ServiceManager, type ServiceSpec } from './service.ts'

const LABEL = 'com.helm.daemon'
const VIGIL_LABEL = 'com.vigil.daemon'

export function plistPath(label = LABEL): string {
  return join(homedir(), 'Library', 'LaunchAgents', `${label}.plist`)
}

export const launchd: ServiceManager = {
  kind: 'launchd',
  async install(spec) {
    for (const label of [VIGIL_LABEL, LABEL]) await removeJob(label)
    writePrivateFile(plistPath(), renderPlist(spec))
    await runManager('launchctl', ['load', '-w', plistPath()])
  },
  uninstall: () => removeJob(LABEL),
}

/** Unloading a job that is not loaded fails, which is fine. */
async function removeJob(label: string): Promise<void> {
  await runProcess('launchctl', ['unload', plistPath(label)])
  rmSync(plistPath(label), { force: true })
}

export function xmlString(text: string): string {
  return `<string>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</string>`
}

function renderPlist({ argv, cwd, env, logFolder }: ServiceSpec): string {
  const variables = Object.entries(env).map(([name, value]) => `<key>${name}</key>${xmlString(value)}`)
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${xmlString(LABEL)}
  <key>ProgramArguments</key>
  <array>
    ${argv.map(xmlString).join('\n    ')}
  </array>
  <key>WorkingDirectory</key>${xmlString(cwd)}
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join('\n    ')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>AbandonProcessGroup</key><true/>
  <key>StandardOutPath</key>${xmlString(join(logFolder, 'stdout.log'))}
  <key>StandardErrorPath</key>${xmlString(join(logFolder, 'stderr.log'))}
</dict>
</plist>
`
}
