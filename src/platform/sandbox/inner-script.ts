import { copyFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { shellLine } from '../../protocol/text.ts'
import { COULD_NOT_START, type Launch, SANDBOX_VARIABLE } from './policy.ts'
import { isLink, loopbackPorts } from './runtime-config.ts'

/** Where the runtime's proxy listens within a Linux sandbox. */
const PROXY_PORT = 3128

/** The keys and their agents are out of reach, and a repack would see only a part of the repository. */
const GIT_SETTINGS = ['commit.gpgsign=false', 'gc.auto=0', 'maintenance.auto=false']

const AWAIT_PORT = `await_port() {
  for _ in {1..500}; do
    grep -qs ":$(printf %04X "$1") 0*:0000 0A" /proc/net/tcp /proc/net/tcp6 && return
    sleep 0.02
  done
  echo "Helm's sandbox could not listen on port $1." >&2
  exit ${COULD_NOT_START}
}`

/** What bash runs within the sandbox. It ends by becoming the command. */
export function innerScript(launch: Launch, argv: readonly string[], proxyToken: string): string {
  const gitSettings = GIT_SETTINGS.map((setting) => `'${setting}'`).join(' ')
  return [
    'set -e',
    ...(process.platform === 'linux' ? [...fillOverlays(launch), ...forwardPorts(launch, proxyToken)] : []),
    // The runtime also leaves out private networks, which would put an allowed host there beyond reach.
    'export NO_PROXY=localhost,127.0.0.1,::1 no_proxy=localhost,127.0.0.1,::1 NODE_USE_ENV_PROXY=1',
    `export GIT_CONFIG_PARAMETERS="\${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }${gitSettings}"`,
    'unset GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN SSH_AUTH_SOCK',
    shellLine(['export', `${SANDBOX_VARIABLE}=${launch.temporaryFolder}`]),
    shellLine(['cd', launch.policy.cwd]),
    shellLine(['exec', ...argv]),
  ].join('\n')
}

/** Also puts each file that is to be copied where the sandbox can read it. */
function fillOverlays({ policy, temporaryFolder }: Launch): string[] {
  const { overlays } = policy
  const links = overlays.flatMap(({ shown }) => shown.filter(isLink))
  const copies = overlays
    .flatMap(({ copied }) => copied)
    .map((path, index) => {
      const source = join(temporaryFolder, `copy-${index}`)
      copyFileSync(path, source)
      return shellLine(['cp', source, path])
    })
  return [
    ...overlays.map(({ folder }) => shellLine(['mkdir', '-p', folder])),
    ...links.map((path) => shellLine(['ln', '-s', '--', readlinkSync(path), path])),
    ...copies,
    ...overlays.flatMap(({ script }) => script),
  ]
}

/** The sandbox has a loopback of its own, and clients ask no proxy for that. So each allowed port is relayed. */
function forwardPorts({ policy }: Launch, proxyToken: string): string[] {
  const ports = loopbackPorts(policy)
  const relays = ports.map((port) => {
    const from = policy.hosts.includes(`[::1]:${port}`)
      ? `TCP6-LISTEN:${port},ipv6only=0`
      : `TCP4-LISTEN:${port}`
    const to = `PROXY:127.0.0.1:localhost:${port},proxyport=${PROXY_PORT},proxyauth=srt:${proxyToken}`
    return `(socat ${from},fork,reuseaddr,backlog=128 ${to} </dev/null >/dev/null 2>&1 &)`
  })
  return [AWAIT_PORT, ...relays, ...[PROXY_PORT, ...ports].map((port) => `await_port ${port}`)]
}
