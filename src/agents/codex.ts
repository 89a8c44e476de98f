import { homedir } from 'node:os'
import { join } from 'node:path'
import { SECOND } from '../platform/clock.ts'
import { readIfExists } from '../platform/files.ts'
import { runProcess } from '../platform/process.ts'
import type { Activity, Usage } from '../protocol/attempts.ts'
import type {
  Agent,
  AgentEnding,
  AgentRequest,
  Invocation,
  ProcessEnd,
  Question,
  StreamReader,
  UnattendedRequest,
} from './agent.ts'
import { MCP_SERVER, MCP_TOKEN_VARIABLE, SPARE_MCP_SERVER, TOOLS_THAT_TYPE } from './mcp.ts'
import {
  classifyApiError,
  contentText,
  count,
  endedEarly,
  type Fields,
  fields,
  list,
  parseEvent,
  prose,
  sessionIdFrom,
  since,
  text,
  toolCall,
} from './stream.ts'

const LABEL = 'Codex'

export const codex: Agent = {
  label: LABEL,
  program: 'codex',
  installHint: 'npm install -g @openai/codex',
  loginHint: 'Run `codex login`.',
  models: [
    { id: 'gpt-6.3-astra', label: 'GPT-6.3 Astra' },
    { id: 'gpt-6.2-sol', label: 'GPT-6.2 Sol' },
    { id: 'gpt-6.1-terra', label: 'GPT-6.1 Terra' },
    { id: 'gpt-6-luna', label: 'GPT-6 Luna' },
    { id: 'gpt-5.5', label: 'GPT-5.5' },
  ],
  efforts: ['low', 'medium', 'high', 'xhigh'],
  budgetKeeper: null,
  invoke,
  oneShot: { model: 'gpt-5.6-luna', invoke: ask },
  interactive: (model, message, mcpUrl) => ['codex', ...forPerson(model, mcpUrl), message],
  unattended,
  resume: (model, id, mcpUrl) => ['codex', 'resume', ...forPerson(model, mcpUrl), id],
  createReader: (earlier) => new CodexReader(earlier),

  async isLoggedOut() {
    // `codex login status` knows nothing of a key in the environment or of a custom provider.
    if (process.env.CODEX_API_KEY || process.env.OPENAI_API_KEY) return false
    if (readUserConfig().includes('model_provider')) return false
    const { stdout, stderr } = await runProcess('codex', ['login', 'status'], { timeoutMs: 10 * SECOND })
    return /not logged in/i.test(stdout + stderr)
  },
}

function invoke(request: AgentRequest): Invocation {
  const argv = ['codex', 'exec', '--json', '-c', 'approval_policy=never']
  // A login shell could replace the PATH that Helm's own checks run with.
  argv.push('-c', 'allow_login_shell=false')
  // Its own sandbox can't start within Helm's.
  argv.push('-s', sandboxAt(request.isSandboxed ? 'commands' : request.permissions))
  if (request.model) argv.push('-m', request.model)
  if (request.effort) argv.push('-c', `model_reasoning_effort=${request.effort}`)
  // After a second by default, Codex begins without a server that is still connecting.
  if (request.mcpUrl) argv.push(...mcpFlags(request.mcpUrl), '-c', 'mcp_optional_startup_grace_ms=10000')
  if (request.sessionId) argv.push('resume', request.sessionId)
  return { argv: [...argv, '-'], warnings: [] }
}

function unattended({ model, effort, permissions, mcpUrl }: UnattendedRequest): string[] {
  const argv = [
    'codex',
    ...forPerson(model, mcpUrl),
    '-c',
    'approval_policy=never',
    '-s',
    sandboxAt(permissions),
  ]
  // The offer of an update would wait for an answer.
  argv.push('-c', 'check_for_update_on_startup=false')
  return effort ? [...argv, '-c', `model_reasoning_effort=${effort}`] : argv
}

function sandboxAt(permissions: AgentRequest['permissions']): string {
  return permissions === 'edits' ? 'workspace-write' : 'danger-full-access'
}

function forPerson(model: string | null, mcpUrl: string | undefined): string[] {
  const asking = TOOLS_THAT_TYPE.map((tool) => `tools.${tool}.approval_mode="prompt"`)
  return [...(mcpUrl ? mcpFlags(mcpUrl, asking) : []), ...(model ? ['-m', model] : [])]
}

