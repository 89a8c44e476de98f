import type { Database } from '../../platform/database.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { ApplyDraftRequest, SendPromptRequest } from '../../protocol/prompt-requests.ts'
import type { Draft, RecentPrompt } from '../../protocol/prompts.ts'
import { escapeSequence } from '../../protocol/sequence.ts'
import { untilInitialPromptsTyped, waitsForAnswer } from '../readiness.ts'
import type { OwnedRecord } from '../store.ts'
import type { Terminals } from '../terminals.ts'
import type { DraftStore } from './draft-store.ts'
import { fingerprintOf } from './fingerprint.ts'
import type { RecentPrompts } from './recent-prompts.ts'

interface Dependencies {
  database: Database
  terminals: Terminals
  drafts: DraftStore
  recent: RecentPrompts
}

/** Types what a person has written into a terminal, as one message. */
export class PromptSender {
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  async send(record: OwnedRecord, request: SendPromptRequest): Promise<RecentPrompt> {
    await this.#type(record, request)
    return this.#dependencies.recent.add(record.profileId, request.text, request.literal ?? false)
  }

  /** The draft goes only once all of it is typed. Its id keeps a repeat from typing it again, even after a crash. */
  async apply(record: OwnedRecord, draft: Draft, { force }: ApplyDraftRequest): Promise<Draft> {
    const { database, drafts, recent } = this.#dependencies
    await this.#type(record, { text: draft.text, literal: true, writeId: draft.id, force })
    return database.transaction(() => {
      recent.add(record.profileId, draft.text, true)
      return drafts.remove(draft)
    })
  }

  async #type(record: OwnedRecord, { text, literal, writeId, force }: SendPromptRequest): Promise<unknown> {
    const { terminals } = this.#dependencies
    if (!force) await untilInitialPromptsTyped(terminals, record)
    const sequence = literal ? escapeSequence(text) : text
    return terminals.typist.type(record, sequence, {
      mode: 'relayed',
      // A text that was edited after a failure is no repeat.
      writeId: writeId && `prompt-${fingerprintOf(writeId, sequence)}`,
      check: force ? undefined : () => this.#assertListening(record),
    })
  }

  async #assertListening(record: OwnedRecord): Promise<void> {
    const { terminals } = this.#dependencies
    const { label } = terminals.view(record)
    const refuse = (reason: string): HelmError =>
      new HelmError('blocked', `${reason}, or send it anyway (--force).`)
    if (await waitsForAnswer(terminals, record)) {
      throw refuse(`${label} waits for an answer, and would take the Enter for one. Answer it first`)
    }
    if (terminals.cliTypes.of(record)?.spawnCommand && terminals.isAtPrompt(record)) {
      throw refuse(`No agent runs in ${label}, so its shell would run the text. Resume the agent first`)
    }
    if (terminals.openings.has(record.id)) {
      throw refuse(`${label} has not had its initial prompt yet. Answer what it asks and try again`)
    }
  }
}
