import { readFileSync } from 'node:fs'
import { SECOND } from '../platform/clock.ts'
import { runProcess } from '../platform/process.ts'
import type { Activity, Usage } from '../protocol/attempts.ts'
import type { PermissionLevel } from '../protocol/values.ts'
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
import { MCP_SERVER, MCP_TOKEN_VARIABLE, TOOLS_THAT_TYPE } from './mcp.ts'
import {
  amount,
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

const LABEL = 'Claude Code'
const CREDENTIAL_VARIABLES = /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+))$/
/** What Claude Code calls the server that the plugin of Helm's terminals brings. */
const TERMINAL_SERVER = `mcp__plugin_helm-terminal_${MCP_SERVER}`

export const claude: Agent = {
  label: LABEL,
  program: 'claude',
  installHint: 'npm install -g @anthropic-ai/claude-code',
  loginHint: 'Run `claude auth login`.',
  models: [
    { id: 'fable', label: 'Fable' },
    { id: 'opus', label: 'Opus' },
    { id: 'sonnet', label: 'Sonnet' },
    { id: 'haiku', label: 'Haiku' },
  ],
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  budgetKeeper: 'agent',
  invoke,
  oneShot: { model: 'claude-haiku-4-5', invoke: ask },
  interactive: (model, message, mcpUrl) => [...forPerson(model, mcpUrl), message],
  unattended,
  resume: (model, id, mcpUrl) => [...forPerson(model, mcpUrl), '--resume', id],
  createReader: (earlier) => new ClaudeReader(earlier),

  async isLoggedOut() {
    if (Object.entries(process.env).some(([name, value]) => value && CREDENTIAL_VARIABLES.test(name))) {
      return false
    }
    const { stdout } = await runProcess('claude', ['auth', 'status'], { timeoutMs: 10 * SECOND })
    return parseEvent(stdout).loggedIn === false
  },
}

function invoke(request: AgentRequest): Invocation {
  const argv = ['claude', '-p', '--output-format', 'stream-json', '--verbose']
  const warnings: string[] = []
  if (request.model) argv.push('--model', request.model)
  if (request.effort) argv.push('--effort', request.effort)
  if (request.sessionId) argv.push('--resume', request.sessionId)
  if (request.budgetUsd !== null) argv.push('--max-budget-usd', String(request.budgetUsd))

  const { level, mode, allowed } = permissionsAt(request.permissions)
  if (level !== request.permissions) {
    warnings.push('Claude Code refuses to skip permissions as root, so it runs at the level "commands".')
  }
  argv.push(...mode, '--allowedTools', ...allowed, `mcp__${MCP_SERVER}`)
  if (request.mcpUrl) argv.push('--mcp-config', mcpConfig(request.mcpUrl))
  return { argv, warnings }
}

/** The mode comes last, since the list of tools would take the message for one of them. */
function unattended(request: UnattendedRequest): string[] {
  const { model, effort, mcpUrl, allowedCommand, isOutsideHelm } = request
  const { mode, allowed } = permissionsAt(request.permissions)
  const argv = forPerson(model, isOutsideHelm ? undefined : mcpUrl)
  if (effort) argv.push('--effort', effort)
  if (allowedCommand) allowed.push(`Bash(${allowedCommand}:*)`)
  if (isOutsideHelm) {
    argv.push('--mcp-config', mcpConfig(mcpUrl))
    allowed.push(`mcp__${MCP_SERVER}`)
  }
  return [...argv, '--allowedTools', ...allowed, ...mode]
}

function permissionsAt(asked: PermissionLevel): {
  level: PermissionLevel
  mode: string[]
  allowed: string[]
} {
  const level = asked === 'bypass' && process.getuid?.() === 0 ? 'commands' : asked
  return {
    level,
    mode: level === 'bypass' ? ['--dangerously-skip-permissions'] : ['--permission-mode', 'acceptEdits'],
    allowed: level === 'commands' ? ['Bash', 'WebFetch', 'WebSearch'] : [],
  }
}

/** Comes on top of the user's own servers. Claude Code expands the variable, and would hide the tools behind a search. */
function mcpConfig(url: string): string {
  const headers = { Authorization: `Bearer \${${MCP_TOKEN_VARIABLE}}` }
  return JSON.stringify({ mcpServers: { [MCP_SERVER]: { type: 'http', url, headers, alwaysLoad: true } } })
}

function forPerson(model: string | null, mcpUrl: string | undefined): string[] {
  const ask = TOOLS_THAT_TYPE.map((tool) => `${TERMINAL_SERVER}__${tool}`)
  const settings = JSON.stringify({ permissions: { allow: [TERMINAL_SERVER], ask } })
  return ['claude', ...(mcpUrl ? ['--settings', settings] : []), ...(model ? ['--model', model] : [])]
}