/** The server is not `required`, or Codex would refuse to start while the daemon restarts. */
function mcpFlags(url: string, more: string[] = []): string[] {
  const settings = [
    `url=${JSON.stringify(url)}`,
    `bearer_token_env_var="${MCP_TOKEN_VARIABLE}"`,
    'default_tools_approval_mode="approve"',
    'enabled=true',
    ...more,
  ]
  const name = serverName()
  return settings.flatMap((setting) => ['-c', `mcp_servers.${name}.${setting}`])
}

/** Flags are merged into the user's server of the same name, and Codex refuses one with a command and a URL. */
function serverName(): string {
  const own = readUserConfig()
    .split(/^[ \t]*\[/m)
    .find((table) => table.replaceAll('"', '').startsWith(`mcp_servers.${MCP_SERVER}]`))
  return own && /^[ \t]*command\s*=/m.test(own) ? SPARE_MCP_SERVER : MCP_SERVER
}

function readUserConfig(): string {
  return readIfExists(join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'config.toml')) ?? ''
}

function ask(question: Question): { argv: string[]; stdin: string } {
  const argv = ['codex', 'exec', ...question.images.flatMap(({ path }) => ['--image', path])]
  argv.push('--json', '--ephemeral', '--skip-git-repo-check', '-s', 'read-only', '--disable', 'shell_tool')
  argv.push('-c', 'approval_policy=never', '-c', 'web_search="disabled"')
  argv.push('-m', question.model, '--output-schema', question.schema.path, '-')
  return { argv, stdin: `${question.instructions}\n\n${question.text}` }
}

class CodexReader implements StreamReader {
  sessionId: string | null = null
  usage: Usage | null = null
  readonly #earlier: Usage | null
  #lastMessage = ''
  #ending: AgentEnding | null = null

  constructor(earlier: Usage | null) {
    this.#earlier = earlier
  }

  read(line: string): Activity[] {
    const event = parseEvent(line)
    switch (event.type) {
      case 'thread.started':
        this.sessionId = sessionIdFrom(event.thread_id)
        return []
      case 'turn.started':
        this.#ending = null
        return []
      case 'item.started':
        return readCall(fields(event.item))
      case 'item.completed':
        return this.#readCompleted(fields(event.item))
      // These can be mere warnings: only turn.failed is a failure.
      case 'error':
        return prose('warning', event.message)
      case 'turn.completed':
        this.#readUsage(fields(event.usage))
        this.#ending = { kind: 'completed', message: this.#lastMessage, deniedTools: [] }
        return []
      case 'turn.failed': {
        const message = text(fields(event.error).message) || `${LABEL} failed.`
        this.#ending = classifyApiError(message)
        return []
      }
      default:
        return []
    }
  }

  finish(end: ProcessEnd): AgentEnding {
    if (this.#ending) return this.#ending
    if (this.sessionId === null && /no rollout found/i.test(end.stderrTail)) {
      return { kind: 'unknown_session', message: end.stderrTail }
    }
    return endedEarly(LABEL, end, this.sessionId !== null)
  }

  #readCompleted(item: Fields): Activity[] {
    if (item.type === 'reasoning') return prose('thinking', item.text)
    if (item.type === 'error') return prose('warning', item.message)
    if (item.type === 'agent_message') {
      this.#lastMessage = text(item.text)
      return prose('message', item.text)
    }
    if (readCall(item).length === 0) return []
    const output =
      text(item.aggregated_output) ||
      text(fields(item.error).message) ||
      contentText(fields(item.result).content)
    const ok = item.status !== 'failed' && item.status !== 'declined' && !item.exit_code
    return [{ type: 'tool_result', callId: text(item.id), ok, text: output }]
  }

  #readUsage(total: Fields): void {
    this.usage = {
      inputTokens: since(count(total.input_tokens), this.#earlier?.inputTokens),
      cachedInputTokens: since(count(total.cached_input_tokens), this.#earlier?.cachedInputTokens),
      outputTokens: since(count(total.output_tokens), this.#earlier?.outputTokens),
      costUsd: null,
    }
  }
}

function readCall(item: Fields): Activity[] {
  switch (item.type) {
    case 'command_execution':
      return [toolCall(item.id, 'bash', { command: withoutShellWrapper(text(item.command)) })]
    case 'file_change': {
      const paths = list(item.changes).map((change) => text(change.path))
      return [toolCall(item.id, 'edit', { path: paths.join(', ') })]
    }
    case 'mcp_tool_call':
      return [toolCall(item.id, `mcp__${text(item.server)}__${text(item.tool)}`, item.arguments)]
    case 'web_search':
      return [toolCall(item.id, 'web_search', item)]
    default:
      return []
  }
}

function withoutShellWrapper(command: string): string {
  return /^\S*sh -l?c '([^']*)'$/.exec(command)?.[1] ?? command
}
