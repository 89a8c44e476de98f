import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { startHelmWithFleet } from '../support/shells.ts'
import { until } from '../support/wait.ts'

export const SHELL_SCREENS = {
  shells: [() => '/shells', 'Connection refused'],
  'shells-new': [() => '/shells', 'An agent reaches', ['New shared shell…']],
  'shells-command': [() => '/shells', 'It starts in', ['Run a command on a host…']],
  'shells-run': [({ asking }) => `/shells/runs/${asking.id}`, 'Helm does not store it'],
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
  await helm.cli('exec', 'web', 'ls')
  await helm.cli('exec', 'backup', 'df -h')
  helm.box.program(
    'upgrade',
    `for n in $(awk 'BEGIN { while (n++ < 40) print n }'); do echo "Fetched package $n"; done
printf 'doas (me@web) password: '; read -r typed`,
  )
  const asking = await helm.post('/exec/runs', {
    alias: 'web',
    cmd: 'upgrade',
    source: 'operator',
    detach: true,
  })
  await until(async () => (await helm.get(`/exec/runs/${asking.id}`)).lines.length > 40)
  return { helm, asking }
}
