// Node 20 runs no TypeScript, so the generator is bundled first, together with the source that it reads.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT, run } from '../bootstrap/shell.mjs'
import { bundle } from './bundle.mjs'

/**
 * Writes docs/reference/, or with `--check` fails if that would change it.
 * @param {string[]} args
 */
export async function runReferences(args) {
  // Inside the checkout, so that the bundle finds node_modules.
  mkdirSync(join(ROOT, '.dev'), { recursive: true })
  const scratch = mkdtempSync(join(ROOT, '.dev/reference-'))
  try {
    const program = join(scratch, 'main.cjs')
    await bundle(ROOT, 'scripts/reference/main.ts', program)
    // Nothing of this machine may show in a default, and no file of the user's be read.
    const env = { PATH: process.env.PATH, HOME: scratch }
    // With room for young objects, the compiler spends far less time collecting garbage.
    const flags = ['--enable-source-maps', '--min-semi-space-size=64']
    return await run(process.execPath, [...flags, program, scratch, ...args], { env })
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}
