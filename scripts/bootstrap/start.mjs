import { existsSync, realpathSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { ROOT, runHelm } from './shell.mjs'

/** @param {string[]} args */
export async function start(args) {
  const isForScript = args.includes('--json')
  // A --no-open among the arguments comes later, and so wins.
  const code = await runHelm(['start', ...(isForScript ? [] : ['--open']), ...args])
  if (code === 0 && !isForScript) explainPath()
  return code
}

/** @param {string[]} args */
export async function demo(args) {
  const code = await runHelm(['demo', ...args])
  if (code === 0) explainPath()
  return code
}

function explainPath() {
  const found = (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'helm'))
    .find((path) => existsSync(path))
  if (found && realpathSync(found) === realpathSync(join(ROOT, 'bin/helm.js'))) return
  console.log(
    found
      ? `\nThe \`helm\` on your PATH is another program (${found}). The README says how to have both.`
      : '\nTo put `helm` on your PATH, run `npm link` in this folder.',
  )
}
