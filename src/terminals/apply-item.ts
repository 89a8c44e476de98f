import { type Item, labelOf } from '../items/item.ts'
import type { ItemLocks } from '../items/locks.ts'
import type { Items } from '../items/store.ts'
import { HelmError } from '../protocol/errors.ts'
import { escapeSequence } from '../protocol/sequence.ts'
import type { TerminalView } from '../protocol/terminals.ts'
import { claimItem, findObstacle, planReference, whyNotWaitingForWork } from './claim-item.ts'
import { currentFolderOf } from './current-folder.ts'
import { assertAgentListens, untilInitialPromptsTyped } from './readiness.ts'
import type { OwnedRecord } from './store.ts'
import { assertOpen, type Terminals } from './terminals.ts'

export interface ApplyDependencies {
  terminals: Terminals
  items: Items
  locks: ItemLocks
  projects: { at(profileId: string, folder: string): Promise<{ slug: string } | null> }
}

/** Asks the agent in an open terminal to work on an Item. The terminal claims it only once the request is submitted. */
export async function applyItem(
  dependencies: ApplyDependencies,
  terminal: OwnedRecord,
  reference: string,
): Promise<TerminalView> {
  const { terminals, items, locks } = dependencies
  const store = items.of(terminal.profileId)
  const item = store.require(reference)
  function requireClaimable(): Item {
    const current = items.reload(item)
    const reason =
      whyNotWaitingForWork(current) ??
      whyStillTheAgents(current) ??
      findObstacle(terminals, current, terminal)
    if (reason) throw new HelmError('wrong_state', `${labelOf(item)} ${reason}`)
    return current
  }

  assertOpen(terminal)
  requireClaimable()
  // The lock keeps the queue, and any other terminal, from taking it while the request is typed.
  await locks.hold(item, `given to terminal ${terminal.number}`, async () => {
    await terminals.supervisor.linkTo(terminal)
    await assertSameProject(dependencies, item, terminal)
    await ask(terminals, terminal, requestFor(item), requireClaimable)
    claimItem(store, requireClaimable(), terminal, { by: `a person, for terminal ${terminal.number}` })
  })
  return terminals.view(terminal)
}

/** A person may take back one that only waits for its first run. Any other would lose a follow-up or an answer. */
function whyStillTheAgents({ workMode, status, attemptId }: Item): string | null {
  if (workMode !== 'agent' || (status === 'ready' && attemptId === null)) return null
  return 'has a run under way or in line. Move it to Active by hand first.'
}

/** The agent would change the wrong repository. */
async function assertSameProject(
  { terminals, projects }: ApplyDependencies,
  item: Item,
  terminal: OwnedRecord,
): Promise<void> {
  if (item.projectSlug === null) {
    throw new HelmError('wrong_state', `${labelOf(item)} is a draft. Choose its project first.`)
  }
  if (terminal.itemId === item.id) return
  const folder = currentFolderOf(terminals, terminal)
  if ((await projects.at(terminal.profileId, folder))?.slug === item.projectSlug) return
  throw new HelmError(
    'wrong_state',
    `${labelOf(item)} is of the project ${item.projectSlug}, and terminal ${terminal.number} is in ${folder}. Choose one in that project.`,
  )
}

function requestFor(item: Item): string {
  return `Work on the plan ${planReference(item)}, which this session now holds. Read it with Helm's tool plan_get.`
}

async function ask(
  terminals: Terminals,
  terminal: OwnedRecord,
  text: string,
  assertStillWanted: () => unknown,
): Promise<void> {
  await untilInitialPromptsTyped(terminals, terminal)
  await terminals.typist.type(terminal, escapeSequence(text), {
    mode: 'relayed',
    async check() {
      await assertAgentListens(terminals, terminal)
      if (terminals.openings.has(terminal.id)) {
        throw new HelmError(
          'busy',
          `Terminal ${terminal.number} has not had its initial prompt yet. Try again.`,
        )
      }
      assertStillWanted()
    },
  })
}
