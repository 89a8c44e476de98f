import { existsSync, readdirSync } from 'node:fs'
import { Agent, request } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import Sqlite from 'better-sqlite3'
import { noteReply } from './openapi.ts'
import { ROOT, read, Sandbox, write } from './sandbox.ts'
import { until } from './wait.ts'

/** A real daemon in a sandbox, reached through its HTTP API and its CLI. */
export class Helm {
  box = new Sandbox()
  node = process.execPath
  entry = join(ROOT, 'bin/helm.js')
  dataFolder = join(this.box.home, '.helm')
  repo = this.box.path('app')
  url = ''
  daemon = null

  constructor() {
    this.installScriptedAgent()
    this.agent('work')
  }

  installScriptedAgent() {
    write(join(this.box.bin, 'claude'), read(ROOT, 'test/support/scripted-claude.sh'), 0o755)
  }

  get configPath() {
    return join(this.dataFolder, 'helm.config.json')
  }

  get token() {
    return read(this.box.home, '.helm/local-api-token').trim()
  }

  configure(config) {
    write(
      this.configPath,
      typeof config === 'string' || Buffer.isBuffer(config) ? config : JSON.stringify(config, null, 2),
    )
  }

  /** After a restart the daemon has its old port, so that clients find it again. */
  async serve({ args = [], ...options } = {}) {
    const port = this.url ? new URL(this.url).port : '0'
    const daemon = this.spawnCli(['serve', '--port', port, ...args], options)
    this.daemon = daemon
    this.url = await until(() => {
      if (daemon.child.exitCode !== null) throw new Error(`The daemon exited: ${daemon.output.stderr}`)
      return /listening on (\S+)[\s\S]*Config: /.exec(daemon.output.stdout)?.[1]
    })
    return this
  }

  async kill(signal = 'SIGKILL') {
    this.daemon?.child.kill(signal)
    await this.daemon?.done
  }

  async restart() {
    await this.kill()
    await this.serve()
  }

  /** As if Helm had been stopped until every wait was over. */
  async skipWaits() {
    await this.kill()
    this.sql("UPDATE timers SET due_at = '2000-01-01T00:00:00.000Z'")
    await this.serve()
  }

  /** Changes the database behind the daemon's back, to make a state that the API can't. */
  sql(statements) {
    const database = new Sqlite(join(this.dataFolder, 'helm.db'))
    try {
      database.exec(statements)
    } finally {
      database.close()
    }
  }

  async dispose() {
    await this.kill()
    this.box.remove()
  }

  spawnCli(args, options = {}) {
    const env = { ...(this.url ? { HELM_URL: this.url } : {}), ...options.env }
    return this.box.spawn(this.node, [this.entry, ...args], { ...options, env })
  }

  cli(...args) {
    const options = typeof args.at(-1) === 'object' ? args.pop() : {}
    return this.spawnCli(args, options).done
  }

  /** Sends no token unless `headers` has one, like a plain curl. A string body goes as it is. */
  async request(method, path, body, headers = {}) {
    const payload = typeof body === 'object' ? JSON.stringify(body) : body
    const response = await send(`${this.url}${path}`, { method, headers }, payload)
    const raw = await text(response)
    const isJson = response.headers['content-type']?.includes('application/json')
    if (isJson) noteReply(method, path, response.statusCode, raw)
    return { ...(isJson ? JSON.parse(raw) : {}), status: response.statusCode, headers: response.headers, raw }
  }

  /** With the control token. The reply is the envelope, with the HTTP `status` beside it. */
  async call(method, path, body, headers = {}) {
    const authorized = { authorization: `Bearer ${this.token}`, ...headers }
    return this.request(method, `/api${path}`, body, authorized)
  }

  async get(path, headers) {
    return unwrap(await this.call('GET', path, undefined, headers))
  }

  async post(path, body) {
    return unwrap(await this.call('POST', path, body))
  }

  /** The headers of a newly paired client. */
  async pair(kind) {
    const { code } = await this.post('/access/codes', { kind })
    return { authorization: `Bearer ${(await this.post('/access/pair', { code })).token}` }
  }

  /** Changes the running daemon's config. */
  async reconfigure(change) {
    const { config } = await this.get('/config/full')
    change(config)
    unwrap(await this.call('PUT', '/config', config))
  }

  add(fields = {}) {
    return this.post('/items', {
      kind: 'solve',
      projectSlug: 'app',
      title: 'Do the work',
      prompt: 'Do it.',
      ...fields,
    })
  }

  item(item) {
    return this.get(`/items/${item.id}`)
  }

  act(item, command, body) {
    return this.post(`/items/${item.id}/${command}`, body)
  }

