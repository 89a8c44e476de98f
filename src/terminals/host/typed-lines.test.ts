import fc from 'fast-check'
import { expect, test } from 'vitest'
import { seeded, textOf } from '../../../test/support/fuzz.ts'
import { TypedLines } from './typed-lines.ts'

test('a character that is typed and rubbed out leaves nothing', () => {
  const characters = [...'aé日🙂']
  const property = fc.property(textOf(characters), fc.constantFrom(...characters), (line, slip) => {
    expect(new TypedLines().add(`${line}${slip}\x7f\r`)).toEqual([line])
  })
  fc.assert(property, { ...seeded(50), examples: [['', '🙂']] })
})
