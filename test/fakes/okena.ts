import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { basename, dirname, join } from 'node:path'
import * as z from 'zod'
import { closeServer, type JsonObject, readJsonObject, sendJson } from './http.ts'
import { FakePane } from './okena/pane.ts'

const KEYS = { CtrlC: '\x03', CtrlZ: '\x1a', Enter: '\r', Escape: '\x1b' }

const id = z.string()
const action = <Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape) =>
  z.strictObject({ action: z.literal(name), ...shape })

/** `create_worktree` is left out, so that a test fails if Helm ever lets Okena choose a base. */
const actionSchema = z.discriminatedUnion('action', [
  action('add_discovered_worktree', { parent_project_id: id, worktree_path: id, branch: id }),
  action('split_terminal', {
    project_id: id,
    path: z.array(z.int()),
    direction: z.enum(['horizontal', 'vertical']),
  }),
  action('create_terminal', { project_id: id }),
  action('rename_terminal', { project_id: id, terminal_id: id, name: z.string() }),
  action('run_command', { terminal_id: id, command: z.string() }),
  action('send_special_key', { terminal_id: id, key: z.enum(['CtrlC', 'CtrlZ', 'Enter', 'Escape']) }),
  action('read_content', { terminal_id: id }),
  action('focus_terminal', { project_id: id, terminal_id: id, window: z.literal('main').optional() }),
  action('close_terminal', { project_id: id, terminal_id: id }),
])
type Action = z.output<typeof actionSchema>

interface Project {
  id: string
  path: string
  parentId: string | null
  isCreating: boolean
  panes: FakePane[]
}

interface Options {
  /** Okena's config folder. */
  folder: string
  /** That of its shells. */
  env: Record<string, string>
  profile?: string
  /** Listens on this loopback address and wants a token, in place of a socket. */
  tcpHost?: string
}

class Refusal extends Error {}

/** One profile of Okena. Its panes are real shells on real terminals. */
export class FakeOkena {
  readonly token = randomUUID()
  projects: Project[] = []
  /** Those that were well formed. */
  actions: Action[] = []
  focused: string | null = null
  /** The requests that wait, because it hangs. */
  readonly unanswered = new Set<ServerResponse>()
  /** Ways in which a real one can behave. */
  quirks: { hangs?: boolean; omitsIds?: boolean; createsSlowly?: boolean; refuses?: Action['action'] } = {}
  readonly #options: Options
  readonly #server: Server = createServer((request, response) => void this.#answer(request, response))

  constructor(options: Options) {
    this.#options = options
  }

  pathOf(file: string): string {
    const { folder, profile = 'default' } = this.#options
    return join(folder, 'profiles', profile, file)
  }

