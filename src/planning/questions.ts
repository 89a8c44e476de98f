import type { Attempts } from '../evidence/attempts.ts'
import { type Item, labelOf } from '../items/item.ts'
import type { Items } from '../items/store.ts'
import { now } from '../platform/clock.ts'
import { HelmError } from '../protocol/errors.ts'
import type { Question } from '../protocol/plans.ts'
import { queueAnswer } from '../runs/answer.ts'
import type { Runner } from '../runs/runner.ts'
import { waitsForAnswer } from '../terminals/readiness.ts'
import type { Terminals } from '../terminals/terminals.ts'

interface Dependencies {
  items: Items
  attempts: Attempts
  runner: Runner
  terminals: Terminals
}

/** An agent's questions to a person, and the way of each answer back to whoever asked. */
export class Questions {
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  /** With no terminal it is the Item's run that asks, and the Item is parked once its agent has ended. */
  ask(item: Item, text: string, terminalId: string | null): Item {
    const { items, runner } = this.#dependencies
    const store = items.of(item.profileId)
    const needed = terminalId === null ? 'running' : 'active'
    if (item.status !== needed || (terminalId === null && item.phase !== 'agent')) {
      throw new HelmError(
        'wrong_state',
        `You are not working on ${labelOf(item)}, so you can't ask about it.`,
      )
    }
    if (item.question) {
      throw new HelmError(
        'already_exists',
        `${labelOf(item)} has a question already. End your turn to get its answer.`,
      )
    }
    const question: Question = { text, askedAt: now(), terminalId, answer: null }
    return store.transaction(() => {
      const asked = store.update(
        item.id,
        { question },
        { type: 'question_asked', payload: { question: text } },
      )
      if (terminalId === null) runner.noteQuestion(item, text)
      return asked
    })
  }

  async answer(item: Item, answer: string): Promise<void> {
    const { items, attempts } = this.#dependencies
    const { question } = item
    if (question?.answer !== null) {
      throw new HelmError(
        'wrong_state',
        `${labelOf(item)} has no open question. \`follow-up\` tells its agent more.`,
      )
    }
    const event = { type: 'question_answered', payload: { answer } }
    if (question.terminalId) {
      await this.#type(item, question.terminalId, `${item.id} ${question.askedAt}`, answer)
      items.update(item, { question: null }, event)
      return
    }
    const store = items.of(item.profileId)
    store.transaction(() => {
      const answered = store.update(item.id, { question: { ...question, answer } }, event)
      const attempt = attempts.current(item)
      if (item.status !== 'running' && attempt) queueAnswer(answered, attempt, store)
    })
  }

  async #type(item: Item, terminalId: string, writeId: string, answer: string): Promise<void> {
    const { terminals } = this.#dependencies
    const record = terminals.store.find(terminalId)
    // After a reboot a shell has the agent's tab, and would run the answer as a command.
    if (!record || !terminals.holdsAgent(record)) {
      throw new HelmError(
        'wrong_state',
        `The agent that asked is gone from its terminal. \`helm item manual ${labelOf(item)}\` drops its question.`,
      )
    }
    // The answer's Enter would be taken for a yes.
    if (await waitsForAnswer(terminals, record)) {
      throw new HelmError(
        'busy',
        `The agent is showing a dialog. Deal with that first: \`helm term attach ${record.number}\`.`,
      )
    }
    await terminals.send(record, { data: answer, paste: true, enter: true, writeId })
  }
}
