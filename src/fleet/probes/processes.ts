import { type RunOptions, readFromHost } from '../hosts/run.ts'
import { linesOf } from './replies.ts'

export interface HostProcess {
  cpu: number
  memory: number
  residentBytes: number
  pid: number
  user: string
  command: string
}

export interface ListeningSocket {
  protocol: string
  address: string
  port: number
}

const TOP = 20

// Without these, ps may print a decimal comma, and cuts lines at 80 columns.
const PROCESSES = 'LC_ALL=C COLUMNS=400 ps -axo %cpu,%mem,rss,pid,user,command'
// Many Linux systems have only ss.
const SOCKETS =
  'if command -v netstat >/dev/null || ! command -v ss >/dev/null; then LC_ALL=C netstat -na; else ss -ltun; fi'

/** The busiest processes, by CPU. */
export async function listProcesses(alias: string, options: RunOptions): Promise<HostProcess[]> {
  return linesOf(await readFromHost(alias, PROCESSES, options))
    .flatMap(parseProcess)
    .sort((a, b) => b.cpu - a.cpu || b.residentBytes - a.residentBytes)
    .slice(0, TOP)
}

/** TCP sockets that listen and UDP sockets that are bound, by port. */
export async function listSockets(alias: string, options: RunOptions): Promise<ListeningSocket[]> {
  const sockets = linesOf(await readFromHost(alias, SOCKETS, options)).flatMap(parseSocket)
  const distinct = new Map(sockets.map((socket) => [JSON.stringify(socket), socket]))
  return [...distinct.values()].sort((a, b) => a.port - b.port || a.protocol.localeCompare(b.protocol))
}

function parseProcess(line: string): HostProcess[] {
  const [, cpu, memory, kibibytes, pid, user, command = ''] =
    /^([\d.]+)\s+([\d.]+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(.*)/.exec(line) ?? []
  if (!user) return []
  const residentBytes = Number(kibibytes) * 1024
  return [{ cpu: Number(cpu), memory: Number(memory), residentBytes, pid: Number(pid), user, command }]
}

/** ss has a column for the state before the queues. The BSDs put a dot before the port. */
function parseSocket(line: string): ListeningSocket[] {
  const [, protocol, address = '', port, peer = ''] =
    /^((?:tcp|udp)\d*)\s+(?:[A-Z]+\s+)?\d+\s+\d+\s+(\S+)[:.](\d+)\s+(\S+)/.exec(line) ?? []
  if (!protocol) return []
  const listens = protocol.startsWith('tcp') ? /\bLISTEN\b/.test(line) : peer.endsWith('*')
  return listens ? [{ protocol, address, port: Number(port) }] : []
}
