import { HelmError } from '../protocol/errors.ts'
import type { FileProblem } from '../protocol/plan-import.ts'

/** What an import has to say. Each thing is said once, though the files that profiles share are read for each. */
export class Findings {
  readonly #problems = new Map<string, FileProblem>()
  readonly #notes = new Set<string>()

  /** These stop the import, unless it is told to skip them. */
  get problems(): FileProblem[] {
    return [...this.#problems.values()]
  }

  get notes(): string[] {
    return [...this.#notes]
  }

  note(...notes: string[]): void {
    for (const note of notes) this.#notes.add(note)
  }

  refuse({ message, extra }: HelmError): void {
    this.#problems.set(message, { file: String(extra.file ?? ''), message })
  }

  /** Bad input becomes a problem. Any other failure ends the import. */
  attempt<Result>(work: () => Result): Result | undefined {
    try {
      return work()
    } catch (error) {
      if (!(error instanceof HelmError) || !['invalid_input', 'invalid_config'].includes(error.code)) {
        throw error
      }
      this.refuse(error)
      return undefined
    }
  }
}
