import { closeSync, openSync, readSync } from 'node:fs'

const CHUNK_BYTES = 64 * 1024
const MAX_LINE_BYTES = 4 * 1024 * 1024
const OVERLONG_PREVIEW_BYTES = 4_096
const NEWLINE = 0x0a

export interface Line {
  text: string
  /** Longer than 4 MiB: `text` is only its beginning. */
  overlong: boolean
}

/** Follows a growing file in bounded memory. A line is decoded only once it is whole. */
export class LineReader {
  readonly #path: string
  readonly #buffer = Buffer.allocUnsafe(CHUNK_BYTES)
  #descriptor: number | undefined
  #position = 0
  #pending: Buffer[] = []
  #pendingBytes = 0

  constructor(path: string) {
    this.#path = path
  }

  /** The lines completed by the next chunk, or null at the present end of the file. */
  next(): Line[] | null {
    this.#descriptor ??= openSync(this.#path, 'r')
    const bytesRead = readSync(this.#descriptor, this.#buffer, 0, CHUNK_BYTES, this.#position)
    if (bytesRead === 0) return null
    this.#position += bytesRead

    const chunk = this.#buffer.subarray(0, bytesRead)
    const firstBreak = chunk.indexOf(NEWLINE)
    if (firstBreak === -1) {
      this.#keep(chunk)
      return []
    }
    const lastBreak = chunk.lastIndexOf(NEWLINE)
    this.#keep(chunk.subarray(0, firstBreak))
    const lines = [this.#takePending()]
    if (lastBreak > firstBreak) {
      const whole = chunk.toString('utf8', firstBreak + 1, lastBreak)
      for (const text of whole.split('\n')) lines.push({ text, overlong: false })
    }
    this.#keep(chunk.subarray(lastBreak + 1))
    return lines
  }

  /** The last line, when the file does not end with a line break. */
  rest(): Line[] {
    return this.#pendingBytes > 0 ? [this.#takePending()] : []
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor)
  }

  #keep(bytes: Buffer): void {
    const wasOverlong = this.#pendingBytes > MAX_LINE_BYTES
    this.#pendingBytes += bytes.length
    if (wasOverlong) return
    this.#pending.push(Buffer.from(bytes))
    if (this.#pendingBytes > MAX_LINE_BYTES) {
      this.#pending = [Buffer.concat(this.#pending, OVERLONG_PREVIEW_BYTES)]
    }
  }

  #takePending(): Line {
    const line = {
      text: Buffer.concat(this.#pending).toString(),
      overlong: this.#pendingBytes > MAX_LINE_BYTES,
    }
    this.#pending = []
    this.#pendingBytes = 0
    return line
  }
}
