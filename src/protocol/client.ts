import { createParser } from 'eventsource-parser'
import type { Attempt, LogPage, TimelineEntry } from './attempts.ts'
import { type Call, itemPath, query } from './call.ts'
import type { Board } from './cards.ts'
import type {
  AgentView,
  ConfigSaved,
  DaemonStatus,
  Finding,
  FolderView,
  PairedClient,
  PollReply,
  ProfileListing,
  ProfileReply,
  ProfileState,
  ProjectView,
  PushedEvent,
} from './daemon.ts'
import { type ErrorCode, HelmError } from './errors.ts'
import type {
  ItemDetail,
  ItemDiff,
  ItemEvent,
  ItemReply,
  ItemRow,
  PlanReply,
  RunContext,
  RunContextRevision,
} from './items.ts'
import type {
  AddCommentInput,
  AddProjectRequest,
  BoardQuery,
  ConfigChange,
  CreateItemInput,
  CreateProfileRequest,
  IngestRequest,
  ListItemsQuery,
  LogQuery,
  MarkViewedRequest,
  PlanRequest,
  SaveRunContextRequest,
  UpdateProfileRequest,
  UpdateProjectRequest,
} from './requests.ts'
import type { Review, Standing } from './review.ts'
import type { AiPass } from './values.ts'

export interface TransportReply {
  status: number
  body: AsyncIterable<string>
}

/** Sends one request to a path under `/api`. Rejects only when the daemon can't be reached. */
export type Transport = (method: string, path: string, json?: string) => Promise<TransportReply>

export type ItemCommand =
  | 'approve'
  | 'reject'
  | 'start'
  | 'enqueue'
  | 'cancel'
  | 'retry'
  | 'resume'
  | 'reopen'
  | 'status'
  | 'assign'
  | 'follow-up'
  | 'open-pr'
  | 'merge'
  | 'repair'
  | 'refresh'
  | 'source-task'
  | `ai/${AiPass}`
  | 'update-base'
  | 'keep'
  | 'open-editor'
  | 'review/send'
  | 'clean'
  | 'restore'

