import type { Environment } from '../../platform/environment.ts'
import { LOCAL, parseAlias } from '../../protocol/shells.ts'
import { controlPath } from './control-path.ts'

/** How hosts are reached. Every field is optional, as shells need no config. */
export interface Reach {
  /** Given to ssh in place of its own config files. */
  sshConfig?: string | undefined
  /** Given to every call of tmux. */
  tmuxFlags?: readonly string[] | undefined
  /** Added to the environment of ssh, or of a local command: a caller's `SSH_AUTH_SOCK`, say. */
  env?: Environment | undefined
  /** Where a local command or a new local shell starts. The home folder by default. */
  cwd?: string | undefined
}

export interface InvocationOptions extends Reach {
  /**
   * `pty` gives a remote command a terminal although ssh has none. With `interactive`, ssh has the person's
   * terminal, and may ask them about a host key or for a password.
   */
  terminal?: 'none' | 'pty' | 'interactive'
  /** A command that a person wrote is for the host's login shell. Helm's own are for `sh`, the default. */
  shell?: 'sh' | 'login'
}

export interface Invocation {
  program: string
  args: string[]
}

/** Without a login, ssh on macOS leaves out the folders of Homebrew and MacPorts. */
const PATH_SUFFIX = '/opt/homebrew/bin:/usr/local/bin:/opt/local/bin'

const TERMINAL_FLAGS = { none: ['-T'], pty: ['-tt', '-e', 'none'], interactive: ['-t'] }

const SSH_OPTIONS = [
  'ConnectTimeout=8',
  'ServerAliveInterval=10',
  'ServerAliveCountMax=3',
  // Banners and "Connection closed" are not the command's output.
  'LogLevel=ERROR',
]

/** What runs `script` on a host. With null for a script, it is the host's login shell. */
export function hostInvocation(
  alias: string,
  script: string | null,
  options: InvocationOptions = {},
): Invocation {
  if (parseAlias(alias) === LOCAL) {
    return { program: 'sh', args: ['-c', script ?? `exec "\${SHELL:-sh}" -l`] }
  }
  const { sshConfig, terminal = 'none', shell = 'sh' } = options
  const socket = controlPath(alias, sshConfig)
  const settings = [
    ...SSH_OPTIONS,
    ...(socket ? ['ControlMaster=auto', `ControlPath=${socket}`, 'ControlPersist=600'] : []),
    ...(terminal === 'interactive' ? [] : ['BatchMode=yes']),
    ...(script === null ? [] : ['RemoteCommand=none', 'ClearAllForwardings=yes']),
  ]
  const args = [
    ...(sshConfig ? ['-F', sshConfig] : []),
    ...TERMINAL_FLAGS[terminal],
    ...settings.flatMap((setting) => ['-o', setting]),
    '--',
    alias,
    ...(script === null ? [] : [remoteCommand(script, shell)]),
  ]
  return { program: 'ssh', args }
}

/**
 * sshd hands a command to the login shell, which may be fish or csh. All of them agree on single quotes around text
 * without a quote, a backslash, `!` or a line break, so those travel as octal escapes, which `sh` then decodes.
 */
function remoteCommand(script: string, shell: 'sh' | 'login'): string {
  const encoded = script.replace(
    /['\\!\n\r]/g,
    (character) => `\\0${character.charCodeAt(0).toString(8).padStart(3, '0')}`,
  )
  const interpreter = shell === 'login' ? `"\${SHELL:-sh}"` : 'sh'
  const decoder = `export PATH="$PATH:${PATH_SUFFIX}"; exec ${interpreter} -c "$(printf %b "$1")"`
  return `exec sh -c '${decoder}' sh '${encoded}'`
}
