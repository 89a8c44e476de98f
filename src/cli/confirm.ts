import { createInterface } from 'node:readline/promises'

/** Yes unless the answer begins with "n". Null when the person leaves with Ctrl+C or Ctrl+D. */
export function confirm(question: string): Promise<boolean | null> {
  const prompt = createInterface({ input: process.stdin, output: process.stderr })
  // Node 20 never settles a question whose input has closed, and later versions reject it.
  const left = new Promise<null>((resolve) => prompt.once('close', () => resolve(null)))
  const answered = prompt.question(`${question} [Y/n] `).then(
    (answer) => !/^\s*n/i.test(answer),
    () => null,
  )
  return Promise.race([answered, left]).finally(() => prompt.close())
}
