import { packagePath } from '../build-info.ts'

// The build bundles the runtime into the launcher, and copies its binaries beside it.

export const LAUNCHER = packagePath('dist/sandbox.js')
/** Without it, a command on Linux could open any Unix socket. */
export const SECCOMP_HELPER = packagePath(`dist/vendor/seccomp/${process.arch}/apply-seccomp`)
export const JAVA_AGENT = packagePath('dist/vendor/java-proxy-agent/srt-proxy-agent.jar')

/** Where the CLI tries to keep its code cache. */
export const OWN_CACHE = packagePath('node_modules/.cache')

/** What the command itself needs of Helm: the CLI, hooks and extensions. */
export const OWN_FILES = ['bin', 'dist', 'skills', 'package.json'].map(packagePath)