/** With no tool to read a file, images go inside the message. Safe mode keeps the user's hooks from firing. */
function ask(question: Question): { argv: string[]; stdin: string } {
  const argv = [
    'claude',
    '-p',
    '--input-format',
    'stream-json',
    '--output-format',
    'stream-json',
    '--verbose',
  ]
  argv.push('--model', question.model, '--tools', '', '--safe-mode', '--no-session-persistence')
  argv.push('--system-prompt', question.instructions, '--json-schema', question.schema.json)
  const images = question.images.map(({ path, mediaType }) => ({
    type: 'image',
    source: { type: 'base64', media_type: mediaType, data: readFileSync(path, 'base64') },
  }))
  const message = { role: 'user', content: [...images, { type: 'text', text: question.text }] }
  return { argv, stdin: `${JSON.stringify({ type: 'user', message })}\n` }
}

class ClaudeReader implements StreamReader {
  sessionId: string | null = null
  usage: Usage | null = null
  readonly #earlier: Usage | null
  #result: Fields | null = null
  #apiError = ''
  #resetsAt: string | null = null

  constructor(earlier: Usage | null) {
    this.#earlier = earlier
  }

  read(line: string): Activity[] {
    const event = parseEvent(line)
    switch (event.type) {
      case 'system':
        return this.#readSystem(event)
      case 'assistant':
        // A further turn needs a result of its own. A subagent's words are no turn.
        if (!event.parent_tool_use_id) this.#result = null
        this.#apiError = text(event.error)
        // An API error comes again in the result, where it ends the run.
        return this.#apiError ? [] : list(fields(event.message).content).flatMap(readAssistantBlock)
      case 'user':
        return list(fields(event.message).content).flatMap(readToolResult)
      case 'rate_limit_event':
        this.#resetsAt = resetTime(fields(event.rate_limit_info))
        return []
      case 'result':
        this.#readResult(event)
        return []
      default:
        return []
    }
  }

  finish(end: ProcessEnd): AgentEnding {
    const result = this.#result
    if (!result) return endedEarly(LABEL, end, this.sessionId !== null)
    const errors = Array.isArray(result.errors) ? result.errors.map(text).join(' ') : ''
    const message = text(result.result) || errors
    // An API failure has the subtype "success" too, and can exit 0.
    if (result.is_error === false && !text(result.subtype).startsWith('error')) {
      const deniedTools = list(result.permission_denials).map((denial) => text(denial.tool_name))
      return { kind: 'completed', message, deniedTools }
    }

    if (
      /^No conversation found/.test(message) ||
      result.startup_failure_reason === 'resume_target_not_found'
    ) {
      return { kind: 'unknown_session', message }
    }
    if (result.subtype === 'error_max_budget_usd') return { kind: 'budget_exceeded', message }
    if (text(result.terminal_reason).startsWith('aborted')) {
      return { kind: 'interrupted', message: `${LABEL} was interrupted.` }
    }
    if (this.#needsLogin(result, message)) return { kind: 'login_required', message }
    if (this.#isLimited(result, message)) return { kind: 'usage_limit', message, resetsAt: this.#resetsAt }
    return { kind: 'failed', message: message || `${LABEL} failed (${text(result.subtype)}).` }
  }

  #needsLogin(result: Fields, message: string): boolean {
    if (['authentication_failed', 'billing_error'].includes(this.#apiError)) return true
    return (
      result.api_error_status === 401 || /\/login\b|invalid api key|failed to authenticate/i.test(message)
    )
  }

  #isLimited(result: Fields, message: string): boolean {
    if (this.#apiError === 'rate_limit' || result.api_error_status === 429) return true
    return /usage limit|hit your .{0,80}limit/i.test(message)
  }

  #readSystem(event: Fields): Activity[] {
    if (event.subtype === 'init') this.sessionId = sessionIdFrom(event.session_id)
    if (event.subtype !== 'api_retry') return []
    return prose('warning', `The model API failed (${text(event.error)}); retry ${count(event.attempt)}.`)
  }

  #readResult(result: Fields): void {
    this.#result = result
    this.sessionId ??= sessionIdFrom(result.session_id)
    const usage = fields(result.usage)
    const cached = count(usage.cache_read_input_tokens)
    const total = result.total_cost_usd
    this.usage = {
      inputTokens: count(usage.input_tokens) + count(usage.cache_creation_input_tokens) + cached,
      cachedInputTokens: cached,
      outputTokens: count(usage.output_tokens),
      costUsd: typeof total === 'number' ? since(amount(total), this.#earlier?.costUsd) : null,
    }
  }
}

function readAssistantBlock(block: Fields): Activity[] {
  if (block.type === 'tool_use') return [toolCall(block.id, block.name, block.input)]
  return block.type === 'thinking' ? prose('thinking', block.thinking) : prose('message', block.text)
}

function readToolResult(block: Fields): Activity[] {
  if (block.type !== 'tool_result') return []
  const ok = block.is_error !== true
  return [{ type: 'tool_result', callId: text(block.tool_use_id), ok, text: contentText(block.content) }]
}

function resetTime(limit: Fields): string | null {
  if (limit.status !== 'rejected' || !count(limit.resetsAt)) return null
  return new Date(count(limit.resetsAt) * SECOND).toJSON()
}
