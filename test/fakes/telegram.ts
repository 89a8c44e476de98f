import { createServer } from 'node:http'
import { onTestFinished } from 'vitest'
import { closeServer, listen, readJsonObject, sendJson } from './http.ts'

export const BOT_TOKEN = '7001:AAdummy-key_of_the-fake-bot'
export const CHAT_ID = -1_001_234
export const OWNER = { id: 42, is_bot: false, first_name: 'Owner' }
export const STRANGER = { id: 666, is_bot: false, first_name: 'Stranger' }
const BOT = { id: 7001, is_bot: true, first_name: 'Helm', username: 'helm_test_bot' }

function refusal(error_code, description, parameters) {
  return Object.assign(new Error(description), { reply: { ok: false, error_code, description, parameters } })
}

function need(isMet, complaint) {
  if (!isMet) throw refusal(400, `Bad Request: ${complaint}`)
}

export async function startFakeTelegram(options) {
  const telegram = new FakeTelegram(options)
  await telegram.listen()
  onTestFinished(() => telegram.close())
  return telegram
}

/** The Bot API for one bot in one group, and the people in that group. */
class FakeTelegram {
  /** What the bot has sent. */
  messages = []
  topics = []
  /** Each call's `{method, payload, at}`. */
  calls = []
  mayManageTopics = true
  #server = createServer((request, response) => this.#serve(request, response))
  #updates = []
  #lastUpdateId = 500
  #lastMessageId = 1
  #openQueries = new Set()
  #endPoll = null
  #limitedUntil = 0
  #stall = null

  constructor({ isForum = true } = {}) {
    this.chat = { id: CHAT_ID, type: 'supergroup', title: 'Workshop', ...(isForum && { is_forum: true }) }
  }

