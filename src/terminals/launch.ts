import { homedir, userInfo } from 'node:os'
import { basename, delimiter, resolve } from 'node:path'
import { MCP_TOKEN_VARIABLE, MCP_URL_VARIABLE, mcpUrlOf } from '../agents/mcp.ts'
import type { Item } from '../items/item.ts'
import { requireFolder } from '../items/workspace-folder.ts'
import { VERSION } from '../platform/build-info.ts'
import {
  childEnvironment,
  describeMissingProgram,
  type Environment,
  findProgram,
  isExecutable,
} from '../platform/environment.ts'
import { isFolder } from '../platform/files.ts'
import { controlTokenPath, expandPath } from '../platform/paths.ts'
import { type Config, findProject } from '../protocol/config.ts'
import type { DaemonInfo } from '../protocol/daemon.ts'
import { HelmError } from '../protocol/errors.ts'
import type { EnvEntry } from '../protocol/terminal-types.ts'
import type { TerminalRecord } from '../protocol/terminals.ts'
import { writeClaudePlugin } from './claude-plugin.ts'
import type { Launch } from './wire.ts'

/** These describe the terminal in which the daemon was started. */
const OUTER_TERMINAL =
  /^(TMUX(_PANE)?|STY|WINDOW(ID)?|TERMCAP|COLUMNS|LINES|SHLVL|SSH_TTY|GPG_TTY|TERM_SESSION_ID|VTE_VERSION|LC_TERMINAL.*|(ITERM|KITTY|GHOSTTY|WEZTERM|ALACRITTY|KONSOLE|VSCODE|ZELLIJ).*)$/

export interface LaunchContext {
  settings: Config['terminals']
  daemon: DaemonInfo
  hostFolder: string
  item: Item | undefined
  mcpToken: string
  /** Those of its CLI type. */
  variables: EnvEntry[]
}

/** What a terminal is called when it has neither a name nor a title. */
export function plainLabelOf({ cliType, command, folder }: TerminalRecord): string {
  return cliType?.name ?? (basename(command?.[0] ?? folder) || '/')
}

/** An Item that has no workspace yet opens in its project's repository. */
export function startFolderOf(item: Item | undefined, asked: string | undefined, config: Config): string {
  const project = item && !item.workspace ? findProject(config, item.projectSlug) : undefined
  if (item && !project) return requireFolder(item)
  const named = project?.repoPath ?? asked
  const folder = expandPath(named ?? config.terminals.startFolder ?? '~')
  if (isFolder(folder)) return folder
  const advice = named ? 'Name one that exists.' : 'Set terminals.startFolder to one that exists.'
  throw new HelmError('invalid_input', `${folder} is not a folder. ${advice}`)
}

/** A folder that has gone since the terminal was opened gives way to Home. */
export function planLaunch(record: TerminalRecord, context: LaunchContext): Launch {
  const folder = isFolder(record.folder) ? record.folder : homedir()
  // A login shell, since a service hands down next to none of the user's environment.
  const [program = '', ...args] = record.command ?? [shellOf(context.settings), '-l']
  const path = program.includes('/') ? resolve(folder, program) : findProgram(program)
  if (!path || !isExecutable(path)) {
    const cause = path ? `${path} is not a program.` : describeMissingProgram(program)
    const advice = record.command ? 'Check its name.' : 'Set terminals.shell to your shell.'
    throw new HelmError('invalid_input', `${cause} ${advice}`)
  }
  return { argv: [path, ...args], folder, env: environmentOf(record, context) }
}

function shellOf({ shell }: Config['terminals']): string {
  if (shell) return shell.startsWith('~/') ? expandPath(shell) : shell
  try {
    return process.env.SHELL || userInfo().shell || '/bin/sh'
  } catch {
    // The user has no entry in the password file, as in many containers.
    return '/bin/sh'
  }
}

function environmentOf(record: TerminalRecord, context: LaunchContext): Environment {
  const { daemon, hostFolder, item, mcpToken, variables } = context
  const inherited = Object.entries(childEnvironment()).filter(([name]) => !OUTER_TERMINAL.test(name))
  const env = Object.fromEntries(inherited)
  for (const { name, value, mode } of variables) {
    const parts = { replace: [value], append: [env[name], value], prepend: [value, env[name]] }[mode]
    env[name] = parts.filter(Boolean).join(delimiter)
  }
  const plugins = [...(env.CLAUDE_CODE_PLUGIN_DIRS?.split(delimiter) ?? []), writeClaudePlugin(hostFolder)]
  const port = item?.workspace?.port
  return {
    LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    ...env,
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    TERM_PROGRAM: 'helm',
    TERM_PROGRAM_VERSION: VERSION,
    // Claude Code and others send OSC 9;4 only to a terminal that they know to take it, such as ConEmu.
    ConEmuANSI: 'ON',
    CLAUDE_CODE_PLUGIN_DIRS: [...new Set(plugins)].join(delimiter),
    HELM_TERMINAL_AGENT_STATUS: '1',
    HELM_TERMINAL_ID: record.id,
    HELM_SESSION_ID: record.id,
    HELM_SESSION_NAME: record.name ?? plainLabelOf(record),
    [MCP_URL_VARIABLE]: mcpUrlOf(daemon.url),
    [MCP_TOKEN_VARIABLE]: mcpToken,
    // `helm` in a terminal means the Helm that keeps it.
    HELM_URL: daemon.url,
    HELM_HOME: daemon.dataFolder,
    HELM_AUTH_FILE: controlTokenPath(),
    ...(port ? { HELM_PORT: String(port) } : {}),
  }
}