  /** For a command that is expected to be refused. */
  try(item, command, body) {
    return this.call('POST', `/items/${item.id}/${command}`, body)
  }

  attempts(item) {
    return this.get(`/items/${item.id}/attempts`)
  }

  async eventTypes(item) {
    return (await this.get(`/items/${item.id}/events`)).map((event) => event.type)
  }

  async notices(item) {
    const entries = await this.get(`/items/${item.id}/timeline`)
    return entries
      .flatMap((entry) => (entry.type === 'notice' || entry.type === 'warning' ? [entry.text] : []))
      .join('\n')
  }

  waitFor(item, isReached) {
    const probe = async () => {
      const current = await this.item(item)
      return isReached(current) && current
    }
    return until(
      probe,
      async () => `${isReached}\n${JSON.stringify(await this.item(item))}\n${this.daemon.output.stderr}`,
    )
  }

  /** Waits until the Item neither runs nor waits to, and its pull request is dealt with. */
  settled(item) {
    return this.waitFor(
      item,
      ({ status, delivery }) => !['running', 'ready'].includes(status) && delivery?.state !== 'pending',
    )
  }

  async solve(fields) {
    return this.settled(await this.add({ ...fields, run: 'now' }))
  }

  async followUp(item, prompt = 'More, please.', body = {}) {
    return this.settled(await this.act(item, 'follow-up', { prompt, ...body }))
  }

  /** Retries, and starts it past the paused queue. */
  async rerun(item, body) {
    await this.act(item, 'retry', body)
    return this.settled(await this.act(item, 'start'))
  }

  /** Says what the scripted agent does, for every Item or for the one with this number. */
  agent(script, number = 'default') {
    write(join(this.box.home, 'agent', `${number}.sh`), `${script}\n`)
  }

  /** Says what the scripted agent answers in a one-shot pass: an object, or a shell script. */
  pass(name, answer) {
    const script = typeof answer === 'string' ? answer : `answer '${JSON.stringify(answer)}'`
    write(join(this.box.home, 'passes', `${name}.sh`), `${script}\n`)
  }

  /** The arguments and the input of each time that the pass was run. */
  asked(name) {
    const path = join(this.box.home, 'passes', `${name}.asked`)
    return existsSync(path) ? read(path).trimEnd().split('\n') : []
  }

  ingest(fields = {}) {
    return this.post('/items/ingest', { projectSlug: 'app', title: 'A request', body: 'Please.', ...fields })
  }

  /** Looks at every tracker and pull request now. */
  poll() {
    return this.post('/poll/trigger', { wait: true })
  }

  /** What the scripted agent was given, each time that it ran for the Item. */
  runs(item) {
    const folder = join(this.box.home, 'runs', item.number)
    return (existsSync(folder) ? readdirSync(folder) : [])
      .sort((a, b) => a - b)
      .map((run) => ({
        prompt: read(folder, run, 'prompt'),
        args: read(folder, run, 'args').trim().split('\n').join(' '),
        env: read(folder, run, 'env'),
        pid: Number(read(folder, run, 'pid')),
      }))
  }

  /** A point at which a script waits for the test. The agent has `gate NAME`; any other script uses `shell`. */
  gate(name) {
    const path = join(this.box.home, 'gates', name)
    write(`${path}.known`, '')
    return {
      shell: `touch '${path}.reached'; until [ -e '${path}.open' ]; do sleep 0.1; done`,
      reached: () =>
        until(
          () => existsSync(`${path}.reached`),
          () => `the gate ${name}`,
        ),
      open: () => write(`${path}.open`, ''),
    }
  }

  /** Gives the project's repository a git hook. */
  hook(name, script) {
    write(join(this.repo, '.git/hooks', name), `#!/bin/sh\n${script}\n`, 0o755)
  }

  git(...args) {
    return this.box.git(this.repo, ...args)
  }
}

const keptAlive = new Agent({ keepAlive: true })

/** A GET, as a wait sends many of, reuses a connection. Only a GET is safe to repeat when that has been closed. */
function send(url, options, payload) {
  return new Promise((resolve, reject) => {
    const outgoing = request(url, { ...options, agent: options.method === 'GET' && keptAlive })
    let isAnswered = false
    outgoing.on('response', (response) => {
      isAnswered = true
      resolve(response)
    })
    outgoing.on('error', (error) => {
      if (outgoing.reusedSocket && !isAnswered) resolve(send(url, options, payload))
      else reject(error)
    })
    outgoing.end(payload)
  })
}

function unwrap(reply) {
  if (reply.error) throw new Error(`${reply.code}: ${reply.error}`)
  return reply.data
}