  /** Each time at a new address, as after a restart. */
  async listen(): Promise<this> {
    const { folder, profile = 'default', tcpHost, env } = this.#options
    // A socket's path is limited to about 100 bytes.
    const socket = join(env.HOME ?? folder, `okena-${randomUUID().slice(0, 8)}.sock`)
    await once(this.#server.listen(tcpHost ? { host: tcpHost, port: 0 } : { path: socket }), 'listening')
    const address = tcpHost
      ? { port: (this.#server.address() as AddressInfo).port, local_host: tcpHost }
      : { port: 0, local_host: '127.0.0.1', local_endpoint: { kind: 'unix_socket', path: socket } }
    writeJson(this.pathOf('remote.json'), { pid: process.pid, tls: false, ui_owned: true, ...address })
    if (tcpHost) writeJson(this.pathOf('cli.json'), { token: this.token, token_id: 'a', registered_at: 0 })
    if (!existsSync(join(folder, 'profiles.json'))) {
      const profiles = [{ id: profile, display_name: profile }]
      writeJson(join(folder, 'profiles.json'), { version: 1, profiles, default_profile: profile })
    }
    return this
  }

  /** Its panes live on, as they do under a session backend. */
  async stopListening(): Promise<void> {
    rmSync(this.pathOf('remote.json'), { force: true })
    await closeServer(this.#server)
  }

  async close(): Promise<void> {
    await this.stopListening()
    await Promise.all(this.panes.map((pane) => pane.close()))
  }

  get panes(): FakePane[] {
    return this.projects.flatMap(({ panes }) => panes)
  }

  addProject(path: string, parentId: string | null = null): Project {
    const project = { id: randomUUID(), path, parentId, isCreating: false, panes: [] }
    this.projects.push(project)
    writeJson(this.pathOf('workspace.json'), { projects: this.projects.map(({ path }) => ({ path })) })
    return project
  }

  async closeProject(project: Project): Promise<void> {
    this.projects = this.projects.filter((other) => other !== project)
    await Promise.all(project.panes.map((pane) => pane.close()))
  }

  addPane(project: Project): FakePane {
    const pane = new FakePane(project.path, this.#options.env)
    project.panes.push(pane)
    return pane
  }

  /** Takes it out of the layout, and by default hangs up on its shell. */
  async closePane(pane: FakePane, { hangUp = true } = {}): Promise<void> {
    for (const project of this.projects) project.panes = project.panes.filter((other) => other !== pane)
    if (hangUp) await pane.close()
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const send = (status: number, body: unknown): void => sendJson(response, { status, body })
    const route = `${request.method} ${request.url}`
    if (this.quirks.hangs) {
      this.unanswered.add(response.on('close', () => this.unanswered.delete(response)))
      return
    }
    if (route === 'GET /health') return send(200, { status: 'ok', version: '0.28.0', uptime_secs: 1 })
    if (this.#options.tcpHost && request.headers.authorization !== `Bearer ${this.token}`) {
      return send(401, { error: 'unauthorized' })
    }
    if (route === 'GET /v1/state') {
      return send(200, { state_version: 1, projects: this.projects.map(viewOf), focused_project_id: null })
    }
    if (route !== 'POST /v1/actions') return send(404, { error: 'not found' })
    if (request.headers['content-type'] !== 'application/json') return void response.writeHead(415).end()

    const { data, error } = actionSchema.safeParse(await readJsonObject(request))
    if (!data)
      return void response.writeHead(422, { 'content-type': 'text/plain' }).end(z.prettifyError(error))
    this.actions.push(data)
    try {
      if (this.quirks.refuses === data.action) throw new Refusal('not now')
      send(200, (await this.#act(data)) ?? { ok: true })
    } catch (refusal) {
      if (!(refusal instanceof Refusal)) throw refusal
      send(400, { error: refusal.message })
    }
  }

  async #act(request: Action): Promise<JsonObject | undefined> {
    if (request.action === 'add_discovered_worktree') {
      if (!existsSync(join(request.worktree_path, '.git'))) throw new Refusal('not a worktree')
      if (this.projects.some(({ path }) => path === request.worktree_path)) throw new Refusal('already open')
      const project = this.addProject(request.worktree_path, this.#project(request.parent_project_id).id)
      project.isCreating = this.quirks.createsSlowly ?? false
      return { project_id: project.id, terminal_id: project.isCreating ? null : this.addPane(project).id }
    }
    if (request.action === 'split_terminal' || request.action === 'create_terminal') {
      const project = this.#project(request.project_id)
      if (project.isCreating) throw new Refusal('project is being created')
      if (request.action === 'split_terminal' && project.panes.length === 0) return { terminal_ids: [] }
      const { id } = this.addPane(project)
      return this.quirks.omitsIds ? undefined : { terminal_ids: [id] }
    }

    const panes = 'project_id' in request ? this.#project(request.project_id).panes : this.panes
    const pane = panes.find(({ id }) => id === request.terminal_id)
    if (!pane) throw new Refusal('terminal not found')
    switch (request.action) {
      case 'read_content':
        return { content: pane.screen }
      case 'rename_terminal':
        pane.name = request.name
        break
      case 'run_command':
        pane.type(`${request.command}\r`)
        break
      case 'send_special_key':
        pane.type(KEYS[request.key])
        break
      case 'focus_terminal':
        if (pane.isDetached) throw new Refusal('terminal is detached')
        this.focused = pane.id
        break
      case 'close_terminal':
        await this.closePane(pane)
    }
    return undefined
  }

  #project(id: string): Project {
    const project = this.projects.find((candidate) => candidate.id === id)
    if (!project) throw new Refusal('project not found')
    return project
  }
}

function viewOf({ id, path, parentId, isCreating, panes }: Project): JsonObject {
  const nodes = panes.map((pane) => ({
    type: 'terminal',
    terminal_id: pane.id,
    minimized: false,
    detached: pane.isDetached,
  }))
  const [first = null, ...rest] = nodes
  const tabs = { type: 'tabs', children: rest, active_tab: 0 }
  const split = { type: 'split', direction: 'vertical', sizes: [50, 50], children: [first, tabs] }
  const names = panes.flatMap(({ id, name }) => (name ? [[id, name]] : []))
  return {
    id,
    name: basename(path),
    path,
    layout: rest.length > 0 ? split : first,
    terminal_names: { [`hook-${id}`]: 'a terminal that is no pane', ...Object.fromEntries(names) },
    ...(parentId && { worktree_info: { parent_project_id: parentId } }),
    is_creating: isCreating,
    is_closing: false,
  }
}

function writeJson(path: string, value: unknown): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, JSON.stringify(value))
}
