import { bold, dim, styled } from '../drawing/line.ts'
import { Field } from '../input/field.ts'
import type { Input } from '../input/keys.ts'
import type { Prompt } from '../pane.ts'

/** Holds a password from its first key until it is sent or dropped, and never draws it. */
export class PasswordBox {
  readonly #field = new Field()
  #question: string | null = null
  #isOpen = false

  get isOpen(): boolean {
    return this.#isOpen
  }

  ask(question: string): void {
    this.#question = question.trim()
    this.#isOpen = true
  }

  /** It stays open under someone who is typing, or the rest of the password could be run, and kept, as a command. */
  withdraw(): void {
    this.#question = null
    if (this.#field.text === '') this.#isOpen = false
  }

  take(input: Input): void {
    this.#field.take(input)
  }

  /** Gives what was typed, or null if it is no longer asked for. */
  close(): string | null {
    const password = this.#question === null ? null : this.#field.text
    this.#field.text = ''
    this.#question = null
    this.#isOpen = false
    return password
  }

  prompt(alias: string): Prompt {
    const heading = this.#question === null ? 'No longer asked for, so it will not be sent.' : this.#question
    const mask = '•'.repeat([...this.#field.text].length)
    return {
      color: 'yellow',
      lines: [
        [dim(`${alias}: `), bold(heading)],
        [mask, styled('inverse', ' ')],
      ],
    }
  }
}
