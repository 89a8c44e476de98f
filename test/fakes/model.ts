import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { closeServer, type JsonObject, type JsonReply, listen, readJsonObject, sendJson } from './http.ts'
import { messagesApi } from './model/messages.ts'
import {
  type Answer,
  type Failure,
  type ModelRequest,
  type Protocol,
  type Turn,
  USAGE,
} from './model/protocol.ts'
import { responsesApi } from './model/responses.ts'

export { configureAgent } from './model/configure.ts'

export interface FakeModel {
  url: string
  /** Each request that offered tools, retries included. */
  requests: ModelRequest[]
  script(...turns: Turn[]): void
  /** From now on, answers every request with this JSON, and keeps each request's body in `questions`. */
  answerWith(answer: JsonObject): void
  questions: JsonObject[]
  /** Drops the failure the script is stuck on, so that the turns after it are played. */
  recover(): void
  close(): Promise<void>
}

const COUNT_TOKENS = '/v1/messages/count_tokens'

const PROTOCOLS: Record<string, Protocol> = {
  '/v1/messages': messagesApi,
  [COUNT_TOKENS]: messagesApi,
  '/v1/responses': responsesApi,
}

const FAILURE_MESSAGES = { 401: 'Invalid API key', 429: 'Rate limit exceeded', 500: 'Internal server error' }

/** Starts a model API that plays scripted turns to whichever agent CLI calls it. */
export async function startFakeModel(): Promise<FakeModel> {
  const turns: Turn[] = []
  const requests: ModelRequest[] = []
  const questions: JsonObject[] = []
  let fixedAnswer: JsonObject | undefined

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname } = new URL(request.url ?? '/', 'http://localhost')
    const body = await readJsonObject(request)
    const api = request.method === 'POST' ? PROTOCOLS[pathname] : undefined

    if (!api) return sendJson(response, messagesApi.error(404, 'Not found'))
    if (!api.hasKey(request.headers)) return sendJson(response, api.error(401, 'Missing API key'))
    if (!body) return sendJson(response, api.error(400, 'The request body is not a JSON object'))
    if (pathname === COUNT_TOKENS) {
      return sendJson(response, { status: 200, body: { input_tokens: USAGE.inputTokens } })
    }
    const problem = api.findProblem(body)
    if (problem) return sendJson(response, api.error(400, problem))

    if (fixedAnswer) {
      questions.push(body)
      return sendAnswer(response, api, { say: JSON.stringify(fixedAnswer) }, body)
    }
    // Titles and summaries come without tools, at moments a script can't predict.
    if (!api.offersTools(body)) return sendAnswer(response, api, { say: 'OK' }, body)

    requests.push(api.describe(body))
    const [turn] = turns
    if (!turn) return sendJson(response, api.error(400, 'The fake model has no scripted turn left'))
    if (isFailure(turn)) return sendJson(response, failureReply(api, turn))
    // In a terminal, Claude Code starts before its MCP servers have connected, and no real model answers that fast.
    const awaitsTool = api === messagesApi && 'tool' in turn && !JSON.stringify(body).includes(turn.tool)
    if (awaitsTool) return sendAnswer(response, api, { shell: 'sleep 0.2' }, body)
    turns.shift()
    sendAnswer(response, api, turn, body)
  }

  const server = createServer((request, response) => {
    // A CLI that is killed in the middle of a request must not fail the test process.
    handle(request, response).catch((error: Error) => response.destroy(error))
  })
  const port = await listen(server)

  return {
    url: `http://127.0.0.1:${port}`,
    requests,
    script(...added) {
      turns.push(...added)
    },
    questions,
    answerWith(answer) {
      fixedAnswer = answer
    },
    recover() {
      if (turns[0] && isFailure(turns[0])) turns.shift()
    },
    close: () => closeServer(server),
  }
}

function isFailure(turn: Turn): turn is Failure {
  return 'fail' in turn || 'usageLimit' in turn
}

function failureReply(api: Protocol, failure: Failure): JsonReply {
  if ('usageLimit' in failure) return api.usageLimit(failure.usageLimit)
  return api.error(failure.fail, FAILURE_MESSAGES[failure.fail])
}

function sendAnswer(response: ServerResponse, api: Protocol, answer: Answer, body: JsonObject): void {
  if (body.stream !== true) {
    sendJson(response, { status: 200, body: api.complete(answer, body) })
    return
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  for (const event of api.stream(answer, body)) {
    response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
  }
  response.end()
}
