import { type Fields, text } from '../../agents/stream.ts'
import { now } from '../../platform/clock.ts'
import { codeOf } from '../../protocol/errors.ts'
import { type Catalog, readCachedCatalog, readCachedConfig } from '../contracts/catalog.ts'
import { assembleContext } from '../pipeline/context.ts'
import { appendEvent, readLog } from '../sessions/log.ts'
import { planSession } from '../sessions/plan.ts'
import { claimConversation, isClaimed, isSessionId, markFork, readRecord } from '../sessions/records.ts'
import { closeSession, markEnded, markOpen, settleSessions } from '../sessions/upkeep.ts'
import { findHelix, type Helix } from '../store/helix.ts'
import { HOOK_EVENTS, PROBE_EVENT } from './events.ts'
import { evolveLater } from './evolve-later.ts'
import { forgetFailureBefore, noteFailure } from './failure.ts'

/** For the lock. A person is waiting, and Claude Code ends a SessionEnd hook after 1.5 s. */
const PATIENCE_MS = 1_000
const SETTLED_PER_START = 2
/** The other sources carry on a conversation that has begun. */
const NEW_SESSION_SOURCES = ['startup', 'clear', '']
/** A session that was scored in a long silence is open again after one of these. */
const TURN_EVENTS = ['UserPromptSubmit', 'Stop', 'StopFailure']

type Reply = (output: object) => void

export async function handleHook(payload: Fields, reply: Reply): Promise<void> {
  const { session_id: id } = payload
  const event = text(payload.hook_event_name)
  // The session's own folder follows the agent's `cd`, which may lead out of the project.
  const found = findHelix(process.env.CLAUDE_PROJECT_DIR || text(payload.cwd))
  if (!found || !isSessionId(id)) return
  const helix = { ...found, patienceMs: PATIENCE_MS }
  try {
    if (event === PROBE_EVENT) reply({ root: helix.root })
    // Helm gives an Attempt its skills and scores it, also when a person carries on its conversation.
    else if (process.env.HELM_ATTEMPT_KIND) claimConversation(helix, id)
    else if (isClaimed(helix, id)) return
    else if (event === 'SessionStart') await start(helix, id, payload, reply)
    else if (Object.hasOwn(HOOK_EVENTS, event)) await log(helix, id, event, payload)
  } catch (error) {
    // An end that found the lock held has lost nothing, since the next start or command scores it.
    if (event !== 'SessionEnd' || codeOf(error) !== 'busy') noteFailure(helix, event, error)
  }
}

async function start(helix: Helix, id: string, payload: Fields, reply: Reply): Promise<void> {
  const tell = (additionalContext = ''): void => {
    if (additionalContext) reply({ hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext } })
  }
  const source = text(payload.source)
  if (source === 'fork') markFork(helix, id)
  if (!NEW_SESSION_SOURCES.includes(source)) return tell(readLog(helix, id)?.plan.context)

  const catalog = await catalogOf(helix)
  const model = text(payload.model) || null
  try {
    tell(planSession(helix, catalog, { id, source: 'hooks', agent: 'claude', model, prompt: null }).context)
  } catch (error) {
    // A session that can't be recorded still gets its skills, outside any tournament.
    tell(assembleContext(catalog.skills, null).text)
    throw error
  }
  markOpen(helix, id)
  settleSessions(helix, catalog.config, SETTLED_PER_START)
}

async function log(helix: Helix, id: string, event: string, payload: Fields): Promise<void> {
  const record = readRecord(helix, id)
  if (record?.source !== 'hooks') return
  for (const entry of HOOK_EVENTS[event]?.(payload, now()) ?? []) appendEvent(helix, id, entry)
  if (TURN_EVENTS.includes(event)) markOpen(helix, id)
  if (event !== 'SessionEnd') return
  markEnded(helix, id)
  const config = readCachedConfig(helix) ?? (await catalogOf(helix)).config
  closeSession(helix, config, id)
  forgetFailureBefore(helix, record.startedAt)
  await evolveLater(helix, config, record)
}

async function catalogOf(helix: Helix): Promise<Catalog> {
  return readCachedCatalog(helix) ?? (await import('../contracts/load.ts')).loadCatalog(helix)
}
