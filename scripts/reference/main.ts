import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Stop } from '../bootstrap/shell.mjs'
import { cliReference } from './cli.ts'
import { configReference } from './config.ts'
import { openApiReference } from './openapi/document.ts'

const FOLDER = 'docs/reference'

async function main(scratch: string, onlyChecks: boolean): Promise<void> {
  const references = Object.entries({
    'config.md': configReference(),
    'cli.md': await cliReference(),
    'openapi.json': await openApiReference(scratch),
  }).map(([name, text]) => ({ path: join(FOLDER, name), text }))
  const stale = references.filter(
    ({ path, text }) => !existsSync(path) || readFileSync(path, 'utf8') !== text,
  )

  if (onlyChecks && stale.length > 0) {
    throw new Stop(`Out of date: ${stale.map(({ path }) => path).join(', ')}. Run \`npm run docs\`.`)
  }
  mkdirSync(FOLDER, { recursive: true })
  for (const { path, text } of stale) {
    writeFileSync(path, text)
    console.log(`Wrote ${path}`)
  }
}

const [scratch = '', ...flags] = process.argv.slice(2)
main(scratch, flags.includes('--check')).catch((error) => {
  console.error(error instanceof Stop ? `Error: ${error.message}` : error)
  process.exitCode = 1
})
