import { fileURLToPath } from 'node:url'
import { SECOND } from '../platform/clock.ts'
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
} from './agent.ts'
import { piServerName } from './pi-extension.ts'
import {
  amount,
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
  text,
  toolCall,
} from './stream.ts'

const LABEL = 'Pi'
/** The bundles lie side by side. */
const EXTENSION = fileURLToPath(new URL('pi-extension.js', import.meta.url))

export const pi: Agent = {
  label: LABEL,
  program: 'pi',
  installHint: 'npm install -g @earendil-works/pi-coding-agent',
  loginHint: 'Run `pi`, then type /login.',
  models: [
    { id: 'anthropic/claude-opus-5-5', label: 'Claude Opus 5.5' },
    { id: 'anthropic/claude-sonnet-5-5', label: 'Claude Sonnet 5.5' },
    { id: 'anthropic/claude-haiku-5-5', label: 'Claude Haiku 5.5' },
    { id: 'openai/gpt-6.3-astra', label: 'GPT-6.3 Astra' },
  ],
  efforts: ['low', 'medium', 'high', 'xhigh'],
  budgetKeeper: 'helm',
  invoke,
  oneShot: { model: 'anthropic/claude-haiku-4-5', invoke: ask },
  interactive: (model, message) => ['pi', ...commonFlags(model), message],
  unattended: (request) => ['pi', ...commonFlags(request.model), ...runFlags(request)],
  resume: (model, id) => ['pi', ...commonFlags(model), '--session', id],
  createReader: () => new PiReader(),
  providerOf,

  async isLoggedOut(model) {
    const provider = providerOf(model)
    if (!provider) return false
    const args = ['auth', 'check', '--provider', provider, '--json']
    const { exitCode, stdout } = await runProcess('pi', args, { timeoutMs: 20 * SECOND })
    return exitCode === 1 && parseEvent(stdout).reason === 'credentials_not_configured'
  },
}

/** Only a model of the form provider/id names it. */
function providerOf(model: string | null): string | undefined {
  return /^([\w-]+)\//.exec(model ?? '')?.[1]
}

function commonFlags(model: string | null): string[] {
  return ['-e', EXTENSION, ...(model ? ['--model', model] : [])]
}

function invoke(request: AgentRequest): Invocation {
  const argv = ['pi', '-p', '--mode', 'json', ...commonFlags(request.model)]
  if (request.sessionId) argv.push('--session', request.sessionId)
  return { argv: [...argv, ...runFlags(request)], warnings: [] }
}

function runFlags({ effort, permissions }: Pick<AgentRequest, 'effort' | 'permissions'>): string[] {
  const flags = effort ? ['--thinking', effort] : []
  if (permissions === 'edits') flags.push('--tools', `read,edit,write,grep,find,ls,mcp__${piServerName()}__*`)
  return flags
}

/** Pi has no flag for a schema, so it goes into the instructions. */
function ask(question: Question): { argv: string[]; stdin: string } {
  const instructions = `${question.instructions}\n\nAnswer with one JSON object of this schema, and nothing else: ${question.schema.json}`
  const argv = ['pi', '-p', '--mode', 'json', '--model', question.model, '--system-prompt', instructions]
  argv.push('--no-tools', '--no-session', '--no-extensions', '--no-skills', '--no-context-files')
  return { argv: [...argv, ...question.images.map(({ path }) => `@${path}`)], stdin: question.text }
}

class PiReader implements StreamReader {
  sessionId: string | null = null
  usage: Usage | null = null
  #lastMessage: Fields | null = null
  #working = false

  read(line: string): Activity[] {
    const event = parseEvent(line)
    switch (event.type) {
      case 'session':
        this.sessionId = sessionIdFrom(event.id)
        return []
      case 'agent_start':
        this.#working = true
        return []
      // Older versions end on agent_end and have no agent_settled.
      case 'agent_end':
      case 'agent_settled':
        this.#working = event.willRetry === true || event.aborted === true
        return []
      // Should its end be lost, the message before it must not pass for the last.
      case 'message_start':
        if (fields(event.message).role === 'assistant') this.#lastMessage = null
        return []
      case 'message_end':
        return this.#readMessage(fields(event.message))
      case 'tool_execution_start':
        return [toolCall(event.toolCallId, event.toolName, event.args)]
      case 'tool_execution_end': {
        const output = contentText(fields(event.result).content)
        return [
          { type: 'tool_result', callId: text(event.toolCallId), ok: event.isError !== true, text: output },
        ]
      }
      case 'auto_retry_start':
        return prose(
          'warning',
          `The model API failed (${text(event.errorMessage)}); retry ${count(event.attempt)}.`,
        )
      default:
        return []
    }
  }

  finish(end: ProcessEnd): AgentEnding {
    const last = this.#lastMessage
    if (!last && !this.#working) {
      const message = end.stderrTail
      if (/no session found/i.test(message)) return { kind: 'unknown_session', message }
      // Pi announces the session, then looks for a credential before it starts.
      const lacksLogin =
        /no api key|\/login/i.test(message) || (this.sessionId && end.exitCode === 1 && !message)
      if (lacksLogin) return { kind: 'login_required', message: 'Pi found no credential for its model.' }
    }
    if (!last || this.#working) return endedEarly(LABEL, end, this.#working)

    // Pi exits 0 after an API failure, which shows only here.
    if (last.stopReason === 'error') {
      const message = text(last.errorMessage) || `${LABEL} failed.`
      return classifyApiError(message)
    }
    if (last.stopReason === 'aborted') return { kind: 'interrupted', message: `${LABEL} was interrupted.` }
    if (last.stopReason === 'length') {
      return { kind: 'failed', message: `${LABEL} reached the model's output limit.` }
    }
    // An extension's tool may end the run.
    if (last.stopReason !== 'stop' && last.stopReason !== 'toolUse') {
      return { kind: 'failed', message: `${LABEL} stopped for a reason that Helm does not know.` }
    }
    return { kind: 'completed', message: contentText(last.content), deniedTools: [] }
  }

  #readMessage(message: Fields): Activity[] {
    if (message.role !== 'assistant') return []
    this.#lastMessage = message
    this.#working = true
    const usage = fields(message.usage)
    const before = this.usage ?? { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, costUsd: 0 }
    this.usage = {
      inputTokens: before.inputTokens + count(usage.input) + count(usage.cacheRead) + count(usage.cacheWrite),
      cachedInputTokens: before.cachedInputTokens + count(usage.cacheRead),
      outputTokens: before.outputTokens + count(usage.output),
      costUsd: (before.costUsd ?? 0) + amount(fields(usage.cost).total),
    }
    return list(message.content).flatMap((block) =>
      block.type === 'thinking' ? prose('thinking', block.thinking) : prose('message', block.text),
    )
  }
}
