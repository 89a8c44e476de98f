import { lstatSync } from 'node:fs'
import { makePrivateFolder } from '../../platform/files.ts'
import { userFolder } from '../../platform/paths.ts'

/** A socket's path has 103 bytes on macOS. The name takes 50 with its slash, and ssh adds 17 while it binds. */
const USABLE_FOLDER = /^[\w./-]{1,36}$/

/** Where ssh keeps the shared connection to a host. Null when there is no private place for it. */
export function controlPath(alias: string, sshConfig = ''): string | null {
  const folder = [userFolder('ssh'), `/tmp/helm-ssh-${process.getuid?.()}`].find(
    (candidate) => USABLE_FOLDER.test(candidate) && isMadePrivate(candidate),
  )
  // %C covers the address, port and user, which two hosts behind different jump hosts may have in common.
  return folder ? `${folder}/${shortHash(`${alias} ${sshConfig}`)}-%C` : null
}

function isMadePrivate(folder: string): boolean {
  try {
    makePrivateFolder(folder)
    const stats = lstatSync(folder)
    return stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0
  } catch {
    return false
  }
}

/** FNV-1a, as loading node:crypto would slow every command. */
function shortHash(text: string): string {
  const hash = Buffer.from(text).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5)
  return (hash >>> 0).toString(16)
}
