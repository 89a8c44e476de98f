import { listServices, SERVICE_STATES } from '../../fleet/probes/services.ts'
import type { FleetHost } from '../../protocol/fleet.ts'
import { dim, green, joined, red, yellow } from '../drawing/line.ts'
import { table } from '../drawing/table.ts'
import type { Pane, Stage } from '../pane.ts'
import { Reading } from '../reading.ts'
import { report } from './report.ts'

const COLORS = { FAIL: red, TRANS: yellow, UP: green, DOWN: dim }

export function servicesPane(stage: Stage, host: FleetHost): Pane {
  const services = new Reading((signal) => listServices(host, { ...stage.reach, signal }), stage.redraw)
  return report({
    title: 'Services',
    subject: host.alias,
    readings: [services],
    summary: () =>
      joined(
        SERVICE_STATES.map((state) => {
          const count = services.value?.filter((service) => service.state === state).length ?? 0
          return count > 0 && COLORS[state](`${count} ${state}`)
        }),
      ),
    lines: (width) =>
      services.lines((list) => {
        const rows = list.map(({ state, name, detail }) => [COLORS[state](state), name, dim(detail)])
        return rows.length > 0 ? table(['STATE', 'SERVICE', ''], rows, width) : [dim('It lists no services.')]
      }),
  })
}
