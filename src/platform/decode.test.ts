import fc from 'fast-check'
import { expect, test } from 'vitest'
import { seeded, textOf } from '../../test/support/fuzz.ts'
import { decodeText } from './decode.ts'

const ENCODINGS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\uFEFF${text}`),
  (text) => Buffer.from(text, 'utf16le'),
  (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
]

test('text reads the same in every encoding, with any line ends', () => {
  const lineEnd = fc.constantFrom('\n', '\r\n', '\r', '\r\r\n')
  const property = fc.property(
    textOf([...'a\né€日🙂']),
    lineEnd,
    fc.constantFrom(...ENCODINGS),
    (rest, end, encode) => {
      expect(decodeText(encode(`#${rest}`.replaceAll('\n', end)))).toBe(`#${rest}`)
    },
  )
  fc.assert(property, seeded(200))
})

test('any bytes give well-formed text with no carriage return', () => {
  const byte = fc.oneof(fc.constantFrom(0, 0x0a, 0x0d, 0xd8, 0xef, 0xbb, 0xbf, 0xfe, 0xff), fc.nat(255))
  const property = fc.property(fc.array(byte), (bytes) => {
    expect(decodeText(Buffer.from(bytes))).not.toMatch(/[\r\p{Surrogate}]/u)
  })
  fc.assert(property, seeded(200))
})

test('a million carriage returns hold nothing up', () => {
  expect(decodeText(Buffer.from('\r'.repeat(1_000_000)))).toHaveLength(1_000_000)
})
