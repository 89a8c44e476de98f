import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { closeServer, listen } from '../fakes/http.ts'
import { until } from './wait.ts'

/** A webhook's far end. It answers with the next of `replies`, else with 200; a reply of `'hang'` never comes. */
export async function startReceiver() {
  const receiver = { requests: [], replies: [] }
  const server = createServer(async (request, response) => {
    const body = await text(request)
    const reply = receiver.replies.shift() ?? { status: 200 }
    receiver.requests.push({ path: request.url, headers: request.headers, body, at: Date.now() })
    if (reply !== 'hang') response.writeHead(reply.status, reply.headers).end()
  })
  const port = await listen(server)
  onTestFinished(() => closeServer(server))
  const notices = () => receiver.requests.map(({ body }) => JSON.parse(body))
  const titles = () => notices().map(({ title }) => title)
  return Object.assign(receiver, {
    url: `http://127.0.0.1:${port}/hooks/private-path`,
    notices,
    titles,
    hears: (title) =>
      until(
        () => notices().find((notice) => notice.title === title),
        () => `${title} among ${titles()}`,
      ),
  })
}

export async function channelOf(helm, name) {
  return (await helm.get('/notifications')).channels.find((channel) => channel.name === name)
}

export function untilChannelIs(helm, name, state) {
  return until(
    async () => {
      const channel = await channelOf(helm, name)
      return channel.state === state && channel
    },
    async () => `${state}: ${JSON.stringify(await channelOf(helm, name))}`,
  )
}

/** A person at the fake Telegram, who waits for the bot. */
export function phoneOf(telegram) {
  const sees = (isWanted, from = 0) =>
    until(
      () => telegram.messages.slice(from).find(isWanted),
      () => `${isWanted} among\n${telegram.messages.map((message) => message.text).join('\n---\n')}`,
    )
  const answerTo = ({ message_id }, from) => sees(({ answers }) => answers === message_id, from)
  return {
    answerTo,
    sees: (pattern) => sees((message) => pattern.test(message.text)),
    topic: (name) =>
      until(
        () => telegram.topics.find((topic) => topic.name === name),
        () => `${name} among ${JSON.stringify(telegram.topics)}`,
      ),
    ask: (content, options) => answerTo(telegram.write(content, options)),
    press(message, label, options) {
      telegram.press(message, label, options)
      return answerTo(message, telegram.messages.length)
    },
  }
}
