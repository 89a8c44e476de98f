import { spawn } from 'node:child_process'
import { closeSync, openSync } from 'node:fs'
import { join } from 'node:path'
import { childEnvironment } from '../../platform/environment.ts'
import type { ServiceManager } from './service.ts'

/** A plain background process: it keeps the shell's environment, and nothing brings it back. */
export const detached: ServiceManager = {
  kind: 'detached',
  async install({ argv, cwd, env, logFolder }) {
    const logs = ['stdout.log', 'stderr.log'].map((name) => openSync(join(logFolder, name), 'a', 0o600))
    const [program = '', ...args] = argv
    spawn(program, args, {
      cwd,
      env: childEnvironment(env),
      detached: true,
      stdio: ['ignore', ...logs],
    }).unref()
    for (const descriptor of logs) closeSync(descriptor)
  },
  async uninstall() {},
}