/** The typed client. A refusal is thrown as a `HelmError`. */
export class HelmClient {
  readonly #transport: Transport
  /** For the clients of single features, which only their own commands and screens load. */
  readonly call: Call = async <Data>(method: string, path: string, body?: unknown): Promise<Data> => {
    const json = body === undefined ? undefined : JSON.stringify(body)
    return (await unwrap(await this.#transport(method, path, json))) as Data
  }

  constructor(transport: Transport) {
    this.#transport = transport
  }

  status(): Promise<DaemonStatus> {
    return this.call('GET', '/status')
  }

  doctor(): Promise<Finding[]> {
    return this.call('GET', '/doctor')
  }

  stop(): Promise<{ message: string }> {
    return this.call('POST', '/daemon/stop')
  }

  backup(path?: string): Promise<{ path: string; bytes: number }> {
    return this.call('POST', '/backup', { path })
  }

  config(): Promise<{ config: Record<string, unknown>; path: string }> {
    return this.call('GET', '/config/full')
  }

  /** Touches only the keys that it names, in the file as it is now. */
  changeConfig(changes: ConfigChange[]): Promise<ConfigSaved> {
    return this.call('PATCH', '/config', { changes })
  }

  setQueue(action: 'pause' | 'resume'): Promise<{ paused: boolean }> {
    return this.call('POST', `/queue/${action}`)
  }

  agents(): Promise<AgentView[]> {
    return this.call('GET', '/agents')
  }

  /** What completes a path that is being typed; with none, repositories in the usual places. */
  folders(path?: string): Promise<FolderView[]> {
    return this.call('GET', `/folders${query({ path })}`)
  }

  projects(): Promise<ProjectView[]> {
    return this.call('GET', '/projects')
  }

  projectAt(folder: string): Promise<{ slug: string } | null> {
    return this.call('GET', `/projects/at${query({ folder })}`)
  }

  addProject(request: AddProjectRequest): Promise<ProjectView> {
    return this.call('POST', '/projects', request)
  }

  updateProject(slug: string, request: UpdateProjectRequest): Promise<ProjectView> {
    return this.call('PUT', `/projects/${encodeURIComponent(slug)}`, request)
  }

  removeProject(slug: string): Promise<{ slug: string }> {
    return this.call('DELETE', `/projects/${encodeURIComponent(slug)}`)
  }

  items(filter: ListItemsQuery = {}): Promise<ItemRow[]> {
    return this.call('GET', `/items${query(filter)}`)
  }

  board(filter: BoardQuery = {}): Promise<Board> {
    return this.call('GET', `/board${query(filter)}`)
  }

  async createItems(request: CreateItemInput): Promise<ItemReply[]> {
    return [await this.call<ItemReply | ItemReply[]>('POST', '/items', request)].flat()
  }

  itemBySource(externalId: string): Promise<ItemReply | null> {
    return this.call('GET', `/items/by-source/${encodeURIComponent(externalId)}`)
  }

  ingest(request: IngestRequest): Promise<ItemReply> {
    return this.call('POST', '/items/ingest', request)
  }

  /** Looks at every tracker and pull request now, and answers once that is done. */
  poll(): Promise<PollReply> {
    return this.call('POST', '/poll/trigger', { wait: true })
  }

  /** Brings a tracker's task into Inbox, or gives the Item that it already has. */
  importTask(externalId: string): Promise<ItemReply> {
    return this.call('POST', '/items/source', { externalId })
  }

  plan(reference: string, request: PlanRequest): Promise<PlanReply> {
    return this.call('POST', `${itemPath(reference)}/plan`, request)
  }

  item(reference: string): Promise<ItemDetail> {
    return this.call('GET', itemPath(reference))
  }

  command(reference: string, command: ItemCommand, body?: object): Promise<ItemReply> {
    return this.call('POST', `${itemPath(reference)}/${command}`, body)
  }

  attempts(reference: string): Promise<Attempt[]> {
    return this.call('GET', `${itemPath(reference)}/attempts`)
  }

  history(reference: string): Promise<ItemEvent[]> {
    return this.call('GET', `${itemPath(reference)}/events`)
  }

  timeline(reference: string, after: number): Promise<TimelineEntry[]> {
    return this.call('GET', `${itemPath(reference)}/timeline${query({ after })}`)
  }

  log(reference: string, page: Partial<LogQuery>): Promise<LogPage> {
    return this.call('GET', `${itemPath(reference)}/log${query(page)}`)
  }

  diff(reference: string, since?: 'review'): Promise<ItemDiff> {
    return this.call('GET', `${itemPath(reference)}/diff${query({ since })}`)
  }

  /** Null for a file that is absent, binary or too large. */
  file(reference: string, path: string, commit: string): Promise<{ text: string | null }> {
    return this.call('GET', `${itemPath(reference)}/file${query({ path, commit })}`)
  }

  review(reference: string): Promise<Review> {
    return this.call('GET', `${itemPath(reference)}/review`)
  }

  markViewed(reference: string, request: MarkViewedRequest): Promise<Review> {
    return this.call('PUT', `${itemPath(reference)}/review/viewed`, request)
  }

  addComment(reference: string, request: AddCommentInput): Promise<Review> {
    return this.call('POST', `${itemPath(reference)}/review/comments`, request)
  }

  editComment(reference: string, id: string, body: string): Promise<Review> {
    return this.call('PUT', `${itemPath(reference)}/review/comments/${encodeURIComponent(id)}`, { body })
  }

  removeComment(reference: string, id: string): Promise<Review> {
    return this.call('DELETE', `${itemPath(reference)}/review/comments/${encodeURIComponent(id)}`)
  }

  finishReview(reference: string, commit?: string): Promise<Review> {
    return this.call('POST', `${itemPath(reference)}/review/finish`, { commit })
  }

  /** Best first. */
  siblings(reference: string): Promise<Standing[]> {
    return this.call('GET', `${itemPath(reference)}/siblings`)
  }

  runContext(reference: string): Promise<RunContext> {
    return this.call('GET', `${itemPath(reference)}/run-context`)
  }

  /** The latest 50, newest first. */
  runContextRevisions(reference: string): Promise<RunContextRevision[]> {
    return this.call('GET', `${itemPath(reference)}/run-context/revisions`)
  }

  saveRunContext(reference: string, request: SaveRunContextRequest): Promise<{ revision: number }> {
    return this.call('PUT', `${itemPath(reference)}/run-context`, request)
  }

  resetRunContext(reference: string, revision: number): Promise<{ revision: number }> {
    return this.call('POST', `${itemPath(reference)}/run-context/reset`, { revision })
  }

  profiles(): Promise<ProfileListing> {
    return this.call('GET', '/profiles')
  }

  createProfile(request: CreateProfileRequest): Promise<ProfileReply> {
    return this.call('POST', '/profiles', request)
  }

  updateProfile(id: string, request: UpdateProfileRequest): Promise<ProfileReply> {
    return this.call('PUT', `/profiles/${encodeURIComponent(id)}`, request)
  }

  profileCommand(
    id: string,
    command: 'activate' | 'archive' | 'restore',
    body?: { closeTerminals: boolean },
  ): Promise<{ state: ProfileState }> {
    return this.call('POST', `/profiles/${encodeURIComponent(id)}/${command}`, body)
  }

  pairingCode(kind: PairedClient['kind']): Promise<{ code: string; expiresAt: string }> {
    return this.call('POST', '/access/codes', { kind })
  }

  pair(code: string, name: string): Promise<{ token: string; client: PairedClient }> {
    return this.call('POST', '/access/pair', { code, name })
  }

  /** Sends the app's open windows to a route, and counts them. With no route they stay where they are. */
  navigate(route?: string): Promise<{ windows: number }> {
    return this.call('POST', '/app/navigate', { route })
  }

  pairedClients(): Promise<PairedClient[]> {
    return this.call('GET', '/access/clients')
  }

  revokeClient(id: string): Promise<PairedClient> {
    return this.call('DELETE', `/access/clients/${encodeURIComponent(id)}`)
  }

  /** Yields pushed events, `hello` first, until the connection ends. */
  events(itemId?: string): AsyncGenerator<PushedEvent> {
    return this.stream('GET', `/events${query({ item: itemId })}`)
  }

  /** For a route that answers with server-sent events. */
  async *stream<Event>(method: string, path: string, body?: object): AsyncGenerator<Event> {
    const reply = await this.#transport(method, path, body && JSON.stringify(body))
    if (reply.status !== 200) await unwrap(reply)
    const received: Event[] = []
    const parser = createParser({ onEvent: (event) => received.push(JSON.parse(event.data)) })
    for await (const chunk of reply.body) {
      parser.feed(chunk)
      yield* received.splice(0)
    }
  }
}

async function unwrap(reply: TransportReply): Promise<unknown> {
  let text = ''
  for await (const chunk of reply.body) text += chunk
  const { data, error, code, ...extra } = parseEnvelope(text)
  if (reply.status < 300 && data !== undefined) return data
  if (typeof error === 'string') throw new HelmError((code ?? 'internal') as ErrorCode, error, extra)
  throw new HelmError(
    'internal',
    `The server at that address is not Helm (HTTP ${reply.status}). Check the address.`,
  )
}

function parseEnvelope(text: string): Record<string, unknown> {
  try {
    return JSON.parse(text) ?? {}
  } catch {
    return {}
  }
}
