import { createHmac, randomBytes, randomUUID, timingSafeEqual } from 'node:crypto'
import type { Attempts } from '../../evidence/attempts.ts'
import type { Items } from '../../items/store.ts'
import { fromNow, MINUTE, now } from '../../platform/clock.ts'
import type { ConfigFile } from '../../platform/config/config-file.ts'
import type { Database } from '../../platform/database.ts'
import { sha256 } from '../../platform/hash.ts'
import type { Caller } from '../../platform/http.ts'
import { Signal } from '../../platform/signal.ts'
import type { PairedClient } from '../../protocol/daemon.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { Terminals } from '../../terminals/terminals.ts'
import { newToken } from './control-token.ts'

const CODE_LIFETIME = 5 * MINUTE
const MAX_OPEN_CODES = 10
const MAX_WRONG_CODES = 10
const MAX_CLIENTS = 100
/** Leaves out the letters that are mistaken for digits. */
const CODE_ALPHABET = '0123456789ABCDEFGHJKMNPQRSTVWXYZ'

interface PairingCode {
  code: string
  kind: PairedClient['kind']
  expiresAt: string
}

interface Dependencies {
  controlToken: string
  database: Database
  config: ConfigFile
  items: Items
  attempts: Attempts
  /** Built later, since they are given their tokens from here. */
  terminals(): Terminals
}

/** Every kind of token: the control token, the MCP server's, and those of paired clients, runs and terminals. */
export class Credentials {
  readonly revoked = new Signal<string>()
  readonly #controlToken: string
  readonly #database: Database
  readonly #config: ConfigFile
  readonly #items: Items
  readonly #attempts: Attempts
  readonly #terminals: () => Terminals
  #codes: PairingCode[] = []
  #wrongCodes = 0

  constructor({ controlToken, database, config, items, attempts, terminals }: Dependencies) {
    this.#controlToken = controlToken
    this.#database = database
    this.#config = config
    this.#items = items
    this.#attempts = attempts
    this.#terminals = terminals
  }

  identify(token: string): Caller | null {
    if (isSame(token, this.#controlToken)) return { kind: 'control' }
    const mcpToken = this.#config.mcp.token
    if (mcpToken && isSame(token, mcpToken)) return { kind: 'mcp' }
    if (token.startsWith('run.')) return this.#identifyRun(token)
    if (token.startsWith('sched.')) return this.#identifyScheduled(token)
    if (token.startsWith('term.')) return this.#identifyTerminal(token)
    const sql = 'SELECT data FROM paired_clients WHERE token_hash = ?'
    const [client] = this.#database.documents<PairedClient>(sql, sha256(token))
    return client ? { kind: client.kind, clientId: client.id } : null
  }

  /** Derived rather than stored: it survives a restart, and dies when its Attempt ends. */
  runToken(attemptId: string): string {
    return `run.${this.#sign(attemptId)}`
  }

  /** Names its terminal, and dies with it. */
  terminalToken(terminalId: string): string {
    return `term.${terminalId}.${this.#sign(terminalId)}`
  }

  /** Good for one scheduled run's report, and for nothing else. */
  reportToken(runId: string): string {
    return `sched.${runId}.${this.#sign(`report ${runId}`)}`
  }

  issueCode(kind: PairedClient['kind']): PairingCode {
    const letters = [...randomBytes(10)].map((byte) => CODE_ALPHABET[byte % CODE_ALPHABET.length]).join('')
    const issued = {
      code: `${letters.slice(0, 5)}-${letters.slice(5)}`,
      kind,
      expiresAt: fromNow(CODE_LIFETIME),
    }
    this.#codes = [...this.#codes, issued].slice(-MAX_OPEN_CODES)
    this.#wrongCodes = 0
    return issued
  }

  /** Trades a one-time code for a token of the client's own. Only the token's hash is kept. */
  pair(
    code: string,
    name: string | undefined,
    isOtherUser: boolean,
  ): { token: string; client: PairedClient } {
    const plain = (text: string): string => text.toUpperCase().replace(/[\s-]/g, '')
    const match = this.#codes.find((open) => open.expiresAt > now() && isSame(plain(open.code), plain(code)))
    if (!match) {
      if (++this.#wrongCodes >= MAX_WRONG_CODES) this.#codes = []
      throw new HelmError(
        'unauthorized',
        'That code is wrong, used or expired. Get a new one with `helm access pair`.',
      )
    }
    // The app's code is in its browser's command line, which every user of the machine can read.
    if (match.kind === 'app' && isOtherUser) {
      throw new HelmError(
        'forbidden',
        'Only the OS user who runs Helm can pair its app. Open it as that user.',
      )
    }
    if (this.clients().length >= MAX_CLIENTS) {
      throw new HelmError(
        'invalid_input',
        `${MAX_CLIENTS} clients are paired. Remove one with \`helm access revoke\`.`,
      )
    }
    const token = newToken()
    const client = {
      id: randomUUID().slice(0, 8),
      kind: match.kind,
      name: name || match.kind,
      createdAt: now(),
    }
    const insert = 'INSERT INTO paired_clients (id, token_hash, data) VALUES (?, ?, ?)'
    this.#database.run(insert, client.id, sha256(token), JSON.stringify(client))
    this.#codes = this.#codes.filter((open) => open !== match)
    return { token, client }
  }

  clients(): PairedClient[] {
    return this.#database.documents('SELECT data FROM paired_clients ORDER BY rowid')
  }

  revoke(id: string): PairedClient {
    const client = this.clients().find((paired) => paired.id === id)
    if (!client) {
      throw new HelmError('not_found', `No client "${id}" is paired. \`helm access list\` shows them.`)
    }
    this.#database.run('DELETE FROM paired_clients WHERE id = ?', id)
    this.revoked.emit(id)
    return client
  }

  #identifyRun(token: string): Caller | null {
    const item = this.#items
      .running()
      .find(({ attemptId }) => attemptId && isSame(token, this.runToken(attemptId)))
    if (!item) return null
    const isSandboxed = Boolean(this.#attempts.current(item)?.spec.job.sandbox)
    return { kind: 'run', itemId: item.id, profileId: item.profileId, isSandboxed }
  }

  #identifyTerminal(token: string): Caller | null {
    const terminalId = token.split('.')[1] ?? ''
    if (!isSame(token, this.terminalToken(terminalId))) return null
    const { store, supervisor } = this.#terminals()
    const record = store.find(terminalId)
    if (!record || record.closesAt || supervisor.liveOf(terminalId)?.exit) return null
    return { kind: 'terminal', terminalId, profileId: record.profileId }
  }

  #identifyScheduled(token: string): Caller | null {
    const runId = token.split('.')[1] ?? ''
    return isSame(token, this.reportToken(runId)) ? { kind: 'scheduled', runId } : null
  }

  #sign(id: string): string {
    return createHmac('sha256', this.#controlToken).update(id).digest('base64url')
  }
}

function isSame(first: string, second: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(first)), Buffer.from(sha256(second)))
}
