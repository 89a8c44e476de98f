import { expect, test } from 'vitest'
import { parseYaml } from './yaml.ts'

test.each(['[', '{', '- ', '? ', 'a: ', '[a: '])('%j without end is an error, and no crash', (opening) => {
  const { errors } = parseYaml(opening.repeat(6_000))
  expect(errors.map(({ message }) => message)).toEqual(['It is nested more than 100 levels deep'])
})

test('length is no depth', () => {
  expect(parseYaml('- a: [b]\n'.repeat(200)).toJS()).toHaveLength(200)
})
