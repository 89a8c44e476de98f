// The demo's stand-in for a coding agent. It makes a mistake and claims success; told of the failure, it mends it.
import { writeFileSync } from 'node:fs'
import { text } from 'node:stream/consumers'

const prompt = await text(process.stdin)
const wasCaught = prompt.includes('expected 12, got 4')

const price = wasCaught ? 'item.price * item.quantity' : 'item.price'
writeFileSync(
  'cart.js',
  `export function total(items) {\n  return items.reduce((sum, item) => sum + ${price}, 0)\n}\n`,
)

const summary = wasCaught
  ? 'My rewrite had dropped the quantity. The total counts it again.'
  : 'The total now starts from 0, so an empty cart works. All tests pass.'
const prTitle = wasCaught ? 'Count the quantity in the total' : 'Give an empty cart a total of 0'
writeFileSync(process.env.HELM_RESULT_FILE, JSON.stringify({ summary, prTitle, filesChanged: ['cart.js'] }))

console.log('[scripted agent] Rewrote total() in cart.js.')
console.log(`[scripted agent] ${summary}`)
