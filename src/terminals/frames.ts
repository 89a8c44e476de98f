// A frame is four bytes of length, one of kind, and then JSON or a terminal's raw output.
import type { Socket } from 'node:net'

const HEADER_BYTES = 5
const KINDS = { json: 0, output: 1 }

export function sendJson<Message>(socket: Socket, message: Message): void {
  sendFrame(socket, KINDS.json, JSON.stringify(message), 'utf8')
}

/** Each character of `bytes` is one byte. */
export function sendOutput(socket: Socket, bytes: string): void {
  sendFrame(socket, KINDS.output, bytes, 'latin1')
}

function sendFrame(socket: Socket, kind: number, payload: string, encoding: BufferEncoding): void {
  if (!socket.writable) return
  const length = Buffer.byteLength(payload, encoding)
  const frame = Buffer.allocUnsafe(HEADER_BYTES + length)
  frame.writeUInt32BE(length)
  frame.writeUInt8(kind, HEADER_BYTES - 1)
  frame.write(payload, HEADER_BYTES, encoding)
  socket.write(frame)
}

export function onFrames(socket: Socket, listener: (payload: Buffer, isOutput: boolean) => void): void {
  let header: Buffer | null = null
  socket.on('readable', () => {
    for (;;) {
      header ??= socket.read(HEADER_BYTES)
      // A read gives less than was asked for only when the other side died in mid-frame.
      if (header?.length !== HEADER_BYTES) return
      const length = header.readUInt32BE()
      const payload: Buffer | null = length === 0 ? Buffer.alloc(0) : socket.read(length)
      if (payload?.length !== length) return
      const isOutput = header[HEADER_BYTES - 1] === KINDS.output
      header = null
      listener(payload, isOutput)
    }
  })
}
