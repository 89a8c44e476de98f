import { onTestFinished } from 'vitest'
import { HoldProvider } from '../../src/knowledge/hold/hold-provider.ts'
import { startFakeHold } from '../fakes/hold.ts'
import { newSandbox } from './sandbox.ts'
import { startHelm } from './setup.ts'

export const LESSON = { type: 'lesson', title: 'Round once 🪙', content: 'Totals are rounded after tax.' }

/** For the scripted agent. */
export const BRIEF = '"$(dirname "$HELM_RESULT_FILE")/.helm-knowledge-context.md"'
export const CANDIDATES = '"$(dirname "$HELM_RESULT_FILE")/.helm-knowledge-candidates.json"'
export const propose = (...candidates) => `printf %s '${JSON.stringify(candidates)}' >${CANDIDATES}`

export async function startHold() {
  const hold = await startFakeHold(newSandbox().root)
  onTestFinished(() => hold.close())
  return hold
}

export function adapterFor(hold, { timeouts, ...settings } = {}) {
  const patient = { handshakeMs: 30_000, briefMs: 30_000, candidatesMs: 30_000, ...timeouts }
  return new HoldProvider({ ...hold.settings, timeouts: patient, ...settings })
}

/** A busy machine must not make a test's calls time out. */
export function configFor(hold) {
  return { providers: [{ ...hold.settings, timeouts: { handshakeMs: 30_000, candidatesMs: 60_000 } }] }
}

export function bind(helm, fields = {}, profileId = 'work') {
  const binding = {
    projectSlug: 'app',
    providerId: 'hold',
    providerProjectId: 'shop',
    characterBudget: 5_000,
  }
  return helm.call('PUT', `/profiles/${profileId}`, { knowledgeBindings: [{ ...binding, ...fields }] })
}

/** A running Helm whose project `app` is bound to the fake's `shop`. */
export async function startHelmWithHold(options = {}) {
  const hold = await startHold()
  const helm = await startHelm({ knowledge: configFor(hold), ...options })
  await bind(helm)
  return { helm, hold }
}

export async function untilDelivery(helm, item, isReached) {
  const reached = await helm.waitFor(item, ({ knowledgeDeliveries }) => knowledgeDeliveries.some(isReached))
  return reached.knowledgeDeliveries.find(isReached)
}

/** Makes the database refuse new deliveries and nothing else, until the function that it gives is called. */
export function refuseDeliveries(helm) {
  helm.sql(
    "CREATE TRIGGER refuse BEFORE INSERT ON knowledge_deliveries BEGIN SELECT raise(ABORT, 'refused'); END",
  )
  return () => helm.sql('DROP TRIGGER refuse')
}
