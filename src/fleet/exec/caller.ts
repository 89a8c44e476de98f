import { childEnvironment } from '../../platform/environment.ts'
import type { ExecCaller } from '../../protocol/exec.ts'
import { auditPath } from '../audit/log.ts'
import type { FleetConfig } from '../config/config.ts'

/** This process, as a client tells the daemon of it. */
export function thisCaller({ sshConfigFile }: FleetConfig): ExecCaller {
  const { pid, ppid } = process
  return { pid, ppid, folder: process.cwd(), env: childEnvironment(), sshConfigFile, auditFile: auditPath() }
}
