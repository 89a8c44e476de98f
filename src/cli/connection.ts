import { once } from 'node:events'
import { request as httpRequest } from 'node:http'
import { createConnection, type Socket } from 'node:net'
import type { Command, CommandOptions } from 'commander'
import { readIfExists } from '../platform/files.ts'
import { controlTokenPath } from '../platform/paths.ts'
import { HelmClient, type Transport } from '../protocol/client.ts'
import { codeOf, HelmError, messageOf } from '../protocol/errors.ts'
import { DEFAULT_PORT, isLoopbackHost, PROFILE_HEADER } from '../protocol/values.ts'

const HTTP_PORT = 80

export interface ClientOptions {
  url?: string
  /** A Profile to look at, by id or name. */
  profile?: string
  json?: boolean
}

/** The options of every command that speaks to the daemon. */
export function withClientOptions(command: Command): Command {
  return withUrlOption(command.option('--json', 'print the result as JSON'))
}

export function withUrlOption(command: Command): Command {
  return command.option(
    '--url <url>',
    `the daemon's address (default: $HELM_URL, else http://localhost:${DEFAULT_PORT})`,
  )
}

/** The options of a command that only reads, and so may look into a Profile that is not active. */
export function withReadOptions(command: Command): Command {
  return withClientOptions(command).option('--profile <name>', 'look into another Profile')
}

/** Adds a subcommand that speaks to the daemon. */
export function clientCommand(
  parent: Command,
  usage: string,
  summary: string,
  how?: CommandOptions,
): Command {
  return withClientOptions(parent.command(usage, how).description(summary))
}

/** Adds one that only reads. */
export function readCommand(parent: Command, usage: string, summary: string, how?: CommandOptions): Command {
  return withReadOptions(parent.command(usage, how).description(summary))
}

export function explicitUrl(options: ClientOptions): string | undefined {
  return options.url || process.env.HELM_URL || process.env.VIGIL_URL || undefined
}

export function daemonUrl(options: ClientOptions): string {
  const given = explicitUrl(options) ?? `http://localhost:${DEFAULT_PORT}`
  const url = given.includes('://') ? given : `http://${given}`
  if (URL.canParse(url) && url.startsWith('http://')) return new URL(url).origin
  throw new HelmError(
    'invalid_input',
    `"${given}" is not an http address. It should look like http://localhost:${DEFAULT_PORT}.`,
  )
}

export function connect(options: ClientOptions, token?: string): HelmClient {
  return new HelmClient(transportTo(daemonUrl(options), options.profile, token))
}

/** The control token goes to this machine only. `HELM_TOKEN`, which a run also has, takes its place. */
export function tokenFor(url: string): string | undefined {
  if (process.env.HELM_TOKEN) return process.env.HELM_TOKEN
  return isLoopbackHost(new URL(url).hostname) ? readIfExists(controlTokenPath())?.trim() : undefined
}

/** node:http rather than fetch, which takes longer to load than the rest of a command takes to run. */
function transportTo(url: string, profile: string | undefined, givenToken: string | undefined): Transport {
  return async (method, path, json) => {
    const token = givenToken ?? tokenFor(url)
    const headers = {
      ...(token ? { authorization: `Bearer ${token}` } : {}),
      ...(profile ? { [PROFILE_HEADER]: encodeURIComponent(profile) } : {}),
      ...(json ? { 'content-type': 'application/json' } : {}),
    }
    const socket = await dial(url).catch((error) => Promise.reject(unreachable(url, error)))
    return new Promise((resolve, reject) => {
      const options = { method, headers, defaultPort: HTTP_PORT, createConnection: () => socket }
      const request = httpRequest(`${url}/api${path}`, options, (response) => {
        resolve({
          status: response.statusCode ?? 0,
          body: explainingBreaks(response.setEncoding('utf8'), url),
        })
      })
      request.on('error', (error) => reject(unreachable(url, error))).end(json)
    })
  }
}

/** `localhost` is 127.0.0.1, and then ::1. Given a name, Node compiles its pattern for IPv6, which takes 5 ms. */
async function dial(url: string): Promise<Socket> {
  const { hostname, port } = new URL(url)
  async function connectTo(host: string): Promise<Socket> {
    const socket = createConnection({ host, port: Number(port || HTTP_PORT), noDelay: true })
    await once(socket, 'connect')
    return socket
  }
  if (hostname !== 'localhost') return connectTo(hostname.replace(/^\[|\]$/g, ''))
  // The first error is the one to tell: the second may say only that there is no IPv6.
  return connectTo('127.0.0.1').catch((error) => connectTo('::1').catch(() => Promise.reject(error)))
}

async function* explainingBreaks(body: AsyncIterable<string>, url: string): AsyncGenerator<string> {
  try {
    yield* body
  } catch (error) {
    throw unreachable(url, error)
  }
}

function unreachable(url: string, error: unknown): HelmError {
  const message =
    codeOf(error) === 'ECONNREFUSED'
      ? `Helm is not running at ${url}. Start it with \`helm start\`, or give its address with --url.`
      : `Helm at ${url} did not answer (${codeOf(error) ?? messageOf(error)}). \`helm status\` shows whether it runs.`
  return new HelmError('unavailable', message, { unreachable: true })
}
