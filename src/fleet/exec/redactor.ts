const MASK = '********'

/** Takes typed passwords out of a stream of text, should a command echo them. */
export class Redactor {
  /** Longest first, as one may begin another. */
  readonly #secrets: string[] = []
  #held = ''

  hide(secret: string): void {
    if (secret) this.#secrets.push(secret)
    this.#secrets.sort((a, b) => b.length - a.length)
  }

  /** An end that may be the beginning of a password is held back until more comes. */
  push(text: string): string {
    const { shown, held } = this.#mask(this.#held + text, true)
    this.#held = held
    return shown
  }

  end(): string {
    return this.redact(this.#held)
  }

  /** For a text that is whole, apart from the stream. */
  redact(text: string): string {
    return this.#mask(text, false).shown
  }

  #mask(text: string, mayGoOn: boolean): { shown: string; held: string } {
    const longest = this.#secrets[0]?.length
    if (!longest) return { shown: text, held: '' }
    let shown = ''
    let at = 0
    while (at < text.length) {
      const rest = mayGoOn && text.length - at < longest ? text.slice(at) : null
      if (rest && this.#secrets.some((secret) => secret !== rest && secret.startsWith(rest))) break
      const found = this.#secrets.find((secret) => text.startsWith(secret, at))
      shown += found ? MASK : text[at]
      at += found?.length ?? 1
    }
    return { shown, held: text.slice(at) }
  }
}