  async listen() {
    const port = await listen(this.#server)
    this.url = `http://127.0.0.1:${port}`
  }

  close() {
    return closeServer(this.#server)
  }

  /** Helm's `telegram` key, for a bot that starts by itself. */
  config(changes = {}) {
    const bot = { botToken: BOT_TOKEN, chatId: CHAT_ID, allowedUserIds: [OWNER.id] }
    return { enabled: true, autoStart: true, ...bot, ...changes, apiRoot: this.url }
  }

  get isPolled() {
    return this.#endPoll !== null
  }

  /** A person writes, or with other `content` causes a service message. */
  write(content, { from = OWNER, topic, replyTo, age = 0, chat = this.chat } = {}) {
    const root = topic && {
      message_id: topic.id,
      from: topic.creator,
      forum_topic_created: { name: topic.name },
    }
    const message = {
      message_id: ++this.#lastMessageId,
      date: Math.floor((Date.now() - age) / 1_000),
      chat,
      from,
      ...(typeof content === 'string' ? { text: content } : content),
      // A reply outside any topic has a thread too.
      message_thread_id: topic?.id ?? replyTo?.message_id,
      is_topic_message: topic ? true : undefined,
      reply_to_message: replyTo ?? root,
    }
    this.#push({ message })
    return message
  }

  renameTopic(topic, name, options) {
    topic.name = name
    return this.write({ forum_topic_edited: { name } }, { topic, ...options })
  }

  setTopicClosed(topic, isClosed, options) {
    topic.isClosed = isClosed
    return this.write(
      { [isClosed ? 'forum_topic_closed' : 'forum_topic_reopened']: {} },
      { topic, ...options },
    )
  }

  deleteTopic(topic) {
    this.topics.splice(this.topics.indexOf(topic), 1)
  }

  /** Works on a button that has been taken away too, as a phone that is behind would. */
  press(message, label, { from = OWNER, isExpired = false } = {}) {
    const button = message.buttons.find(({ text }) => text === label)
    if (!button) throw new Error(`No button "${label}" under: ${message.text}`)
    const id = String(this.#lastUpdateId)
    if (!isExpired) this.#openQueries.add(id)
    this.#push({ callback_query: { id, from, message, chat_instance: '1', data: button.callback_data } })
  }

  limit(seconds) {
    this.#limitedUntil = Date.now() + seconds * 1_000
  }

  /** The next call of this method has no effect and gets no answer. Settles when it has come. */
  stall(method) {
    return new Promise((resolve) => {
      this.#stall = { method, resolve }
    })
  }

  /** After a week with no update the next id is random, and may be lower. */
  beginIdsAnew() {
    this.#lastUpdateId = 7
    this.#endPoll?.()
  }

  /** As when another program calls getUpdates. */
  pollElsewhere() {
    const description =
      'Conflict: terminated by other getUpdates request; make sure that only one bot instance is running'
    this.#endPoll?.(refusal(409, description))
  }

  #push(update) {
    this.#updates.push({ update_id: ++this.#lastUpdateId, ...structuredClone(update) })
    this.#endPoll?.()
  }

  async #serve(request, response) {
    const [, token, method] = /^\/bot([^/]+)\/(\w+)$/.exec(request.url) ?? []
    const payload = (await readJsonObject(request).catch(() => undefined)) ?? {}
    this.calls.push({ method, payload, at: Date.now() })
    if (this.#stall?.method === method) {
      this.#stall.resolve()
      this.#stall = null
      return
    }
    try {
      if (token !== BOT_TOKEN) throw refusal(401, 'Unauthorized')
      if (!this.#methods[method]) throw refusal(404, 'Not Found')
      if ('chat_id' in payload) need(payload.chat_id === CHAT_ID, 'chat not found')
      const result = await this.#methods[method](payload, response)
      sendJson(response, { status: 200, body: { ok: true, result } })
    } catch (error) {
      if (!error.reply) throw error
      sendJson(response, { status: error.reply.error_code, body: error.reply })
    }
  }

  #methods = {
    getMe: () => BOT,
    getChat: () => this.chat,
    getUpdates: async ({ offset = 0, timeout = 0 }, response) => {
      this.pollElsewhere()
      const unconfirmed = () => this.#updates.filter(({ update_id }) => update_id >= offset)
      this.#updates = unconfirmed()
      if (this.#updates.length === 0 && timeout > 0) await this.#holdPoll(timeout, response)
      return unconfirmed().slice(0, 100)
    },
    setMyCommands: ({ commands }) => {
      for (const { command, description } of commands) {
        need(/^[a-z\d_]{1,32}$/.test(command), 'BOT_COMMAND_INVALID')
        need(description.length >= 1 && description.length <= 256, 'BOT_COMMAND_DESCRIPTION_INVALID')
      }
      return true
    },
    sendMessage: (payload) => this.#sendMessage(payload),
    editMessageReplyMarkup: ({ message_id, reply_markup }) => {
      const message = this.messages.find((sent) => sent.message_id === message_id)
      need(message, 'message to edit not found')
      need(message.reply_markup ?? reply_markup, 'message is not modified')
      return Object.assign(message, { reply_markup })
    },
    answerCallbackQuery: ({ callback_query_id }) => {
      const complaint = 'query is too old and response timeout expired or query ID is invalid'
      need(this.#openQueries.delete(callback_query_id), complaint)
      return true
    },
    createForumTopic: ({ name }) => {
      this.#assertNotLimited()
      need(this.chat.is_forum, 'the chat is not a forum')
      need(this.mayManageTopics, 'not enough rights to create a topic')
      need(name.length >= 1 && name.length <= 128, 'invalid topic name')
      const topic = { id: ++this.#lastMessageId, name, isClosed: false, creator: BOT }
      this.topics.push(topic)
      return { message_thread_id: topic.id, name, icon_color: 0x6fb9f0 }
    },
    editForumTopic: (payload) => this.#changeTopic(payload, 'name', payload.name),
    closeForumTopic: (payload) => this.#changeTopic(payload, 'isClosed', true),
    reopenForumTopic: (payload) => this.#changeTopic(payload, 'isClosed', false),
  }

  #holdPoll(seconds, response) {
    return new Promise((resolve, reject) => {
      const end = (error) => {
        clearTimeout(timer)
        if (this.#endPoll === end) this.#endPoll = null
        if (error) reject(error)
        else resolve()
      }
      const timer = setTimeout(end, seconds * 1_000)
      response.on('close', () => end())
      this.#endPoll = end
    })
  }

  #assertNotLimited() {
    const seconds = Math.ceil((this.#limitedUntil - Date.now()) / 1_000)
    if (seconds > 0) throw refusal(429, `Too Many Requests: retry after ${seconds}`, { retry_after: seconds })
  }

  #sendMessage({ text, message_thread_id, entities = [], reply_markup, reply_parameters, parse_mode }) {
    this.#assertNotLimited()
    need(text?.trim(), 'message text is empty')
    need(text.length <= 4_096, 'message is too long')
    need(!/\p{Surrogate}/u.test(text), 'strings must be encoded in UTF-8')
    // Stricter than Telegram, which would refuse only what does not parse.
    need(!parse_mode, "can't parse entities")
    for (const { offset, length } of entities)
      need(offset + length <= text.length, 'entity ends after the text')
    const topic = this.topics.find(({ id }) => id === message_thread_id)
    need(message_thread_id === undefined || topic, 'message thread not found')
    const buttons = reply_markup?.inline_keyboard.flat() ?? []
    for (const { callback_data } of buttons)
      need(Buffer.byteLength(callback_data) <= 64, 'BUTTON_DATA_INVALID')

    const message = {
      message_id: ++this.#lastMessageId,
      date: Math.floor(Date.now() / 1_000),
      chat: this.chat,
      from: BOT,
      text,
      entities,
      reply_markup,
      ...(topic && { message_thread_id, is_topic_message: true }),
    }
    this.messages.push({ ...message, buttons, answers: reply_parameters?.message_id })
    return message
  }

  #changeTopic({ message_thread_id }, key, value) {
    this.#assertNotLimited()
    const topic = this.topics.find(({ id }) => id === message_thread_id)
    need(topic, 'TOPIC_ID_INVALID')
    need(topic[key] !== value, 'TOPIC_NOT_MODIFIED')
    topic[key] = value
    return true
  }
}
