import { total } from './cart.js'

const tea = { price: 4, quantity: 3 }
const cases = [
  ['an empty cart costs nothing', [], 0],
  ['three teas cost three times as much as one', [tea], 12],
]

for (const [name, items, expected] of cases) {
  const actual = total(items)
  console.log(actual === expected ? `ok    ${name}` : `FAIL  ${name}: expected ${expected}, got ${actual}`)
  if (actual !== expected) process.exitCode = 1
}
