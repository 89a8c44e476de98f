import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { watch } from 'node:fs'
import { join } from 'node:path'
import { ensureBuild } from './bootstrap/build.mjs'
import { ROOT, Stop, say } from './bootstrap/shell.mjs'

const DEV_PORT = '7475'
const SETTLE_MS = 100

/**
 * Runs a daemon with its own data and port, and rebuilds and restarts it whenever a source file changes.
 * @param {string[]} args
 */
export function develop(args) {
  const env = { HELM_HOME: join(ROOT, '.dev'), ...process.env }
  const serve = () =>
    spawn(process.execPath, [join(ROOT, 'bin/helm.js'), 'serve', '--port', DEV_PORT, ...args], {
      env,
      stdio: 'inherit',
    })
  say(`Talk to it with HELM_URL=http://localhost:${DEV_PORT} bin/helm.js`)
  let daemon = serve()

  async function restart() {
    try {
      await ensureBuild()
    } catch (error) {
      if (error instanceof Stop) return say(`${error.message} The last good build keeps running.`)
      throw error
    }
    if (daemon.kill()) await once(daemon, 'exit')
    daemon = serve()
  }

  let restarts = Promise.resolve()
  /** @type {NodeJS.Timeout | undefined} */
  let timer
  watch(join(ROOT, 'src'), { recursive: true }, () => {
    clearTimeout(timer)
    timer = setTimeout(() => {
      restarts = restarts.then(restart)
    }, SETTLE_MS)
  })
  process.on('SIGTERM', () => {
    daemon.kill()
    process.exit(0)
  })
}
