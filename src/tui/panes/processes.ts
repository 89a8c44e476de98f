import {
  type HostProcess,
  type ListeningSocket,
  listProcesses,
  listSockets,
} from '../../fleet/probes/processes.ts'
import type { FleetHost } from '../../protocol/fleet.ts'
import { formatBytes } from '../../protocol/text.ts'
import { bold, dim, type Line } from '../drawing/line.ts'
import { table } from '../drawing/table.ts'
import type { Pane, Stage } from '../pane.ts'
import { Reading } from '../reading.ts'
import { report } from './report.ts'

export function processesPane(stage: Stage, { alias }: FleetHost): Pane {
  const processes = new Reading((signal) => listProcesses(alias, { ...stage.reach, signal }), stage.redraw)
  const sockets = new Reading((signal) => listSockets(alias, { ...stage.reach, signal }), stage.redraw)
  return report({
    title: 'Processes',
    subject: alias,
    readings: [processes, sockets],
    lines: (width) => [
      bold('Busiest processes'),
      ...processes.lines((list) => processTable(list, width)),
      '',
      bold('Listening sockets'),
      ...sockets.lines((list) => socketTable(list, width)),
    ],
  })
}

function processTable(processes: HostProcess[], width: number): Line[] {
  const rows = processes.map(({ cpu, memory, residentBytes, pid, user, command }) => [
    cpu.toFixed(1),
    memory.toFixed(1),
    formatBytes(residentBytes),
    String(pid),
    user,
    command,
  ])
  return table(['>CPU%', '>MEM%', '>RSS', '>PID', 'USER', 'COMMAND'], rows, width)
}

function socketTable(sockets: ListeningSocket[], width: number): Line[] {
  const rows = sockets.map(({ port, protocol, address }) => [String(port), protocol, address])
  return rows.length > 0 ? table(['>PORT', 'PROTOCOL', 'ADDRESS'], rows, width) : [dim('None.')]
}
