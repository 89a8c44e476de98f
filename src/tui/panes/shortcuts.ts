import { forHost } from '../../fleet/config/settings.ts'
import type { FleetHost } from '../../protocol/fleet.ts'
import type { Pane, Stage } from '../pane.ts'
import type { Runners } from '../runners.ts'
import { picker } from './picker.ts'

export function shortcutsPane(stage: Stage, runners: Runners, { alias }: FleetHost): Pane {
  return picker({
    title: 'Shortcuts',
    subject: alias,
    verb: 'run',
    detailHeading: 'COMMAND',
    choices: forHost(alias, stage.fleet.shortcuts).map(({ key, label, cmd }) => ({
      key,
      label,
      detail: cmd,
      choose: () => runners.open(alias).start(cmd),
    })),
    whenEmpty: `No shortcuts for ${alias}. Add [[shortcuts]] to config.toml, then press F5 in Browse.`,
  })
}
