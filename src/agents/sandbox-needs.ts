import { existsSync, mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { readIfExists, realPath } from '../platform/files.ts'
import { expandPath } from '../platform/paths.ts'
import type { AgentName } from '../protocol/values.ts'
import type { Needs } from '../workspaces/confinement/confined-step.ts'

const ANTHROPIC = ['api.anthropic.com', 'platform.claude.com', 'console.anthropic.com', 'claude.ai']
const OPENAI = ['api.openai.com', 'auth.openai.com', 'chatgpt.com']

/** An agent's own folder. All that is not named here is read-only, since its settings run commands outside later. */
interface StateFolder {
  path: string
  /** Written in place, and kept. */
  sessions: string[]
  /** Rewritten when its token is renewed, after which the old one is worth nothing. */
  login: string
  /** What it needs only while it runs. A `*` stands for any text. */
  scratch: string[]
}

const NEEDS: Record<AgentName, (cacheFolder: string) => Needs> = {
  claude: () => ({
    ...accessTo({
      path: process.env.CLAUDE_CONFIG_DIR || '~/.claude',
      sessions: ['projects', 'todos', 'tasks'],
      login: '.credentials.json',
      scratch: ['shell-snapshots', 'session-env', 'sessions', 'debug', 'backups', 'statsig', '*.lock'],
    }),
    hosts: [...ANTHROPIC, ...hostsOf([process.env.ANTHROPIC_BASE_URL])],
    // It names MCP servers, so it stays as it is. Claude Code does without the counters that it keeps there.
    unreported: [realPath(expandPath('~/.claude.'))],
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
  }),

  codex(cacheFolder) {
    const path = process.env.CODEX_HOME || '~/.codex'
    const scratch = ['tmp', '.tmp', 'log', 'shell_snapshots', '*.sqlite*', '*locks', 'installation_id']
    const urls = [process.env.OPENAI_BASE_URL, ...urlsIn(path, 'config.toml', /base_url\s*=\s*["']([^"']+)/g)]
    return {
      ...accessTo({ path, sessions: ['sessions'], login: 'auth.json', scratch }),
      hosts: [...OPENAI, ...hostsOf(urls)],
      env: { CODEX_SQLITE_HOME: join(cacheFolder, 'codex') },
    }
  },

  pi() {
    const path = process.env.PI_CODING_AGENT_DIR || '~/.pi/agent'
    const urls = urlsIn(path, 'models.json', /"baseUrl"\s*:\s*"([^"]+)/g)
    return {
      ...accessTo({ path, sessions: ['sessions'], login: 'auth.json', scratch: ['*.lock'] }),
      hosts: [...ANTHROPIC, ...OPENAI, ...hostsOf(urls)],
    }
  },

  command: () => ({}),
}

/** What the agent needs in the sandbox: its API, its sessions, its login, and Helm at `helmUrl`. */
export function sandboxNeedsOf(agent: AgentName, helmUrl: string | undefined, cacheFolder: string): Needs {
  const needs = NEEDS[agent](cacheFolder)
  return { ...needs, hosts: [...(needs.hosts ?? []), ...hostsOf([helmUrl])] }
}

function accessTo({ path, sessions, login, scratch }: StateFolder): Needs {
  const folder = realPath(expandPath(path))
  const within = (name: string): string => join(folder, name)
  for (const name of sessions) mkdirSync(within(name), { recursive: true, mode: 0o700 })
  const isScratch = new RegExp(`^(${scratch.join('|').replaceAll('.', '\\.').replaceAll('*', '.*')})$`)
  const shown = readdirSync(folder).flatMap((name) => (isScratch.test(name) ? [] : within(name)))
  const patterns = scratch.flatMap((name) => (name.includes('*') ? [name, `${name}/**/*`] : name))
  return {
    writable: [...sessions, login].map(within).filter(existsSync).map(realPath),
    overlays: [{ folder, shown, copied: [], script: [], scratch: patterns.map(within) }],
  }
}

function urlsIn(folder: string, file: string, pattern: RegExp): (string | undefined)[] {
  return [...(readIfExists(join(expandPath(folder), file)) ?? '').matchAll(pattern)].map(([, url]) => url)
}

function hostsOf(urls: (string | undefined)[]): string[] {
  return urls.flatMap((text) => {
    if (!text || !URL.canParse(text)) return []
    const { hostname, port, protocol } = new URL(text)
    return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`
  })
}
