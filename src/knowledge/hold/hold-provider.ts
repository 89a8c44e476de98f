import { resolve } from 'node:path'
import type { KnowledgeProviderConfig } from '../../protocol/config.ts'
import type { KnowledgeReceipt } from '../../protocol/knowledge.ts'
import { countCodePoints } from '../../protocol/text.ts'
import {
  type Brief,
  type BriefRequest,
  KnowledgeFailure,
  type KnowledgeProvider,
  type Submission,
} from '../provider.ts'
import { type Exchange, exchange } from './exchange.ts'
import { type Capability, readCapability } from './local-files.ts'
import {
  type Grant,
  handshakeReply,
  invalidReply,
  parseBrief,
  parseHoldReply,
  receiptReply,
} from './replies.ts'

type Call = Omit<Exchange, 'socketPath' | 'token'>
type Scope = Pick<BriefRequest, 'projectId' | 'characterBudget'>

/** Hold's protocol 1, over its Unix socket. */
export class HoldProvider implements KnowledgeProvider {
  readonly #settings: KnowledgeProviderConfig
  #known: { token: string; grant: Grant } | null = null

  constructor(settings: KnowledgeProviderConfig) {
    const { socketPath, capabilityFile } = settings
    // The path whose folders are checked has to be the one that is opened.
    this.#settings = { ...settings, socketPath: resolve(socketPath), capabilityFile: resolve(capabilityFile) }
  }

  async test(scope: Scope): Promise<string[]> {
    const grant = await this.#shakeHands(readCapability(this.#settings.capabilityFile))
    const refusal = refuseBrief(grant, scope)
    if (refusal) throw refusal
    const warnings: string[] = []
    if (!grant.operations.includes('candidates:submit')) {
      warnings.push('The token is not granted candidates:submit, so every delivery will be blocked.')
    }
    if (grant.operations.includes('records:capture')) {
      warnings.push('The token is granted records:capture, which Helm never uses. Pair it without.')
    }
    return warnings
  }

  async prepareBrief(request: BriefRequest, signal?: AbortSignal): Promise<Brief> {
    const { projectId, purpose, query, characterBudget } = request
    const json = await this.#perform((grant) => refuseBrief(grant, request), {
      path: `/v1/projects/${encodeURIComponent(projectId)}/brief`,
      body: { purpose, query, characterBudget },
      expects: 200,
      timeoutMs: this.#settings.timeouts.briefMs,
      signal,
    })
    const brief = parseBrief(json, characterBudget)
    return {
      context: brief.context,
      contextHash: brief.hash,
      manifest: brief.manifest,
      briefRef: brief.selectionId,
      revision: `${brief.generation}:${brief.catalogRevision}`,
      providerCreatedAt: brief.createdAt,
    }
  }

  async submitCandidates(submission: Submission, signal?: AbortSignal): Promise<KnowledgeReceipt> {
    const { projectId, deliveryId, idempotencyKey, sourceRefs } = submission
    const provenance = { attemptId: `helm-outbox:${deliveryId}`, sourceRefs: [...new Set(sourceRefs)] }
    // Hold has no field for a title.
    const candidates = submission.candidates.map(({ type, title, content }) => ({
      type,
      content: `# ${title}\n\n${content}`,
      provenance,
    }))
    const json = await this.#perform((grant) => refuseCandidates(grant, projectId, candidates), {
      path: `/v1/projects/${encodeURIComponent(projectId)}/candidates`,
      body: { idempotencyKey, candidates },
      expects: 202,
      timeoutMs: this.#settings.timeouts.candidatesMs,
      signal,
    })
    const { receiptId, candidateIds, idempotentReplay, createdAt } = parseHoldReply(receiptReply, json)
    return { receiptId, candidateIds, isReplay: idempotentReplay, createdAt }
  }

  /** A remembered grant is trusted only to allow a call, so one that has been widened counts at once. */
  async #perform(refuse: (grant: Grant) => KnowledgeFailure | null, call: Call): Promise<unknown> {
    const capability = readCapability(this.#settings.capabilityFile)
    if (this.#known?.token !== capability.token || refuse(this.#known.grant)) {
      const refusal = refuse(await this.#shakeHands(capability, call.signal))
      if (refusal) throw refusal
    }
    return this.#call(capability, call)
  }

  async #shakeHands(capability: Capability, signal?: AbortSignal): Promise<Grant> {
    const json = await this.#call(capability, {
      path: '/v1/handshake',
      body: { protocolVersion: 1 },
      expects: 200,
      timeoutMs: this.#settings.timeouts.handshakeMs,
      signal,
    })
    const grant = parseHoldReply(handshakeReply, json)
    if (grant.capabilityId !== capability.id) throw invalidReply('it describes another token')
    this.#known = { token: capability.token, grant }
    return grant
  }

  async #call({ token }: Capability, call: Call): Promise<unknown> {
    try {
      return await exchange({ ...call, token, socketPath: this.#settings.socketPath })
    } catch (error) {
      if (error instanceof KnowledgeFailure && !error.isRetryable) this.#known = null
      throw error
    }
  }
}

function refuseScope(
  grant: Grant,
  operation: Grant['operations'][number],
  projectId: string,
): KnowledgeFailure | null {
  const refuse = (lacking: string, advice: string): KnowledgeFailure =>
    new KnowledgeFailure('scope', `Hold's token is not granted ${lacking}. ${advice}`)
  if (!grant.operations.includes(operation)) return refuse(operation, 'Widen its grant in Hold.')
  if (grant.projectIds.includes(projectId)) return null
  return refuse("the binding's project", "Check the project's id, or widen the grant in Hold.")
}

function refuseBrief(grant: Grant, { projectId, characterBudget }: Scope): KnowledgeFailure | null {
  const refusal = refuseScope(grant, 'brief:prepare', projectId)
  const limit = grant.limits.briefCharacters
  if (refusal || characterBudget <= limit) return refusal
  const message = `The binding's budget of ${characterBudget} characters is over Hold's limit. Lower it to ${limit}.`
  return new KnowledgeFailure('configuration', message)
}

function refuseCandidates(
  grant: Grant,
  projectId: string,
  candidates: { content: string }[],
): KnowledgeFailure | null {
  const refusal = refuseScope(grant, 'candidates:submit', projectId)
  const { candidateBatchItems: items, candidateContentCharacters: characters } = grant.limits
  const fits =
    candidates.length <= items && candidates.every(({ content }) => countCodePoints(content) <= characters)
  if (refusal || fits) return refusal
  const message = `The batch is over Hold's limit of ${items} candidates with ${characters} characters each.`
  return new KnowledgeFailure('invalid-request', message)
}
