import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { startHelmWithFleet } from '../support/shells.ts'

export const SHELL_SCREENS = {
  shells: [() => '/shells', 'Connection refused'],
  'shells-new': [() => '/shells', 'An agent reaches', ['New shared shell…']],
}

/** Shells here and on `web`, a host that is down, and an agent's work in the log. */
export async function startShellScene() {
  const { helm, fleet, web } = await startHelmWithFleet()
  fleet.addDeadHost('backup')
  mkdirSync(join(web.home, 'shop'))
  helm.box.program('doas', 'echo "httpd(ok)"')
  await Promise.all([
    helm.cli('shell', 'open', '-d', 'local:agent'),
    helm.cli('shell', 'send', 'web:logs', 'tail -f /dev/null'),
    helm.cli('shell', 'run', 'web:deploy', 'cd shop && ls releases'),
  ])
  await helm.cli('shell', 'run', 'web:deploy', 'doas rcctl restart httpd')
  return { helm }
}
