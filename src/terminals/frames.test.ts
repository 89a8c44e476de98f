import { PassThrough } from 'node:stream'
import { setImmediate as nextTurn } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { chunkSizes, cut, seeded, textOf } from '../../test/support/fuzz.ts'
import { onFrames, sendJson, sendOutput } from './frames.ts'

/** Text is sent as output, and all else as JSON. */
async function carry(messages, sizes) {
  const frames = []
  const sender = { writable: true, write: (frame) => frames.push(frame) }
  for (const message of messages) (typeof message === 'string' ? sendOutput : sendJson)(sender, message)

  const socket = new PassThrough()
  const received = []
  onFrames(socket, (payload, isOutput) =>
    received.push(isOutput ? payload.toString('latin1') : JSON.parse(payload.toString())),
  )
  for (const chunk of cut(Buffer.concat(frames), sizes)) {
    socket.write(chunk)
    await nextTurn()
  }
  return received
}

test('frames arrive whole and in order, wherever they are cut', async () => {
  const message = fc.oneof(textOf([...'a\0\x1b\xff']), fc.record({ text: fc.string({ unit: 'binary' }) }))
  const property = fc.asyncProperty(fc.array(message), chunkSizes, async (messages, sizes) => {
    expect(await carry(messages, sizes)).toEqual(messages)
  })
  await fc.assert(property, seeded(50))
})

test('an empty frame holds up none behind it', async () => {
  expect(await carry(['', 'a'], [100])).toEqual(['', 'a'])
})
