/** What one confined command may do. Every path is absolute and real. */
export interface Policy {
  cwd: string
  writable: string[]
  /** Exceptions within `writable`. Each must exist, or Linux would show a placeholder there. */
  readOnly: string[]
  hidden: string[]
  /** Exceptions within `hidden`. */
  readable: string[]
  overlays: Overlay[]
  /** As in `sandbox.allowedDomains`. */
  hosts: string[]
  /** How the paths begin that a program is known to try, and to do without. */
  unreported: string[]
}

/**
 * A folder in which a program keeps lock files and the like beside files that must not change. Linux can't allow a
 * name before it exists, so there the command gets an empty folder of its own in this one's place, with `shown` and
 * the policy's `writable` bound into it. macOS leaves the folder as it is, and allows `scratch`.
 */
export interface Overlay {
  folder: string
  /** Linux: read-only. */
  shown: string[]
  /** Linux: the command may change these, and the changes end with it. */
  copied: string[]
  /** Linux: shell lines that run in the sandbox before the command. */
  script: string[]
  /** macOS: writable, and may be globs. */
  scratch: string[]
}

/** What the launcher is given, as a file. */
export interface Launch {
  policy: Policy
  /** Made by the launcher for its sockets, with the command's TMPDIR inside. */
  temporaryFolder: string
  /** Gets a line for each thing that was refused. */
  blockedFile: string
}

/** The runtime reads a path that has one as a pattern, which matches something else. */
export const GLOB_CHARACTER = /[*?[\]]/

/** The launcher's exit code when the command never ran. */
export const COULD_NOT_START = 125

/** Marks the processes inside a sandbox. Its value is the temporary folder. */
export const SANDBOX_VARIABLE = 'HELM_SANDBOX'
