import type { Bindings, PadButton } from '../../../protocol/terminal-automation.ts'
import type { CliType } from '../../../protocol/terminal-types.ts'
import { plural } from '../../../protocol/text.ts'
import { cliTypeClient, rereadCliTypes } from '../../daemon/terminals.ts'
import { confirm } from '../../ui/confirm.tsx'
import { offerUndo } from '../../ui/undo.ts'

/** An undefined binding removes its button's. */
type Changes = { [Button in PadButton]?: Bindings[Button] | undefined }

let lastChange: Promise<unknown> = Promise.resolve()

/** The bindings are saved as a whole, so each change waits its turn and starts from what the daemon has then. */
export function changeBindings({ id }: CliType, changes: Changes): Promise<void> {
  const change = lastChange.then(async () => {
    const { bindings } = await cliTypeClient.get(id)
    const kept = Object.entries({ ...bindings, ...changes }).filter(([, binding]) => binding)
    await cliTypeClient.update(id, { bindings: Object.fromEntries(kept) })
    await rereadCliTypes()
  })
  lastChange = change.catch(() => {})
  return change
}

export async function removeBinding(type: CliType, button: PadButton): Promise<void> {
  await changeBindings(type, { [button]: undefined })
  offerUndo(`Removed the binding of ${button}`, () =>
    changeBindings(type, { [button]: type.bindings[button] }),
  )
}

/** The buttons that `bindings` leaves out keep theirs. */
export async function copyBindings(type: CliType, bindings: Bindings): Promise<void> {
  const replaced = (Object.keys(bindings) as PadButton[]).filter(
    (button) =>
      type.bindings[button] && JSON.stringify(type.bindings[button]) !== JSON.stringify(bindings[button]),
  )
  const question = {
    title: `Replace ${plural(replaced.length, 'binding')}?`,
    text: `${type.displayName} has its own for ${replaced.join(', ')}.`,
    action: 'Replace',
    isDangerous: true,
  }
  if (replaced.length === 0 || (await confirm(question))) await changeBindings(type, bindings)
}
